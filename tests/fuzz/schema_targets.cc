// What gives fields: a schema, or a sample of records.

#include <string>
#include <tuple>
#include <vector>

#include "checked_decoder.h"
#include "sandbox.h"
#include "support.h"
#include "targets.h"
#include "weir/base/text.h"
#include "weir/dialect/load.h"
#include "weir/format/avro/schema.h"
#include "weir/format/avro/types.h"
#include "weir/format/encoder.h"
#include "weir/format/infer.h"
#include "weir/format/json/connect_schema.h"
#include "weir/infer/draft.h"
#include "weir/infer/identifiers.h"
#include "weir/infer/sampler.h"
#include "weir/infer/topic_survey.h"

namespace weir::fuzz {
namespace {

/// Sets out to write with the format's own schema, and reads a record with it.
void UseSchema(const Format& format, const Record& record) {
  Result<Schema> fields = InferFields(format, {});
  if (!fields) return;
  std::ignore = MakeEncoder(format, {}, *fields);
  NameAsIdentifiers(*fields);
  auto decoder = CheckedDecoder::Make({.format = format, .fields = *fields});
  if (decoder) decoder->Decode(record);
}

/// As `weir run` finds it in the contract that `weir init` writes.
SourceSpec DraftedSource(const InferredFields& inferred) {
  const Draft draft{.name = "sample",
                    .source = {.connector = KafkaSourceSpec{.topic = "sample"},
                               .topic = "sample",
                               .format = JsonFormat(),
                               .fields = inferred.fields},
                    .remarks = inferred.remarks};
  const std::string path = PutFile("contract.yaml", WriteContract(draft));
  Diagnostics diagnostics;
  const Job job = Checked(LoadJob(path, {}, {}, {}, diagnostics));
  for (const Diagnostic& finding : diagnostics.all()) {
    Require(finding.severity != Severity::kError, "the contract is valid", finding.message);
  }
  return job.at(0).source;
}

}  // namespace

/// The parts are a reader's schema, a writer's, which may be empty, and a datum.
void FuzzAvroSchema(Input input) {
  const std::string reader(TakePart(input.bytes));
  const std::string_view writer = TakePart(input.bytes);
  UseSchema(AvroFormat{.raw_datums = writer.empty(),
                       .unstructured = input.choice % 2 != 0,
                       .reader_schema = reader},
            {.value = input.bytes, .writer_schema = writer});
  const Result<std::string> derived =
      InferFields(AvroFormat(), {}, reader).and_then(avro::DeriveSchema);
  if (derived) Checked(avro::Schema::Parse(*derived));
}

/// The parts are a `.proto` file and a message; or all of the input is a descriptor set.
void FuzzProtoSchema(Input input) {
  ProtobufFormat format{.message_name = "fuzz.Sample", .unstructured = (input.choice & 1) != 0};
  if ((input.choice & 2) != 0) {
    format.descriptor_set = input.bytes;
  } else {
    format.schema_text = TakePart(input.bytes);
  }
  UseSchema(format, {.value = input.bytes});
}

/// The parts are a JSON Schema or one of Kafka Connect's, and a message.
void FuzzJsonSchema(Input input) {
  const std::string text(TakePart(input.bytes));
  std::ignore = json::ParseConnectSchema(text);
  const auto stored = std::make_shared<const registry::StoredSchema>(
      registry::StoredSchema{.id = 1, .kind = registry::SchemaKind::kJson, .text = text});
  const Result<TopicShape> shape = ShapeOfSchema(stored, "sample-value", "");
  if (!shape) return;
  auto decoder = CheckedDecoder::Make({.format = JsonFormat(), .fields = shape->inferred.fields});
  if (decoder) decoder->Decode(input.bytes);
}

/// The contract that is drafted from some lines must be valid, and take each of them.
void FuzzSampler(Input input) {
  JsonSampler sampler;
  std::vector<std::string_view> records = Split(input.bytes, '\n');
  std::erase_if(records, [&](std::string_view record) { return !sampler.Add(record); });
  const Result<InferredFields> inferred = sampler.Finish();
  if (!inferred) return;
  CheckedDecoder decoder = Checked(CheckedDecoder::Make(DraftedSource(*inferred)));
  for (const std::string_view record : records) RequireNoReject(decoder.Decode(record));
}

}  // namespace weir::fuzz
