// An input is one message, and its choice picks the format's options.

#include <arrow/record_batch.h>

#include <string>
#include <vector>

#include "checked_decoder.h"
#include "samples.h"
#include "support.h"
#include "targets.h"
#include "weir/columnar/arrow_type.h"
#include "weir/format/encoder.h"
#include "weir/format/infer.h"

namespace weir::fuzz {
namespace {

Schema WholeMessage() { return {{.name = "value", .type = Type::Of(TypeKind::kJson)}}; }

AvroFormat SampleAvro(bool unstructured = false) {
  return {.raw_datums = true, .unstructured = unstructured, .reader_schema = kSampleAvro};
}

ProtobufFormat SampleProtobuf(bool length_delimited = false, bool unstructured = false) {
  return {.message_name = "fuzz.Sample",
          .schema_text = kSampleProto,
          .length_delimited = length_delimited,
          .unstructured = unstructured};
}

Schema FieldsOf(const Format& format) { return Checked(InferFields(format, {})); }

Schema DelimitedFields() {
  const Field count{.name = "count", .type = Type::Of(TypeKind::kInt32)};
  const Field counts{.name = "counts", .type = Type::List(count)};
  return {{.name = "id", .type = Type::Of(TypeKind::kInt64), .required = true},
          {.name = "text"},
          {.name = "flag", .type = Type::Of(TypeKind::kBoolean)},
          {.name = "price", .type = Type::Decimal(9, 2)},
          {.name = "at", .type = Type::Timestamp(6, true)},
          {.name = "any", .type = Type::Of(TypeKind::kJson)},
          {.name = "map", .type = Type::Map({.required = true}, counts)},
          {.name = "row", .type = Type::Struct({{.name = "text"}, counts})}};
}

class Decoders {
 public:
  Decoders(std::initializer_list<SourceSpec> sources) {
    for (const SourceSpec& source : sources) all_.push_back(Checked(CheckedDecoder::Make(source)));
  }

  Batch Decode(Input input) { return all_[input.choice % all_.size()].Decode(input.bytes); }

 private:
  std::vector<CheckedDecoder> all_;
};

}  // namespace

void FuzzJson(Input input) {
  static const Schema fields = FieldsOf(SampleAvro());
  static Decoders decoders = {
      {.format = JsonFormat(), .fields = fields},
      {.format = JsonFormat{.include_schema = true, .decimals = JsonFormat::Decimals::kBytes},
       .fields = fields},
      {.format = JsonFormat(),
       .envelope = Envelope::kDebezium,
       .fields = fields,
       .primary_key = {"id"}},
      {.format = JsonFormat{.unstructured = true}, .fields = WholeMessage()},
      {.format = RawFormat(), .fields = {{.name = "value"}}}};
  decoders.Decode(input);
}

void FuzzAvro(Input input) {
  static const Schema fields = FieldsOf(SampleAvro());
  static Decoders decoders = {
      {.format = AvroFormat(), .fields = fields},
      {.format = AvroFormat{.unstructured = true}, .fields = WholeMessage()},
      {.format = SampleAvro(), .fields = fields},
      {.format = SampleAvro(/*unstructured=*/true), .fields = WholeMessage()}};
  decoders.Decode(input);
}

void FuzzProtobuf(Input input) {
  static const Schema fields = FieldsOf(SampleProtobuf());
  static Decoders decoders = {
      {.format = SampleProtobuf(), .fields = fields},
      {.format = SampleProtobuf(/*length_delimited=*/true), .fields = fields},
      {.format = SampleProtobuf(/*length_delimited=*/true, /*unstructured=*/true),
       .fields = WholeMessage()}};
  decoders.Decode(input);
}

void FuzzCsv(Input input) {
  static const Schema fields = DelimitedFields();
  static Decoders decoders = {{.format = DelimitedFormat(), .fields = fields},
                              {.format = DelimitedFormat{.delimiter = "||"}, .fields = fields},
                              {.format = DelimitedFormat{.quoted = false}, .fields = fields},
                              {.format = DelimitedFormat(), .fields = {fields.back()}}};
  decoders.Decode(input);
}

/// The Avro or Protobuf that an encoder makes of a JSON value must be read again.
void FuzzFromJson(Input input) {
  static const Schema whole = WholeMessage();
  static const Format avro = SampleAvro(/*unstructured=*/true);
  static const Format protobuf = SampleProtobuf(/*length_delimited=*/false, /*unstructured=*/true);
  static Decoders json = {{.format = JsonFormat{.unstructured = true}, .fields = whole}};
  static Decoders decoders = {{.format = avro, .fields = whole},
                              {.format = protobuf, .fields = whole}};
  static const std::array encoders = {Checked(MakeEncoder(avro, {}, whole)),
                                      Checked(MakeEncoder(protobuf, {}, whole))};

  const Batch batch = json.Decode(input);
  if (batch.record_of_row.empty()) return;
  const auto rows =
      arrow::RecordBatch::Make(ToArrow(whole), std::ssize(batch.record_of_row), batch.columns);
  std::string message;
  if (!encoders[input.choice % encoders.size()]->Append(*rows, 0, message)) return;
  Batch again = decoders.Decode({input.choice, message});
  // Avro's dates and times are any count, while weir reads only the years 1 to 9999.
  std::erase_if(again.rejects, [](const Reject& reject) {
    return reject.fault.reason.starts_with("out of range for int (") ||
           reject.fault.reason.starts_with("out of range for long (");
  });
  RequireNoReject(again);
}

}  // namespace weir::fuzz
