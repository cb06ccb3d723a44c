#include "weir/infer/registered.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "weir/base/text.h"
#include "weir/format/infer.h"
#include "weir/plan/type_rules.h"

namespace weir {
namespace {

using protobuf::MessageType;
using registry::SchemaKind;

/// Formats infer from a subject's newest version. This makes any version the newest.
class OneVersion final : public registry::Registry {
 public:
  explicit OneVersion(StoredSchemaPtr version) : version_(std::move(version)) {}

  Status Probe() override { return {}; }
  Result<StoredSchemaPtr> Find(std::int32_t id) override {
    return id == version_->id ? version_ : nullptr;
  }
  Result<StoredSchemaPtr> FindLatest(const std::string& /*subject*/) override { return version_; }
  Result<std::int32_t> Register(const std::string& /*subject*/,
                                const registry::StoredSchema& /*schema*/) override {
    return Fail(ErrorKind::kExternal, "registry-refused", "inference registers no schema");
  }

 private:
  StoredSchemaPtr version_;
};

/// Also serves for the parts of arrays and maps, whose names are fixed.
void AdmitOlder(Schema& fields, const Schema& older) {
  for (Field& field : fields) {
    const std::optional<int> index = FindField(older, field.name);
    field.required = field.required && index && older[*index].required;
    if (!index) continue;
    const Type& was = older[*index].type;
    if (was.kind == field.type.kind) AdmitOlder(field.type.children, was.children);
    if (Widens(field.type, was)) field.type = was;
  }
  for (const Field& field : older) {
    if (!FindField(fields, field.name)) fields.emplace_back(field).required = false;
  }
}

bool IsPartOfAnother(const protobuf::TypeSet& types, const MessageType* type) {
  return std::ranges::any_of(types.messages, [&](const MessageType& other) {
    return &other != type && std::ranges::contains(other.members, type, &protobuf::Member::message);
  });
}

}  // namespace

std::string_view KindName(SchemaKind kind) {
  switch (kind) {
    case SchemaKind::kAvro: return "Avro";
    case SchemaKind::kProtobuf: return "Protobuf";
    case SchemaKind::kJson: return "JSON Schema";
  }
  std::unreachable();
}

Format FramedFormat(SchemaKind kind, const std::string& message) {
  if (kind == SchemaKind::kAvro) return AvroFormat{.confluent = ConfluentFraming()};
  if (kind == SchemaKind::kJson) return JsonFormat{.confluent = ConfluentFraming()};
  return ProtobufFormat{.confluent = ConfluentFraming(), .message_name = message};
}

Result<Schema> FieldsOfVersions(const Format& format, std::span<const StoredSchemaPtr> versions,
                                const std::string& subject) {
  Schema fields;
  for (const StoredSchemaPtr& version : versions) {
    WEIR_ASSIGN(Schema own, InferFields(format, {std::make_shared<OneVersion>(version), subject}));
    if (fields.empty()) {
      fields = std::move(own);
    } else {
      AdmitOlder(fields, own);
    }
  }
  return fields;
}

Result<protobuf::Types> ParseProtobuf(const registry::StoredSchema& schema) {
  return protobuf::ParseStoredSchema(schema, fmt::format("the registry's schema {}", schema.id));
}

bool NamesMessage(std::string_view wanted, std::string_view full_name) {
  if (wanted.starts_with('.')) return full_name == wanted.substr(1);
  return full_name == wanted || full_name.ends_with(fmt::format(".{}", wanted));
}

Result<std::string> ChooseMessage(const protobuf::TypeSet& types, const std::string& wanted) {
  constexpr std::size_t kLongestList = 300;
  if (types.Find(wanted) != nullptr) return wanted;
  std::vector<std::string> outermost;
  std::vector<std::string> fitting;
  for (const MessageType* type : protobuf::Outermost(types)) {
    outermost.push_back(type->name);
    if (wanted.empty() && !IsPartOfAnother(types, type)) fitting.push_back(type->name);
  }
  for (const MessageType& type : types.messages) {
    if (!wanted.empty() && NamesMessage(wanted, type.name)) fitting.push_back(type.name);
  }
  if (fitting.size() == 1) return fitting.front();
  if (wanted.empty() && outermost.size() == 1) return outermost.front();

  const auto& choices = fitting.empty() || wanted.empty() ? outermost : fitting;
  std::string fault = fmt::format("has {}", Counted(std::ssize(choices), "message"));
  if (!wanted.empty()) {
    fault = fmt::format("{} '{}'", fitting.empty() ? "has no message" : fault + " called",
                        Printable(wanted));
  }
  return Fail(ErrorKind::kInvalid, "protobuf-message", "the Protobuf schema " + fault,
              choices.empty()
                  ? "give the file that declares the record's message"
                  : Printable(fmt::format("pick one with --message: {}", fmt::join(choices, ", ")),
                              kLongestList));
}

}  // namespace weir
