#include "weir/dialect/fluid/datasets.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "weir/dialect/fluid/builds.h"
#include "weir/dialect/fluid/columns.h"
#include "weir/dialect/fluid/mapping.h"
#include "weir/dialect/fluid/schema_check.h"
#include "weir/dialect/fluid/stream.h"
#include "weir/dialect/fluid/types.h"
#include "weir/dialect/source_paths.h"
#include "weir/dialect/sql/build.h"

namespace weir::fluid {
namespace {

std::optional<std::string> TextOf(const Node& node) {
  return node.exists() ? std::optional(node.text) : std::nullopt;
}

std::vector<std::string> TextsOf(const Node& list) {
  std::vector<std::string> texts;
  for (const Node& item : list.items()) texts.push_back(item.text);
  return texts;
}

/// The members of `column` that describe the parts of its `kind`.
Nodes PartsOf(const Node& column, std::optional<TypeKind> kind) {
  Nodes parts;
  if (kind == TypeKind::kStruct) {
    for (const Node& field : column["fields"].items()) parts.push_back(&field);
  } else if (kind == TypeKind::kList) {
    parts = {&column["element"]};
  } else if (kind == TypeKind::kMap) {
    parts = {&column["key"], &column["value"]};
  }
  return std::ranges::all_of(parts, &Node::exists) ? parts : Nodes();
}

class DatasetReader {
 public:
  DatasetReader(SettingsReader& reader, const Node& contract)
      : reader_(reader), contract_(contract), catalog_{.name = contract["name"].text} {}

  Result<Catalog> Read() && {
    WEIR_ASSIGN(const Nodes builds, SelectBuilds(BuildsOf(contract_), reader_.overrides().build));
    if (reader_.overrides().build) {
      exposes_ = OutputsOf(*builds.front());
    } else {
      for (const Node& expose : contract_["exposes"].items()) exposes_.push_back(&expose);
    }
    std::set<std::optional<std::string>> versions;
    for (const Node* expose : exposes_) {
      catalog_.entries.push_back(ReadExpose(*expose));
      versions.insert(TextOf((*expose)["version"]));
    }
    if (versions.size() == 1) catalog_.version = *versions.begin();
    for (const Node* build : builds) {
      if ((*build)["properties"]["stream"].exists()) AddBuild(*build);
    }
    return std::move(catalog_);
  }

 private:
  Nodes OutputsOf(const Node& build) {
    const std::span<const Node> all = contract_["exposes"].items();
    if (build["outputs"].items().empty() && all.size() == 1) return {all.data()};
    Nodes outputs;
    for (const Node& name : build["outputs"].items()) {
      const auto is_named = [&](const Node& each) { return each["exposeId"].text == name.text; };
      const auto expose = std::ranges::find_if(all, is_named);
      if (expose == all.end()) {
        reader_.AddError(name, "unknown-expose", "there is no expose " + Quoted(name.text));
      } else if (!std::ranges::contains(outputs, &*expose)) {
        outputs.push_back(&*expose);
      }
    }
    return outputs;
  }

  /// A column, or the element, key or value of one.
  CatalogColumn ReadColumn(const Node& node, int depth) {
    CatalogColumn column;
    column.name = TextOf(node["name"]).value_or(node.key);
    column.declared_type = TextOf(node["type"]);
    column.description = TextOf(node["description"]);
    column.classification = TextOf(node["sensitivity"]);
    column.required = node["required"].is_true();
    column.location = node["name"].exists() ? node["name"].location : node.place();
    column.business_name = TextOf(node["businessName"]);
    column.tags = TextsOf(node["tags"]);
    if (const Result<ParsedType> parsed = ParseType(node["type"].text, node["fields"].exists())) {
      column.kind = parsed->type.kind;
    }
    for (const Node* part : PartsOf(node, column.kind)) {
      if (depth < kMaxNestingDepth) {
        column.parts.push_back(ReadColumn(*part, depth + 1));
      } else {
        reader_.Refuse(*part, fmt::format("nesting deeper than {} levels", kMaxNestingDepth));
      }
    }
    return column;
  }

  void AddColumns(CatalogEntry& entry, const Node& columns, const std::string& prefix = {}) {
    for (const Node& column : columns.items()) {
      entry.columns.push_back(ReadColumn(column, 0));
      entry.columns.back().name.insert(0, prefix);
    }
  }

  CatalogEntry ReadExpose(const Node& expose) {
    const Node& columns = expose["contract"]["schema"];
    CatalogEntry entry{.kind = DatasetKind::kModel,
                       .name = expose["exposeId"].text,
                       .business_name = TextOf(expose["title"]),
                       .description = TextOf(expose["description"]),
                       .tags = TextsOf(expose["tags"]),
                       .primary_key = ReadPrimaryKey(columns),
                       .location = expose["exposeId"].location};
    AddColumns(entry, columns);
    const std::string& format = expose["binding"]["format"].text;
    const Node& address = expose["binding"]["location"];
    if (format.ends_with("_topic")) {
      SetPhysical(entry, "topic", address, {"topic"});
    } else if (format == "iceberg" || format.ends_with("_table") || format.ends_with("_view")) {
      SetPhysical(entry, format.ends_with("_view") ? "view" : "table", address,
                  {"database", "dataset", "schema", "table"});
    } else if (format.ends_with("_file") || format == "parquet" || format == "csv" ||
               format == "json") {
      entry.physical_type = "file";
    }
    return entry;
  }

  /// Returns the index of its entry. Builds that declare the very same stream share one.
  std::size_t AddStream(const Node& stream) {
    const auto [known, is_new] = streams_.emplace(ToJsonText(stream), catalog_.entries.size());
    if (!is_new) return known->second;
    CatalogEntry entry{.name = stream["topic"].text,
                       .primary_key = ReadPrimaryKey(stream["schema"]),
                       .location = stream["topic"].location};
    SetPhysical(entry, "topic", stream, {"topic"});
    AddColumns(entry, stream["schema"]);
    AddColumns(entry, stream["key"]["schema"], stream["key"]["prefix"].text);
    AddColumns(entry, stream["metadata"]);
    catalog_.entries.push_back(std::move(entry));
    return known->second;
  }

  /// SQL that weir cannot follow gives no lineage, and no error.
  void AddSql(const Node& build, std::size_t stream) {
    const std::span<const Node> named = build["outputs"].items();
    const auto expose = std::ranges::find_if(exposes_, [&](const Node* each) {
      if (named.empty()) return exposes_.size() == 1;
      return named.size() == 1 && named[0].text == (*each)["exposeId"].text;
    });
    if (expose == exposes_.end()) return;
    if (std::optional<Pipeline> pipeline = sql::SketchBuild(build, **expose)) {
      catalog_.flows.push_back({.source = stream,
                                .output = static_cast<std::size_t>(expose - exposes_.begin()),
                                .pipeline = *std::move(pipeline)});
    }
  }

  void AddBuild(const Node& build) {
    const Node& properties = build["properties"];
    const std::size_t stream = AddStream(properties["stream"]);
    if (properties["sql"].exists()) {
      AddSql(build, stream);
      return;
    }
    std::optional<SourceSpec> source = ReadStream(reader_, properties["stream"], Node());
    const std::optional<Mapping> mapping = ReadMapping(reader_, properties);
    if (!source || !mapping) return;
    ApplySourcePaths(reader_, properties["parameters"]["weir"], *mapping, *source);
    source->primary_key.clear();

    const Nodes outputs = OutputsOf(build);
    const std::vector<Mapping> parts = DivideMapping(*mapping, outputs);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      std::optional<Schema> fields = ReadColumns(reader_, (*outputs[i])["contract"]["schema"]);
      if (!fields) continue;
      CatalogFlow& flow = catalog_.flows.emplace_back();
      flow.source = stream;
      flow.output = std::ranges::find(exposes_, outputs[i]) - exposes_.begin();
      flow.descriptions = ReadMappingDescriptions(properties["mapping"]);
      flow.pipeline.source = *source;
      flow.pipeline.mapping = parts[i];
      flow.pipeline.sink.connector = ConsoleSinkSpec();
      flow.pipeline.sink.format = JsonFormat();
      flow.pipeline.sink.fields = *std::move(fields);
    }
  }

  SettingsReader& reader_;
  const Node& contract_;
  /// Those that are exported. They are the first entries.
  Nodes exposes_;
  std::map<std::string, std::size_t> streams_;
  Catalog catalog_;
};

}  // namespace

Result<Catalog> ReadDatasets(SettingsReader& reader, const Node& contract) {
  if (!CheckAgainstSchema(reader, contract) || reader.has_errors()) return Catalog();
  return DatasetReader(reader, contract).Read();
}

void SetPhysical(CatalogEntry& entry, std::string_view type, const Node& address, Keys keys) {
  entry.physical_type = type;
  if (address[*std::rbegin(keys)].text.empty()) return;
  std::vector<std::string> names;
  for (const std::string_view key : keys) {
    if (!address[key].text.empty()) names.push_back(address[key].text);
  }
  entry.physical_name = fmt::to_string(fmt::join(names, "."));
}

std::map<std::string, std::string> ReadMappingDescriptions(const Node& mapping) {
  std::map<std::string, std::string> descriptions;
  for (const Node& column : mapping["columns"].items()) {
    if (const Node& description = column["description"]; description.exists()) {
      descriptions.emplace(column["name"].text, description.text);
    }
  }
  return descriptions;
}

}  // namespace weir::fluid
