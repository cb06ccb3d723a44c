#include "weir/dialect/dead_letter.h"

#include <fmt/format.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "weir/base/uri.h"
#include "weir/dialect/addresses.h"
#include "weir/model/topic_name.h"

namespace weir {
namespace {

using Connector = decltype(SinkSpec::connector);

constexpr std::string_view kKafka = "kafka:";
constexpr std::string_view kIceberg = "iceberg:";

std::unexpected<Error> BadTarget(std::string message, std::string hint) {
  return Fail(ErrorKind::kUsage, "bad-dead-letter", std::move(message), std::move(hint));
}

std::unexpected<Error> Taken(std::string_view target, std::string_view role) {
  return BadTarget(
      fmt::format("dead letters cannot go to {}, which is the pipeline's {}", Quoted(target), role),
      "give them a place of their own");
}

Result<Connector> InTopic(const std::string& topic, const Pipeline& pipeline) {
  if (!IsTopicName(topic)) {
    return BadTarget(Quoted(topic) + " is not the name of a topic", "write kafka:TOPIC");
  }
  const auto* source = std::get_if<KafkaSourceSpec>(&pipeline.source.connector);
  const auto* sink = std::get_if<KafkaSinkSpec>(&pipeline.sink.connector);
  KafkaSinkSpec letters;
  if (source != nullptr && (sink == nullptr || !source->bootstrap_servers.empty())) {
    if (source->topic == topic) return Taken(topic, "source");
    letters = {source->bootstrap_servers, topic, source->properties};
  } else if (sink != nullptr) {
    letters = {sink->bootstrap_servers, topic, sink->properties};
  }
  if (letters.bootstrap_servers.empty()) {
    return BadTarget(
        "dead letters go to a topic on the brokers of the source or the sink, but "
        "neither names any",
        "send them to a folder");
  }
  if (sink != nullptr && sink->topic == topic &&
      sink->bootstrap_servers == letters.bootstrap_servers) {
    return Taken(topic, "target");
  }
  return letters;
}

Result<Connector> InTable(const std::string& name, const Pipeline& pipeline) {
  const std::size_t dot = name.rfind('.');
  if (dot == std::string::npos || dot == 0 || dot + 1 == name.size()) {
    return BadTarget(Quoted(name) + " is not the name of a table", "write iceberg:DATABASE.TABLE");
  }
  const auto* sink = std::get_if<IcebergSinkSpec>(&pipeline.sink.connector);
  if (sink == nullptr) {
    return BadTarget("dead letters go to a table in the sink's catalog, but the sink has none",
                     "send them to a folder");
  }
  if (name == sink->database + "." + sink->table) return Taken(name, "target");
  IcebergSinkSpec letters = *sink;
  letters.database = name.substr(0, dot);
  letters.table = name.substr(dot + 1);
  letters.table_properties.clear();
  letters.partitions.reset();
  letters.deletes = DeleteMode::kPosition;
  // Where the catalog chooses no place, it lies beside the target.
  const std::size_t slash = sink->location.rfind('/', sink->location.find_last_not_of('/'));
  letters.location = sink->needs_location && slash != std::string::npos
                         ? sink->location.substr(0, slash + 1) + letters.table
                         : "";
  return letters;
}

/// Those of the sink, or else of the source.
Properties S3PropertiesOf(const Pipeline& pipeline) {
  Properties properties;
  if (const auto* file = std::get_if<FileSinkSpec>(&pipeline.sink.connector)) {
    properties = file->properties;
  } else if (const auto* table = std::get_if<IcebergSinkSpec>(&pipeline.sink.connector)) {
    properties = table->catalog_properties;
    KeepS3Properties(properties);
  }
  const auto* source = std::get_if<FileSourceSpec>(&pipeline.source.connector);
  return properties.empty() && source != nullptr ? source->properties : properties;
}

bool IsSameFolder(const std::string& left, const std::string& right) {
  const auto normal = [](const std::string& path) {
    std::error_code ignored;
    return (std::filesystem::absolute(path, ignored) / "").lexically_normal();
  };
  return normal(left) == normal(right);
}

Result<Connector> InFolder(const std::string& path, const Pipeline& pipeline) {
  const auto* source = std::get_if<FileSourceSpec>(&pipeline.source.connector);
  const auto* sink = std::get_if<FileSinkSpec>(&pipeline.sink.connector);
  if (source != nullptr && IsSameFolder(source->path, path)) return Taken(path, "source");
  if (sink != nullptr && IsSameFolder(sink->path, path)) return Taken(path, "target");
  return FileSinkSpec{path, IsOnS3(path) ? S3PropertiesOf(pipeline) : Properties()};
}

/// `origin` is absent for the flag.
Result<Connector> ParseTarget(const Node& origin, const std::string& text,
                              const Pipeline& pipeline) {
  if (text.starts_with(kKafka)) return InTopic(text.substr(kKafka.size()), pipeline);
  if (text.starts_with(kIceberg)) return InTable(text.substr(kIceberg.size()), pipeline);
  if (IsOnS3(text)) return InFolder(text, pipeline);
  const std::string path = LocalPath(text).value_or("");
  if (path.empty() || path == "-") {
    return BadTarget("dead letters cannot go to " + Quoted(text),
                     "give a folder, local or on s3://, or kafka:TOPIC, or iceberg:DATABASE.TABLE");
  }
  return InFolder(SettingsReader::Resolve(origin, path), pipeline);
}

Status SetTarget(const Node& origin, const std::string& text, Pipeline& pipeline) {
  WEIR_ASSIGN(const Connector connector, ParseTarget(origin, text, pipeline));
  pipeline.dead_letter = SinkSpec{.connector = connector, .location = origin.location};
  return {};
}

}  // namespace

Status SetDeadLetter(SettingsReader& reader, const Node& setting, Pipeline& pipeline) {
  const Overrides& flags = reader.overrides();
  if (flags.dead_letter) return SetTarget(Node(), *flags.dead_letter, pipeline);
  if (flags.bad_data == BadData::kFail) return {};
  const bool needed = reader.needs().source && reader.needs().target;
  const std::optional<std::string> text = reader.Value(setting, needed);
  if (!text) return {};
  if (const Status set = SetTarget(setting, *text, pipeline); !set) {
    reader.AddError(setting, set.error().code, set.error().message, set.error().hint);
  }
  return {};
}

}  // namespace weir
