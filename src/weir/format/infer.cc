#include "weir/format/infer.h"

#include "weir/format/avro/types.h"
#include "weir/format/json/json_schema.h"
#include "weir/format/protobuf/format.h"
#include "weir/model/format_traits.h"

namespace weir {

Result<Schema> InferFields(const Format& format, const FormatContext& context,
                           std::string_view writer_schema) {
  if (const auto* options = std::get_if<AvroFormat>(&format)) {
    return avro::InferFields(*options, context, writer_schema);
  }
  if (const auto* options = std::get_if<JsonFormat>(&format)) {
    return json::InferFields(*options, context);
  }
  if (const auto* raw = std::get_if<RawFormat>(&format)) {
    const Type type = Type::Of(raw->is_text ? TypeKind::kString : TypeKind::kBinary);
    return Schema{{.name = "value", .type = type, .required = true}};
  }
  if (const auto* options = std::get_if<ProtobufFormat>(&format)) {
    return protobuf::InferFields(*options, context);
  }
  if (std::holds_alternative<DelimitedFormat>(format)) {
    return Fail(ErrorKind::kInvalid, "not-supported",
                "delimited text has no types, so its fields cannot be inferred", "declare them");
  }
  return Fail(ErrorKind::kInvalid, "not-supported",
              "Parquet is a format of files, not of messages");
}

Status CheckOwnSchema(const Format& format) {
  if (!HasOwnSchema(format)) return {};
  if (const auto* options = std::get_if<ProtobufFormat>(&format)) {
    return protobuf::CheckOwnSchema(*options);
  }
  WEIR_TRY(avro::ParseReaderSchema(std::get<AvroFormat>(format)));
  return {};
}

}  // namespace weir
