#include "weir/dialect/format_settings.h"

#include "weir/model/format_traits.h"

namespace weir {

std::optional<Format> FormatNamed(std::string_view name) {
  if (name == "raw") return RawFormat();
  if (name == "json") return JsonFormat();
  if (name == "avro") return AvroFormat{.raw_datums = true};
  if (name == "protobuf") return ProtobufFormat();
  if (name == "avro-confluent") return AvroFormat{.confluent = ConfluentFraming()};
  if (name == "protobuf-confluent") return ProtobufFormat{.confluent = ConfluentFraming()};
  if (name == "json-confluent") return JsonFormat{.confluent = ConfluentFraming()};
  return std::nullopt;
}

Envelope ReadEnvelope(SettingsReader& reader, const Node& envelope, bool needed) {
  return reader
      .Choice<Envelope>(envelope, needed,
                        {{"debezium", Envelope::kDebezium}, {"none", Envelope::kNone}})
      .value_or(Envelope::kNone);
}

bool NeedsRegistry(const Format& format, Side side) {
  const std::optional<ConfluentFraming> framing = FramingOf(format);
  if (!framing) return false;
  if (std::holds_alternative<JsonFormat>(format)) return side == Side::kSink && !framing->schema_id;
  return side == Side::kSink || std::holds_alternative<AvroFormat>(format) || !HasOwnSchema(format);
}

}  // namespace weir
