#include "weir/format/sniff.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "weir/base/text.h"
#include "weir/base/utf16.h"
#include "weir/format/confluent.h"
#include "weir/format/json/syntax.h"
#include "weir/format/protobuf/wire.h"
#include "weir/model/format_traits.h"

namespace weir {
namespace {

struct Signature {
  std::string_view beginning;
  std::string_view name;
};

constexpr Signature kAvroContainer = {"Obj\1", "an Avro container file"};
constexpr auto kSignatures = std::to_array<Signature>({
    kAvroContainer,
    {"PAR1", "a Parquet file"},
    {"\x1f\x8b\x08", "gzip data"},
    {"\x28\xb5\x2f\xfd", "zstd data"},
});

std::string_view BySignature(std::string_view message, const Format& format) {
  const auto* const avro = std::get_if<AvroFormat>(&format);
  const bool container = avro != nullptr && !avro->confluent && !avro->raw_datums;
  if (container && message.starts_with(kAvroContainer.beginning)) return {};
  for (const Signature& signature : kSignatures) {
    if (message.starts_with(signature.beginning)) return signature.name;
  }
  const bool is_utf16 = Utf16OrderByMark(message) ||
                        (message.substr(0, 2).contains('{') && Utf16OrderByZeros(message, 2));
  return is_utf16 ? "UTF-16 text" : "";
}

/// The telling keys of a JSON object, and of its payload.
struct JsonShape {
  bool schema = false;
  bool payload = false;
  bool op = false;
  bool image = false;
};

bool Survey(json::Tokens& tokens, bool outermost, JsonShape& shape) {
  return json::VisitMembers(tokens, [&](std::string_view key) {
    shape.op = shape.op || key == R"("op")";
    shape.image = shape.image || key == R"("before")" || key == R"("after")";
    shape.schema = shape.schema || (outermost && key == R"("schema")");
    if (!outermost || key != R"("payload")") return json::SkipValue(tokens);
    shape.payload = true;
    return tokens.Peek() == '{' ? Survey(tokens, false, shape) : json::SkipValue(tokens);
  });
}

/// Nothing unless it is one valid object or array.
std::optional<JsonShape> AsJson(std::string_view message) {
  message = Trim(message);
  if (!message.starts_with('{') && !message.starts_with('[')) return std::nullopt;
  thread_local json::Tokens tokens;
  JsonShape shape;
  const bool valid = !tokens.Index(message) &&
                     (message[0] == '{' ? Survey(tokens, true, shape) : json::SkipValue(tokens));
  return valid && tokens.at_end() ? std::optional(shape) : std::nullopt;
}

std::string_view UndeclaredWrapper(const JsonShape& shape, const JsonFormat& format,
                                   Envelope envelope) {
  if (envelope != Envelope::kNone) return {};
  if (shape.op && shape.image) return "a Debezium change event, which needs `envelope: debezium`";
  if (shape.schema && shape.payload && !format.include_schema) {
    return "Kafka Connect's wrapper, which needs `includeSchema: true`";
  }
  return {};
}

/// Protobuf has no signature, so this asks for what chance seldom gives: bytes that are not text,
/// and are two or more whole fields whose numbers start low and ascend.
bool IsEvidentlyProtobuf(std::string_view bytes) {
  constexpr std::uint32_t kLowNumber = 15;
  if (std::ranges::none_of(bytes, [](char c) { return static_cast<unsigned char>(c) < ' '; })) {
    return false;
  }
  protobuf::WireReader reader(bytes);
  int fields = 0;
  for (std::uint32_t least = 1; !reader.at_end(); ++fields) {
    protobuf::Tag tag;
    protobuf::Value value;
    if (!reader.ReadTag(tag) || tag.number < least || (fields == 0 && tag.number > kLowNumber) ||
        !reader.ReadValue(tag, value)) {
      return false;
    }
    least = tag.number;
  }
  return fields >= 2;
}

std::string_view ByWireFormat(std::string_view message, const Format& format) {
  const auto* const declared = std::get_if<ProtobufFormat>(&format);
  protobuf::WireReader reader(message);
  if (std::string_view body;
      reader.ReadDelimited(body) && reader.at_end() && IsEvidentlyProtobuf(body)) {
    const bool expected = declared != nullptr && declared->length_delimited;
    return expected && !declared->confluent ? "" : "length-delimited Protobuf";
  }
  const bool expected = declared != nullptr && !declared->length_delimited && !declared->confluent;
  return !expected && IsEvidentlyProtobuf(message) ? "plain Protobuf" : "";
}

}  // namespace

std::string SniffOtherFormat(std::string_view message, const Format& format, Envelope envelope) {
  if (const std::string_view name = BySignature(message, format); !name.empty()) {
    return std::string(name);
  }
  // Registries count from 1, or from some hundred thousand.
  constexpr std::int32_t kImplausibleId = 1 << 24;
  std::string_view body = message;
  const std::optional<std::int32_t> id = TakeSchemaId(body);
  const bool framed = FramingOf(format).has_value();
  if (id && !framed && *id > 0 && *id < kImplausibleId) {
    return fmt::format("the Confluent wire format, with schema id {}", *id);
  }
  if (const std::optional<JsonShape> shape = AsJson(body)) {
    const auto* const json = std::get_if<JsonFormat>(&format);
    if (json == nullptr) return id ? "JSON in the Confluent wire format" : "JSON";
    if (framed && !id) return "plain JSON";
    return std::string(UndeclaredWrapper(*shape, *json, envelope));
  }
  return id ? "" : std::string(ByWireFormat(message, format));
}

}  // namespace weir
