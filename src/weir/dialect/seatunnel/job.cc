#include "weir/dialect/seatunnel/job.h"

#include <fmt/format.h>

#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "weir/dialect/run_settings.h"
#include "weir/dialect/seatunnel/columns.h"
#include "weir/dialect/seatunnel/env.h"
#include "weir/dialect/seatunnel/naming.h"
#include "weir/dialect/seatunnel/placeholders.h"
#include "weir/dialect/seatunnel/wiring.h"

namespace weir::seatunnel {
namespace {

/// A table as it leaves its source.
struct Upstream {
  SourceTable table;
  /// Empty if they are not known.
  Schema columns;
  PipelineTraits traits;
};

class Translator {
 public:
  Translator(SettingsReader& reader, const Node& root, const std::string& file_name,
             const FieldInference& infer)
      : reader_(reader),
        infer_(infer),
        env_(ReadEnv(reader, root["env"], file_name)),
        graph_(ReadGraph(reader, root)) {}

  Result<Job> Run() && {
    std::size_t table_count = 0;
    for (const Block& source : graph_.sources) {
      WEIR_ASSIGN(tables_.emplace_back(), ReadSource(source));
      table_count += tables_.back().size();
    }
    const Overrides& flags = reader_.overrides();
    if (flags.input && table_count > 1) {
      return Fail(ErrorKind::kUsage, "usage",
                  fmt::format("--input stands in for one table, and the job reads {}", table_count),
                  "remove --input");
    }
    for (const Block& sink : graph_.sinks) ReadSink(sink);
    if (flags.warehouse) StandInWarehouse(*flags.warehouse, env_.shared.job_name, routes_);
    NameRoutes(env_.shared.job_name, routes_);

    Job job;
    for (Route& route : routes_) {
      Pipeline& pipeline = route.pipeline;
      WEIR_TRY(CompletePipeline(reader_, Node(), pipeline));
      // As in SeaTunnel, each run of a batch job reads everything.
      if (!env_.shared.is_streaming && !flags.state_folder) pipeline.settings.state_folder.clear();
      if (!pipeline.source.fields.empty()) job.push_back(std::move(pipeline));
    }
    return job;
  }

 private:
  Result<std::vector<Upstream>> ReadSource(const Block& block) {
    std::vector<Upstream> upstreams;
    if (block.plugin == nullptr) return upstreams;
    for (const Node* list : {&block.node["table_list"], &block.node["tables_configs"]}) {
      if (!CheckTableCount(reader_, *list, list->items().size())) return upstreams;
    }
    Options options(reader_, block.node, block.title);
    const CommonOptions common = ReadCommonOptions(options);
    SourceContext context{.env = env_.shared, .plugin_output = common.output};
    context.env.parallelism = common.parallelism.value_or(env_.shared.parallelism);
    std::vector<SourceTable> tables = block.plugin->source(options, context);
    options.RejectRest();

    for (SourceTable& table : tables) {
      if (table.source.location.file.empty()) table.source.location = block.node.place();
      if (table.inferred && infer_) WEIR_TRY(InferColumns(reader_, infer_, block.node, table));
      Schema columns = PickColumns(reader_, block.node, table.source.fields, table.columns);
      const PipelineTraits traits{.parallelism = context.env.parallelism,
                                  .table_count = static_cast<int>(tables.size()),
                                  .bad_data = table.bad_data};
      upstreams.push_back({std::move(table), std::move(columns), traits});
    }
    return upstreams;
  }

  void ReadSink(const Block& block) {
    if (block.plugin == nullptr) return;
    std::vector<const Upstream*> upstreams;
    for (const std::size_t source : block.inputs) {
      for (const Upstream& upstream : tables_[source]) upstreams.push_back(&upstream);
    }
    if (!CheckTableCount(reader_, block.node, sink_blocks_.size() + upstreams.size())) return;
    for (const Upstream* upstream : upstreams) {
      if (auto route = ReadRoute(block, *upstream)) {
        routes_.push_back(*std::move(route));
      }
    }
    // Its own faults are reported together with those that left it no table.
    if (upstreams.empty()) ReadRoute(block, {.table = {.id = {"default", "default", "default"}}});
  }

  std::optional<Route> ReadRoute(const Block& block, const Upstream& upstream) {
    const SourceTable& table = upstream.table;
    const SinkContext context{.upstream = table, .columns = FieldNames(upstream.columns)};
    const Node& node =
        sink_blocks_.emplace_back(ResolvePlaceholders(block.node, table, context.columns));
    if (LeavesFolder(block.node["path"].text, table, context.columns)) {
      reader_.AddError(node["path"], "bad-setting",
                       fmt::format("the names of table {} lead out of the sink's folder, to {}",
                                   Quoted(ToString(table.id)), Quoted(node["path"].text)),
                       "rename the table or column, or write the path without the placeholder");
    }
    Options options(reader_, node, block.title);
    if (const std::optional<int> own = ReadCommonOptions(options).parallelism;
        own && *own != upstream.traits.parallelism) {
      options.WarnNoEffect({"parallelism"}, "on a sink, which runs in its source's threads");
    }
    std::optional<SinkTable> target = block.plugin->sink(options, context);
    options.RejectRest();
    if (!target) return std::nullopt;

    Pipeline pipeline{.source = table.source, .sink = std::move(target->sink)};
    SinkSpec& sink = pipeline.sink;
    sink.name = ToString(table.id);
    if (graph_.sinks.size() > 1) sink.name = fmt::format("{}/{}", block.plugin->name, sink.name);
    sink.location = node.place();
    const Schema columns = PickColumns(reader_, node, upstream.columns, target->columns);
    // With no fields it is left out of the job.
    if (columns.empty()) pipeline.source.fields.clear();
    if (sink.fields.empty()) {
      sink.inferred = table.columns.empty() && target->columns.empty();
      if (!sink.inferred) sink.fields = columns;
    }
    pipeline.settings = SettingsFor(reader_, env_, upstream.traits, sink);
    return Route{table.id, std::move(pipeline)};
  }

  SettingsReader& reader_;
  const FieldInference& infer_;
  JobEnv env_;
  Graph graph_;
  /// Those of each source.
  std::vector<std::vector<Upstream>> tables_;
  /// A copy for each table, kept because the reader remembers the nodes that it has blamed.
  std::deque<Node> sink_blocks_;
  std::vector<Route> routes_;
};

}  // namespace

Result<Job> Translate(SettingsReader& reader, const Node& root, const std::string& file_name,
                      const FieldInference& infer) {
  return Translator(reader, root, file_name, infer).Run();
}

}  // namespace weir::seatunnel
