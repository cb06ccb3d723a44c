#include "weir/dialect/seatunnel/wiring.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

#include "weir/base/text.h"
#include "weir/dialect/seatunnel/env.h"

namespace weir::seatunnel {
namespace {

/// In each of `source`, `transform` and `sink`.
constexpr std::size_t kMostBlocks = 256;

const Node& InputOf(Options& options) {
  return options.AnyOf({"plugin_input", "source_table_name"});
}

const Node& OutputOf(Options& options) {
  return options.AnyOf({"plugin_output", "result_table_name"});
}

const Plugin* FindPlugin(SettingsReader& reader, const Node& name, std::string_view role) {
  if (role == "transform") {
    reader.Refuse(name, "the transform " + Quoted(name.text),
                  "a job's rows go from source to sink as they are; a pipeline file can map them");
    return nullptr;
  }
  std::vector<std::string> names;
  for (const Plugin& plugin : Plugins()) {
    if (role == "source" ? plugin.source == nullptr : plugin.sink == nullptr) continue;
    if (Lowercase(plugin.name) == Lowercase(name.text)) return &plugin;
    names.emplace_back(plugin.name);
  }
  reader.Refuse(name, fmt::format("the {} {}", role, Quoted(name.text)),
                SuggestChoice(name.text, names));
  return nullptr;
}

std::deque<Block> ReadBlocks(SettingsReader& reader, const Node& root, std::string_view role) {
  const Node& list = root[role];
  std::deque<Block> blocks;
  if (list.exists() && !list.is_list() && !(list.is_object() && list.children.empty())) {
    reader.AddError(list, "bad-setting",
                    fmt::format("'{}' must hold plugins, but is {}", role, Describe(list)),
                    "in JSON, write a list of objects, each with its \"plugin_name\"");
  } else if (list.children.size() > kMostBlocks) {
    reader.Refuse(list, fmt::format("a '{}' with over {} plugins", role, kMostBlocks));
    return blocks;
  } else if (list.children.empty() && role != "transform" && reader.IsIntact(root, {role})) {
    reader.Blame(root, {.code = "missing-setting",
                        .message = fmt::format("the job needs a {}", role),
                        .location = list.exists() ? list.place() : root.place()});
  }
  for (const Node& item : list.items()) {
    const Node& name = item["plugin_name"];
    Block& block = blocks.emplace_back(Block{.node = item.is_object() ? item : Node()});
    if (!name.is_string()) {
      reader.AddError(item, "missing-setting",
                      fmt::format("a {} must be an object with a 'plugin_name'", role));
      continue;
    }
    block.node.key = name.text;
    block.node.key_location = name.location;
    block.plugin = FindPlugin(reader, name, role);
    if (block.plugin != nullptr) block.title = fmt::format("the {} {}", block.plugin->name, role);
  }
  return blocks;
}

class Wiring {
 public:
  Wiring(SettingsReader& reader, Graph& graph) : reader_(reader), graph_(graph) {}

  void Connect() {
    for (std::size_t i = 0; i < graph_.sources.size(); ++i) AddOutput(graph_.sources[i], i);
    for (const Block& transform : graph_.transforms) AddOutput(transform, std::nullopt);
    for (Block& transform : graph_.transforms) ConnectInputs(transform);
    for (Block& sink : graph_.sinks) ConnectInputs(sink);
    // An input that is wrong is likely to have meant one of them.
    if (!inputs_are_sound_ || graph_.sinks.empty()) return;
    for (std::size_t i = 0; i < graph_.sources.size(); ++i) {
      const auto reads_it = [i](const Block& block) {
        return std::ranges::contains(block.inputs, i);
      };
      if (std::ranges::any_of(graph_.sinks, reads_it) ||
          std::ranges::any_of(graph_.transforms, reads_it)) {
        continue;
      }
      Options options(reader_, graph_.sources[i].node, {});
      const Node& output = OutputOf(options);
      reader_.AddError(output.exists() ? output : options.block(), "bad-wiring",
                       "no sink reads this source",
                       "name its plugin_output in a sink's plugin_input, or remove it");
    }
  }

 private:
  void AddOutput(const Block& block, std::optional<std::size_t> source) {
    Options options(reader_, block.node, {});
    const Node& output = OutputOf(options);
    const std::optional<std::string> name = reader_.Value(output, true);
    if (name && !outputs_.emplace(*name, source).second) {
      reader_.AddError(output, "bad-wiring",
                       "another plugin already has the output " + Quoted(*name),
                       "give each output its own name");
    }
    if (source) reader_.WarnNoEffect(InputOf(options), "on a source");
  }

  void ConnectInputs(Block& block) {
    Options options(reader_, block.node, {});
    const Node& input = InputOf(options);
    if (block.plugin != nullptr) reader_.WarnNoEffect(OutputOf(options), "on a sink");
    const std::vector<Written> names =
        input.exists() ? options.List(input.key) : std::vector<Written>();
    if (names.empty() && graph_.sources.size() == 1) {
      block.inputs = {0};
    } else if (names.empty() && !graph_.sources.empty()) {
      inputs_are_sound_ = false;
      reader_.AddError(
          block.node, "bad-wiring",
          Quoted(block.node.key) + " needs 'plugin_input', as the job has several sources",
          "give each source a plugin_output, and name here those to read");
    }
    for (const Written& name : names) {
      const std::optional<std::size_t> source = FindSource(input, name);
      if (source && !std::ranges::contains(block.inputs, *source)) block.inputs.push_back(*source);
    }
  }

  std::optional<std::size_t> FindSource(const Node& input, const Written& name) {
    if (const auto found = outputs_.find(name.text); found != outputs_.end()) return found->second;
    if (graph_.sources.empty()) return std::nullopt;
    std::vector<std::string> known;
    known.reserve(outputs_.size());
    for (const auto& output : outputs_) known.push_back(output.first);
    // SeaTunnel chains one source to one sink whatever their names.
    const bool is_chain = graph_.sources.size() == 1 && graph_.sinks.size() == 1;
    reader_.Blame(input, {.code = "bad-wiring",
                          .message = fmt::format("no source has the output {}{}", Quoted(name.text),
                                                 is_chain ? ", so the only source is read" : ""),
                          .location = name.location,
                          .hint = known.empty() ? "give the source a plugin_output"
                                                : SuggestChoice(name.text, known),
                          .severity = is_chain ? Severity::kWarning : Severity::kError});
    if (is_chain) return 0;
    inputs_are_sound_ = false;
    return std::nullopt;
  }

  SettingsReader& reader_;
  Graph& graph_;
  /// The source that has each name; nothing for a transform.
  std::map<std::string, std::optional<std::size_t>> outputs_;
  bool inputs_are_sound_ = true;
};

}  // namespace

Graph ReadGraph(SettingsReader& reader, const Node& root) {
  Graph graph{.sources = ReadBlocks(reader, root, "source"),
              .transforms = ReadBlocks(reader, root, "transform"),
              .sinks = ReadBlocks(reader, root, "sink")};
  Wiring(reader, graph).Connect();
  return graph;
}

CommonOptions ReadCommonOptions(Options& options) {
  options["plugin_name"];
  InputOf(options);
  return {.output = OutputOf(options).text,
          .parallelism =
              options.Integer("parallelism", 1, kMostParallelism).transform([](std::int64_t n) {
                return static_cast<int>(n);
              })};
}

}  // namespace weir::seatunnel
