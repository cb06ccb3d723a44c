#include "weir/cli/commands/init_draft.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>

#include "weir/base/text.h"
#include "weir/base/uri.h"
#include "weir/cli/commands/init_records.h"
#include "weir/cli/presentation/shell_word.h"
#include "weir/connector/infer.h"
#include "weir/document/emit.h"
#include "weir/document/parse.h"
#include "weir/document/placeholders.h"
#include "weir/document/text_file.h"
#include "weir/format/infer.h"
#include "weir/infer/explode.h"
#include "weir/infer/identifiers.h"
#include "weir/infer/topic_survey.h"
#include "weir/model/format_traits.h"
#include "weir/model/topic_name.h"
#include "weir/storage/local.h"

namespace weir::cli {
namespace {

constexpr std::int64_t kTopicRecords = 10'000;

std::string TableName(const std::string& text) {
  // It also names a folder, and may name a topic.
  constexpr std::size_t kLongest = 200;
  const std::string key = Lowercase(text);
  return Identifiers(std::span(&key, 1)).front().substr(0, kLongest);
}

/// The last part of a path that has a name of its own, less its extensions.
std::string StemOf(const std::string& path) {
  std::string stem = "records";
  for (const std::string_view part : Split(path, '/')) {
    const std::string_view name = part.substr(0, part.find_first_of(".*?["));
    if (!name.empty() && name != "-") stem = name;
  }
  return stem;
}

class Drafter {
 public:
  Drafter(const Invocation& invocation, const GivenServers& servers)
      : flags_(invocation.init), limit_(invocation.limit), servers_(servers) {
    if (invocation.files.empty()) return;
    sample_ = LocalPath(invocation.files.front()).value_or(invocation.files.front());
    draft_.name = TableName(StemOf(sample_));
  }

  Result<Drafted> Run(InitInput input) && {
    WEIR_TRY(Describe(input));
    return std::move(drafted_);
  }

 private:
  Status Describe(InitInput input) {
    switch (input) {
      case InitInput::kJsonLines: return FromJsonLines();
      case InitInput::kAvroSchema: return FromAvroSchema();
      case InitInput::kAvroFiles: return FromAvroFiles();
      case InitInput::kProtobufSchema: return FromProtobufSchema();
      case InitInput::kTopic: return FromTopic();
      case InitInput::kSubject: return FromSubject();
      case InitInput::kFlussTable: return FromFlussTable();
    }
    std::unreachable();
  }

  Status FromJsonLines() {
    JsonSampler sampler;
    const auto add = [&](std::string_view line, const auto& locate) -> Status {
      const Status added = sampler.Add(line);
      if (added) return {};
      return Fail(ErrorKind::kInvalid, "bad-record",
                  fmt::format("{}: {}", locate(), added.error().message),
                  "each record of a sample is a JSON object; mend or remove this one");
    };
    WEIR_ASSIGN(const bool is_partial, VisitLines(sample_, limit_, add));
    const std::string name = sample_ == "-" ? "standard input" : sample_;
    if (sampler.record_count() == 0) {
      return Fail(ErrorKind::kInvalid, "empty-sample",
                  fmt::format("{} has no record to infer the fields from", Printable(name)),
                  "give a sample of JSON objects");
    }
    WEIR_ASSIGN(InferredFields inferred, sampler.Finish());
    Adopt(JsonFormat(), std::move(inferred));
    drafted_.records = sampler.record_count();
    draft_.origin = fmt::format("{}{} of {}", is_partial ? "the first " : "",
                                Counted(sampler.record_count(), "record"), name);
    ReadTopic(draft_.name, sample_);
    return {};
  }

  Status FromAvroSchema() {
    WEIR_ASSIGN(const std::string text, ReadTextFile(sample_));
    WEIR_ASSIGN(const Node json, ParseDocument(text, Syntax::kJson, sample_));
    AvroFormat format{.reader_schema = EmitJson(json)};
    Result<Schema> fields = InferFields(AvroFormat(), {}, format.reader_schema);
    if (!fields) {
      fields.error().location.file = sample_;
      return std::unexpected(std::move(fields).error());
    }
    draft_.source.fields = *std::move(fields);
    draft_.origin = "the Avro schema " + sample_;
    if (flags_.registry) format = {.confluent = ConfluentFraming()};
    format.raw_datums = flags_.topic && !flags_.registry;
    draft_.source.format = std::move(format);
    ReadTopicOrFiles("avro");
    return {};
  }

  Status FromAvroFiles() {
    draft_.source.format = AvroFormat();
    const SourceSpec files{.connector = FileSourceSpec{.path = sample_}, .format = AvroFormat()};
    WEIR_ASSIGN(SourceShape shape, InferSourceFields(files));
    draft_.source.fields = std::move(shape.fields);
    draft_.source.connector = FileSourceSpec{.path = FromOutput(sample_)};
    draft_.origin = "the Avro header of " + sample_;
    return {};
  }

  Status FromProtobufSchema() {
    WEIR_ASSIGN(const protobuf::Types types, protobuf::ReadSchemaFile(sample_));
    ProtobufFormat format{.schema_path = sample_};
    WEIR_ASSIGN(format.message_name, ChooseMessage(*types, flags_.message.value_or("")));
    WEIR_ASSIGN(draft_.source.fields, InferFields(format, {}));
    draft_.origin = fmt::format("the message {} of {}", format.message_name, sample_);
    format.schema_path = FromOutput(sample_);
    format.length_delimited = !flags_.topic && !flags_.registry;
    if (flags_.registry) format.confluent = ConfluentFraming();
    draft_.source.format = std::move(format);
    ReadTopicOrFiles("binpb");
    return {};
  }

  Status FromTopic() {
    const std::string& topic = *flags_.topic;
    WEIR_ASSIGN(auto registry, OpenRegistry(servers_.live.registry));
    TopicSurvey survey(topic, std::move(registry), flags_.message.value_or(""));
    const KafkaSourceSpec kafka{.bootstrap_servers = servers_.live.brokers,
                                .topic = topic,
                                .properties = servers_.live.properties};
    WEIR_ASSIGN(const bool is_partial, VisitTopic(kafka, limit_.value_or(kTopicRecords),
                                                  std::bind_front(&TopicSurvey::Add, &survey)));
    WEIR_ASSIGN(TopicShape shape, survey.Finish());
    Adopt(shape.format, std::move(shape.inferred));
    ReadTopic(topic);
    drafted_.records = shape.records;
    draft_.origin = shape.records == 0
                        ? fmt::format("the subject {}-value, since the topic is empty", topic)
                        : fmt::format("{} of the topic {}{}", Counted(shape.records, "record"),
                                      topic, is_partial ? ", its oldest and its newest" : "");
    if (draft_.source.registry && !FramingOf(shape.format)) {
      draft_.source.registry.reset();
      drafted_.warnings.AddWarning("no-effect", {},
                                   "--registry has no effect, since the records are plain JSON",
                                   "the contract does not name it");
    }
    if (shape.strays == 0) return {};
    draft_.run_flags += " --dead-letter ./dead";
    drafted_.warnings.AddWarning(
        "bad-record", {},
        fmt::format("{} of {} will not land, such as {}", WithCommas(shape.strays),
                    Counted(shape.records + shape.strays, "sampled record"), shape.example_stray),
        "a run stops at a bad record, unless it has --dead-letter or --bad-data drop");
    return {};
  }

  Status FromSubject() {
    constexpr std::string_view kSuffix = "-value";
    const std::string& subject = *flags_.subject;
    WEIR_ASSIGN(const auto registry, OpenRegistry(servers_.live.registry));
    WEIR_ASSIGN(const StoredSchemaPtr schema, registry->FindLatest(subject));
    if (!schema) {
      return Fail(ErrorKind::kInvalid, "unknown-subject",
                  fmt::format("the registry has no subject '{}'", Printable(subject)),
                  "a topic's values are usually under TOPIC-value");
    }
    WEIR_ASSIGN(TopicShape shape, ShapeOfSchema(schema, subject, flags_.message.value_or("")));
    Adopt(shape.format, std::move(shape.inferred));
    draft_.origin =
        fmt::format("the subject {} ({}, id {})", subject, KindName(schema->kind), schema->id);
    const std::string topic =
        subject.substr(0, subject.size() - (subject.ends_with(kSuffix) ? kSuffix.size() : 0));
    ReadTopic(IsTopicName(topic) ? topic : TableName(topic));
    return {};
  }

  Status FromFlussTable() {
    const std::vector<std::string_view> names = Split(*flags_.fluss, '.');
    FlussSourceSpec table{.database = std::string(names[0]), .table = std::string(names[1])};
    WEIR_ASSIGN(table.client, FlussClientOf(servers_.live));
    WEIR_ASSIGN(SourceShape shape, InferSourceFields({.connector = table}));
    SourceSpec& source = draft_.source;
    source.fields = shape.fields;
    NameAsIdentifiers(source.fields);
    for (const std::string& column : shape.primary_key) {
      source.primary_key.push_back(source.fields[*FindField(shape.fields, column)].name);
    }
    source.yields_changes = !shape.primary_key.empty();
    table.client = {.bootstrap_servers = servers_.written.brokers};
    draft_.fluss_properties = servers_.written.properties;
    draft_.database = TableName(table.database);
    draft_.name = TableName(table.table);
    draft_.origin = "the Fluss table " + *flags_.fluss;
    draft_.run_flags = "--until-end";
    source.connector = std::move(table);
    return {};
  }

  void Adopt(const Format& format, InferredFields inferred) {
    draft_.source.format = format;
    draft_.source.fields = std::move(inferred.fields);
    draft_.remarks = std::move(inferred.remarks);
  }

  /// Makes the source --topic, or else `topic`. Until it has brokers, `stand_in` is what can run.
  void ReadTopic(const std::string& topic, const std::string& stand_in = "records.jsonl") {
    const Servers& written = servers_.written;
    SourceSpec& source = draft_.source;
    source.topic = flags_.topic.value_or(topic);
    source.connector = KafkaSourceSpec{.bootstrap_servers = written.brokers,
                                       .topic = source.topic,
                                       .properties = written.properties};
    source.registry = written.registry;
    if (source.registry) source.registry->ca_file = FromOutput(source.registry->ca_file);
    draft_.name = TableName(source.topic);
    draft_.run_flags = flags_.brokers ? "--until-end" : "--input " + ShellWord(stand_in);
    if (flags_.brokers) return;
    draft_.source_remark = fmt::format("Name its brokers below, or run with {}", draft_.run_flags);
  }

  /// For a schema file, which says nothing of where the records are.
  void ReadTopicOrFiles(std::string_view extension) {
    if (flags_.topic || flags_.registry) {
      ReadTopic(draft_.name);
      return;
    }
    const std::string files = fmt::format("./{}/*.{}", draft_.name, extension);
    draft_.source.connector = FileSourceSpec{.path = files};
    draft_.source_remark = "Say where your files are, or run with --input and lines of JSON.";
    drafted_.prerequisite = fmt::format("put the records in {}, beside the file", files);
  }

  /// A relative path in a file starts at the file.
  [[nodiscard]] std::string FromOutput(const std::string& path) const {
    if (!flags_.out || path.empty() || path.starts_with('/') || !SchemeOf(path).empty() ||
        HasPlaceholder(path)) {
      return path;
    }
    std::error_code ignored;
    const auto absolute = [&](const std::string& of) {
      return std::filesystem::absolute(of, ignored);
    };
    // Only the folders are resolved, since the file may be a link whose name says what it holds.
    const std::filesystem::path folder = std::filesystem::proximate(
        absolute(FolderOf(path)), absolute(FolderOf(*flags_.out)), ignored);
    return (folder / std::filesystem::path(path).filename()).string();
  }

  const InitFlags& flags_;
  std::optional<std::int64_t> limit_;
  const GivenServers& servers_;
  std::string sample_;
  Drafted drafted_;
  Draft& draft_ = drafted_.draft;
};

}  // namespace

Result<Drafted> MakeDraft(const Invocation& invocation, InitInput input,
                          const GivenServers& servers) {
  WEIR_ASSIGN(Drafted drafted, Drafter(invocation, servers).Run(input));
  Draft& draft = drafted.draft;
  NameAsIdentifiers(draft.source.fields);
  const std::optional<std::string>& path = invocation.init.explode;
  if (!path) return drafted;
  if (draft.source.is_changelog()) {
    return Fail(ErrorKind::kInvalid, "bad-key",
                "--explode does not go with a table that has a primary key",
                "one change would give several rows; remove --explode");
  }
  WEIR_ASSIGN(draft.explosion, Explode(draft.source.fields, *path));
  return drafted;
}

}  // namespace weir::cli
