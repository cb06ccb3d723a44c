#include "weir/infer/topic_survey.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>
#include <utility>
#include <vector>

#include "weir/base/text.h"
#include "weir/format/confluent.h"
#include "weir/format/sniff.h"

namespace weir {
namespace {

using registry::SchemaKind;

const std::string kPlainJson = "JSON";
/// Without a registry, nothing more can be told of them.
const std::string kFramed = "in Confluent's wire format";

}  // namespace

TopicSurvey::TopicSurvey(std::string topic, std::shared_ptr<registry::Registry> registry,
                         std::string message)
    : topic_(std::move(topic)),
      subject_(topic_ + "-value"),
      registry_(std::move(registry)),
      message_(std::move(message)) {}

Status TopicSurvey::Add(std::string_view record, const std::function<std::string()>& locate) {
  ++records_;
  const std::optional<std::int32_t> id = TakeSchemaId(record);
  if (!id) {
    const Status added = json_.Add(record);
    if (added) {
      Count(kPlainJson, locate);
      return {};
    }
    const std::string seems = SniffOtherFormat(record, JsonFormat(), Envelope::kNone);
    CountBad(added.error().message + (seems.empty() ? "" : "; it looks like " + seems), locate);
    return {};
  }
  if (!registry_) {
    Count(kFramed, locate);
    return {};
  }
  WEIR_ASSIGN(const Version* version, FindVersion(*id));
  if (!version->schema) {
    CountBad(fmt::format("the registry has no schema with id {}", *id), locate);
    return {};
  }
  std::string message;
  if (version->types) {
    const auto* type = protobuf::TakeIndexes(version->types->files.back(), record);
    if (type == nullptr) {
      CountBad(fmt::format("its message indexes select no message of schema {}", *id), locate);
      return {};
    }
    message = type->name;
  }
  const SchemaKind kind = version->schema->kind;
  Group& group = Count(
      message.empty() ? fmt::format("framed for {}", KindName(kind)) : "Protobuf's " + message,
      locate);
  group.kind = kind;
  group.message = std::move(message);
  group.versions.emplace(*id, version->schema);
  return {};
}

Result<const TopicSurvey::Version*> TopicSurvey::FindVersion(std::int32_t id) {
  if (const auto known = versions_.find(id); known != versions_.end()) return &known->second;
  Version version;
  WEIR_ASSIGN(version.schema, registry_->Find(id));
  if (version.schema && version.schema->kind == SchemaKind::kProtobuf) {
    WEIR_ASSIGN(version.types, ParseProtobuf(*version.schema));
  }
  return &versions_.emplace(id, std::move(version)).first->second;
}

TopicSurvey::Group& TopicSurvey::Count(const std::string& name,
                                       const std::function<std::string()>& locate) {
  Group& group = groups_[name];
  if (group.records++ == 0) group.first_place = locate();
  return group;
}

void TopicSurvey::CountBad(const std::string& fault, const std::function<std::string()>& locate) {
  if (bad_records_++ == 0) first_bad_ = fmt::format("{}: {}", locate(), fault);
}

Result<std::string> TopicSurvey::ChooseGroup() const {
  std::string chosen;
  std::int64_t most = 0;
  for (const auto& [name, group] : groups_) {
    const bool is_wanted =
        message_.empty() || name == kFramed || NamesMessage(message_, group.message);
    if (!is_wanted || group.records <= most) continue;
    chosen = name;
    most = group.records;
  }
  if (chosen == kFramed) {
    return Fail(ErrorKind::kUsage, "needs-registry",
                fmt::format("the records of topic '{}' are {}, so a registry has their schema",
                            Printable(topic_), kFramed),
                "name it with --registry URL");
  }
  if (most < bad_records_) {
    return Fail(ErrorKind::kInvalid, "bad-record", first_bad_,
                fmt::format("{} of {} cannot be read. If they are Avro or Protobuf with no "
                            "registry, give their .avsc or .proto as SAMPLE, beside --topic",
                            WithCommas(bad_records_), Counted(records_, "sampled record")));
  }
  if (most > 0) return chosen;
  return Fail(ErrorKind::kInvalid, "protobuf-message",
              fmt::format("--message: no sampled record is a '{}'", Printable(message_)),
              Printable(fmt::format("they are {}", fmt::join(std::views::keys(groups_), ", "))));
}

Result<TopicShape> TopicSurvey::ShapeOfFramed(const Group& group) const {
  std::vector<StoredSchemaPtr> versions;
  for (const auto& [id, version] : group.versions) versions.push_back(version);
  TopicShape shape{.format = FramedFormat(*group.kind, group.message)};
  // Records of the newest version may be yet to come. The subject is no must: a producer may name
  // it otherwise, and the user may have no right to it.
  const StoredSchemaPtr newest = registry_->FindLatest(subject_).value_or(nullptr);
  if (newest && newest->id > versions.front()->id &&
      FieldsOfVersions(shape.format, std::span(&newest, 1), subject_)) {
    versions.insert(versions.begin(), newest);
  }
  WEIR_ASSIGN(shape.inferred.fields, FieldsOfVersions(shape.format, versions, subject_));
  return shape;
}

Result<TopicShape> TopicSurvey::ShapeOfEmpty() const {
  if (registry_) {
    WEIR_ASSIGN(const StoredSchemaPtr schema, registry_->FindLatest(subject_));
    if (schema) return ShapeOfSchema(schema, subject_, message_);
  }
  return Fail(ErrorKind::kInvalid, "empty-sample",
              fmt::format("topic '{}' has no record to infer the fields from", Printable(topic_)),
              "produce one; or give a file of records or a schema as SAMPLE, beside --topic; or "
              "name the --registry that has its subject");
}

Result<TopicShape> TopicSurvey::Finish() const {
  if (records_ == 0) return ShapeOfEmpty();
  WEIR_ASSIGN(const std::string chosen, ChooseGroup());
  const Group& group = groups_.at(chosen);
  TopicShape shape;
  if (group.kind) {
    WEIR_ASSIGN(shape, ShapeOfFramed(group));
  } else {
    WEIR_ASSIGN(shape.inferred, json_.Finish());
  }
  shape.records = group.records;
  shape.strays = records_ - group.records;
  shape.example_stray = first_bad_;
  for (const auto& [name, other] : groups_) {
    if (name == chosen || !shape.example_stray.empty()) continue;
    shape.example_stray = fmt::format("{}: it is {}, not {}", other.first_place, name, chosen);
  }
  return shape;
}

Result<TopicShape> ShapeOfSchema(const StoredSchemaPtr& schema, const std::string& subject,
                                 const std::string& message) {
  std::string full_name;
  if (schema->kind == SchemaKind::kProtobuf) {
    WEIR_ASSIGN(const protobuf::Types types, ParseProtobuf(*schema));
    WEIR_ASSIGN(full_name, ChooseMessage(*types, message));
  } else if (!message.empty()) {
    return Fail(ErrorKind::kUsage, "usage",
                fmt::format("--message is for Protobuf, but the subject '{}' is {}",
                            Printable(subject), KindName(schema->kind)),
                "remove --message");
  }
  TopicShape shape{.format = FramedFormat(schema->kind, full_name)};
  WEIR_ASSIGN(shape.inferred.fields,
              FieldsOfVersions(shape.format, std::span(&schema, 1), subject));
  return shape;
}

}  // namespace weir
