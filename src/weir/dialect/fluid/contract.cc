#include "weir/dialect/fluid/contract.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "weir/base/text.h"
#include "weir/dialect/fluid/builds.h"
#include "weir/dialect/fluid/expose.h"
#include "weir/dialect/fluid/flink_settings.h"
#include "weir/dialect/fluid/mapping.h"
#include "weir/dialect/fluid/schema_check.h"
#include "weir/dialect/fluid/stream.h"
#include "weir/dialect/run_settings.h"
#include "weir/dialect/source_paths.h"
#include "weir/dialect/sql/build.h"

namespace weir::fluid {
namespace {

bool HasStream(const Node* build) { return (*build)["properties"]["stream"].exists(); }

/// Without a pattern, the schemas of all four apply, and every key would be an error in three.
void SupplyPattern(SettingsReader& reader, Node& build) {
  if (!HasStream(&build) || build["pattern"].exists()) return;
  build.children.push_back({.kind = NodeKind::kString, .text = "embedded-logic", .key = "pattern"});
  reader.Blame(build["pattern"], {.code = "missing-setting",
                                  .message = "a build with a stream needs 'pattern'",
                                  .location = build.place(),
                                  .hint = "add pattern: embedded-logic"});
}

void SupplyPatterns(SettingsReader& reader, Node& contract) {
  if (Node* build = contract.Find("build")) SupplyPattern(reader, *build);
  if (Node* builds = contract.Find("builds")) {
    for (Node& build : builds->children) SupplyPattern(reader, build);
  }
}

class Translator {
 public:
  Translator(SettingsReader& reader, const Node& contract)
      : reader_(reader), contract_(contract), builds_(BuildsOf(contract)) {
    for (const Node& expose : contract["exposes"].items()) exposes_.push_back(&expose);
  }

  Result<Job> Run() && {
    reader_.WarnNotEnforced(contract_, {"accessPolicy", "governance"});
    CheckIds();
    WEIR_ASSIGN(const Nodes selected, SelectBuilds(builds_, reader_.overrides().build));
    const bool has_stream = std::ranges::any_of(selected, HasStream);
    for (const Node* build : selected) {
      if (HasStream(build)) {
        WEIR_TRY(AddBuild(*build));
      } else {
        PassOver(*build, has_stream);
      }
    }
    if (builds_.empty() && reader_.IsIntact(contract_, {"build", "builds"})) {
      WEIR_TRY(AddBareExposes());
    }
    return std::move(job_);
  }

 private:
  void CheckIds() {
    std::set<std::string> builds;
    for (const Node* build : builds_) {
      const Node& id = (*build)["id"];
      if ((!id.exists() && !HasStream(build)) || builds.insert(id.text).second) continue;
      reader_.AddError(id.exists() ? id : *build, "duplicate-id",
                       id.exists() ? "there is already a build " + Quoted(id.text)
                                   : "there is already a stream build with no id",
                       "give each build its own id: its positions are stored under it");
    }
    std::set<std::string> exposes;
    for (const Node* expose : exposes_) {
      const Node& id = (*expose)["exposeId"];
      if (exposes.insert(id.text).second) continue;
      reader_.AddError(id, "duplicate-id", "there is already an expose " + Quoted(id.text));
    }
  }

  void PassOver(const Node& build, bool another_runs) {
    const Node& properties = build["properties"];
    if (!reader_.IsIntact(build, {"properties"}) ||
        (properties.exists() && !reader_.IsIntact(properties, {"stream"}))) {
      return;
    }
    const Node& id = build["id"];
    std::string kind = build["pattern"].exists() ? build["pattern"].text : "hybrid-reference";
    if (properties["sql"].exists()) kind = "sql";
    reader_.AddFault(!another_runs, id.exists() ? id : build, "not-supported",
                     fmt::format("the build{} is {}, which is not supported{}",
                                 id.exists() ? " " + Quoted(id.text) : "", Quoted(kind),
                                 another_runs ? ", so it is left out" : ""),
                     "weir runs the builds that have properties.stream");
  }

  Status AddBuild(const Node& build) {
    const Node& properties = build["properties"];
    const Node& parameters = properties["parameters"];
    const Node& own = parameters["weir"];
    reader_.CheckKeys(
        own, {"kafka", "registry", "envelope", "timestamp_units", "source_names", "iceberg",
              "bad_data", "dead_letter", "commit_interval", "threads", "memory_limit"});

    const RunSettings settings = ReadRunSettings(reader_, own);
    std::optional<SourceSpec> source = ReadStream(reader_, properties["stream"], parameters);
    std::optional<Mapping> mapping = ReadMapping(reader_, properties);
    const Nodes outputs = FindOutputs(build);
    std::optional<SqlQuery> query;
    if (properties["sql"].exists()) {
      const auto rows = sql::ReadBuild(reader_, build, source, outputs);
      mapping = rows ? std::optional(rows->mapping) : std::nullopt;
      if (rows) query = rows->query;
    }
    if (source && mapping) ApplySourcePaths(reader_, own, *mapping, *source);

    if (outputs.size() > 1 && !reader_.overrides().warehouse) {
      reader_.AddError(own["iceberg"]["location"], "bad-setting",
                       "several outputs cannot share one location", "give each its own build");
    }
    std::vector<Mapping> parts = DivideMapping(mapping.value_or(Mapping()), outputs);
    // A mapping that was meant for a lost output would look wrong.
    const bool is_checkable =
        source && mapping && outputs.size() >= build["outputs"].items().size();
    const std::string& id = build["id"].text;
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      std::optional<SinkSpec> sink = ReadExpose(reader_, *outputs[i], parameters);
      if (!sink || !is_checkable) continue;
      job_.push_back({.id = contract_["id"].text + (id.empty() ? "" : "/" + id),
                      .build = id,
                      .source = *source,
                      .mapping = std::move(parts[i]),
                      .sink = *std::move(sink),
                      .settings = settings,
                      .query = query});
      WEIR_TRY(CompletePipeline(reader_, own, job_.back()));
      if (reader_.needs().flink) ReadFlinkSettings(reader_, build, *outputs[i], job_.back());
    }
    return {};
  }

  Nodes FindOutputs(const Node& build) {
    std::vector<std::string> ids;
    for (const Node* expose : exposes_) ids.push_back((*expose)["exposeId"].text);
    // The schema has reported these, and they may hide the output that is meant.
    if (ids.empty() || !reader_.IsIntact(build, {"outputs"})) return {};
    if (build["outputs"].items().empty()) {
      if (exposes_.size() == 1) return {exposes_.front()};
      reader_.AddError(build, "missing-setting",
                       "the build needs 'outputs', since there are several exposes",
                       SuggestChoice({}, ids));
      return {};
    }
    Nodes outputs;
    for (const Node& name : build["outputs"].items()) {
      const auto index = static_cast<std::size_t>(std::ranges::find(ids, name.text) - ids.begin());
      if (index < ids.size() && std::ranges::contains(outputs, exposes_[index])) {
        reader_.AddError(name, "duplicate-id", Quoted(name.text) + " is already an output");
      } else if (index < ids.size()) {
        outputs.push_back(exposes_[index]);
      } else if (!std::ranges::contains(ids, "")) {
        reader_.AddError(name, "unknown-expose", "there is no expose " + Quoted(name.text),
                         SuggestChoice(name.text, ids));
      }
    }
    return outputs;
  }

  /// A contract with no build lands records that already have its expose's shape.
  Status AddBareExposes() {
    if (reader_.needs().source && exposes_.size() > 1) {
      reader_.AddError(contract_["exposes"], "missing-setting",
                       "the contract has several exposes, and no build that writes one",
                       "add a build with a stream and 'outputs'");
    } else if (reader_.opens_source()) {
      reader_.AddError(contract_["exposes"], "missing-setting",
                       "the contract has no build, so it names no records to read",
                       "pass a file of records with --input, or add a build with a stream");
    }
    const Node none;
    for (const Node* expose : exposes_) {
      std::optional<SinkSpec> sink = ReadExpose(reader_, *expose, none);
      if (!sink) continue;
      Pipeline& pipeline = job_.emplace_back();
      pipeline.id = contract_["id"].text;
      pipeline.source.fields = sink->fields;
      pipeline.source.location = sink->location;
      pipeline.sink = *std::move(sink);
      pipeline.settings = ReadRunSettings(reader_, none);
      WEIR_TRY(CompletePipeline(reader_, none, pipeline));
    }
    return {};
  }

  SettingsReader& reader_;
  const Node& contract_;
  Nodes builds_;
  Nodes exposes_;
  Job job_;
};

}  // namespace

bool IsContract(const Node& root) {
  return root["fluidVersion"].exists() || root["exposes"].exists();
}

Result<Job> Translate(SettingsReader& reader, Node& contract) {
  SupplyPatterns(reader, contract);
  if (!CheckAgainstSchema(reader, contract)) return Job();
  return Translator(reader, contract).Run();
}

}  // namespace weir::fluid
