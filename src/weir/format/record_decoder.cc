#include "weir/format/record_decoder.h"

#include <arrow/array/data.h>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "weir/base/text.h"
#include "weir/columnar/append.h"
#include "weir/columnar/navigate.h"
#include "weir/format/debezium/decoder.h"
#include "weir/format/debezium/envelope.h"
#include "weir/format/expansion_guard.h"
#include "weir/format/json/decoder.h"
#include "weir/format/sniff.h"
#include "weir/format/tombstones.h"

namespace weir {
namespace {

std::optional<Fault> AppendHeaders(std::span<const RecordHeader> headers, ColumnBuilder& maps) {
  ColumnBuilder& keys = maps.children()[0];
  ColumnBuilder& values = maps.children()[1];
  for (std::size_t i = 0; i < headers.size(); ++i) {
    const RecordHeader& header = headers[i];
    // Kafka lets a header repeat, and a map does not: the last wins, as in JSON.
    if (std::ranges::contains(headers.subspan(i + 1), header.key, &RecordHeader::key)) continue;
    if (!IsUtf8(header.key)) {
      return Fault{.field = maps.field().name,
                   .value = std::string(header.key),
                   .reason = "a header's name is not valid UTF-8"};
    }
    keys.AppendBytes(header.key);
    if (header.value) {
      values.AppendBytes(*header.value);
    } else {
      values.AppendNull();
    }
  }
  maps.EndSequence();
  return std::nullopt;
}

std::optional<Fault> AppendTimestamp(std::int64_t millis, ColumnBuilder& column) {
  const Verdict verdict = AppendInstant(
      column, {.seconds = FloorDivide(millis, 1000),
               .nanos = static_cast<std::int32_t>(FloorModulo(millis, 1000)) * 1'000'000});
  if (Landed(verdict)) return std::nullopt;
  return Fault{.field = column.field().name,
               .value = std::to_string(millis),
               .reason = Explain(verdict, column.type())};
}

bool HasMessage(const Record& record, bool enveloped) {
  return record.value && !(enveloped && record.value->empty());
}

bool HoldsRows(const SourceSpec& source) {
  if (std::holds_alternative<FlussSourceSpec>(source.connector)) return true;
  return std::holds_alternative<FileSourceSpec>(source.connector) &&
         std::holds_alternative<ParquetFormat>(source.format);
}

/// A file source takes off the lengths by which it cuts a file into messages.
Format MessageFormat(const SourceSpec& source) {
  Format format = source.format;
  auto* const protobuf = std::get_if<ProtobufFormat>(&format);
  if (protobuf != nullptr && std::holds_alternative<FileSourceSpec>(source.connector)) {
    protobuf->length_delimited &= protobuf->confluent.has_value();
  }
  return format;
}

}  // namespace

Result<RecordDecoder> RecordDecoder::Make(const Plan& plan,
                                          const std::shared_ptr<registry::Registry>& registry) {
  const SourceSpec& source = plan.pipeline.source;
  RecordDecoder decoder(source);
  const bool enveloped = source.envelope == Envelope::kDebezium;
  if (enveloped) WEIR_TRY(debezium::CheckFormat(source.format));
  if (HoldsRows(source)) {
    decoder.parts_.push_back(std::make_unique<Part>(Schema()));
  } else {
    WEIR_TRY(decoder.AddPart(MessageFormat(source), {registry, source.topic + "-value"},
                             enveloped ? debezium::DecodedFields(source.fields) : source.fields));
  }
  if (const std::optional<KeySpec>& key = source.key) {
    WEIR_TRY(decoder.AddPart(key->format, {registry, source.topic + "-key"}, key->fields));
  }
  for (const Field& field : std::span(plan.source).last(source.metadata.size())) {
    decoder.metadata_.emplace_back(field);
  }
  return decoder;
}

Status RecordDecoder::AddPart(const Format& format, const FormatContext& context,
                              const Schema& fields) {
  Part& part = *parts_.emplace_back(std::make_unique<Part>(fields));
  // JSON has no types of its own, so the envelope says whose conventions it follows.
  const auto* const json = std::get_if<JsonFormat>(&format);
  WEIR_ASSIGN(part.decoder, json != nullptr
                                ? MakeJsonDecoder(*json, source_->envelope, part.structs)
                                : MakeDecoder(format, context, part.structs));
  return {};
}

void RecordDecoder::Truncate(std::int32_t rows) {
  for (const std::unique_ptr<Part>& part : parts_) part->structs.Truncate(rows);
  for (ColumnBuilder& column : metadata_) column.Truncate(rows);
}

Result<Batch> RecordDecoder::DecodeSurroundings(std::span<const Record> records) {
  Batch batch;
  batch.record_of_row.resize(records.size());
  std::ranges::iota(batch.record_of_row, 0);
  if (!source_->key && metadata_.empty()) return batch;
  for (const std::int32_t index : batch.record_of_row) {
    std::optional<Fault> fault = AppendSurroundings(records[index]);
    if (!fault) continue;
    // A bad record keeps its row, as it does in the source's columns.
    if (source_->key) {
      parts_[1]->structs.Truncate(index);
      parts_[1]->structs.AppendNull();
    }
    for (ColumnBuilder& column : metadata_) {
      column.Truncate(index);
      column.AppendNull();
    }
    batch.rejects.push_back({.record = index, .fault = *std::move(fault)});
  }
  WEIR_TRY(FinishColumns(batch));
  return batch;
}

Status RecordDecoder::FinishColumns(Batch& batch) {
  for (const std::unique_ptr<Part>& part : parts_) {
    const Column structs = part->structs.Finish();
    for (int i = 0; i < std::ssize(structs->child_data); ++i) {
      WEIR_ASSIGN(batch.columns.emplace_back(), StructField(*structs, i));
    }
  }
  for (ColumnBuilder& column : metadata_) batch.columns.push_back(column.Finish());
  return {};
}

Result<Batch> RecordDecoder::Decode(std::span<const Record> records) {
  if (!parts_[0]->decoder) return DecodeSurroundings(records);
  Batch batch;
  WEIR_ASSIGN(const std::vector<std::int32_t> delete_rows, AppendAll(records, batch));
  WEIR_TRY(FinishColumns(batch));
  if (source_->envelope == Envelope::kDebezium) {
    WEIR_TRY(debezium::OpenEnvelopes(*source_, records, batch));
  }
  if (!source_->tombstone_key.empty()) WEIR_TRY(ApplyTombstones(*source_, delete_rows, batch));
  return batch;
}

std::vector<const ColumnBuilder*> RecordDecoder::Builders() const {
  std::vector<const ColumnBuilder*> builders;
  for (const std::unique_ptr<Part>& part : parts_) builders.push_back(&part->structs);
  for (const ColumnBuilder& column : metadata_) builders.push_back(&column);
  return builders;
}

Result<std::vector<std::int32_t>> RecordDecoder::AppendAll(std::span<const Record> records,
                                                           Batch& batch) {
  const bool enveloped = source_->envelope == Envelope::kDebezium;
  const bool deletes = !source_->tombstone_key.empty();
  const ColumnBuilder& values = parts_[0]->structs;
  ExpansionGuard guard(Builders());
  batch.record_of_row.reserve(records.size());
  std::vector<std::int32_t> delete_rows;
  for (std::int32_t index = 0; index < std::ssize(records); ++index) {
    const Record& record = records[index];
    const std::int32_t first_row = values.length();
    adjusted_.clear();
    bool is_tombstone = false;
    std::optional<Fault> fault = guard.Admit(first_row, [&] {
      std::optional<Fault> found = HasMessage(record, enveloped) ? Append(record) : std::nullopt;
      is_tombstone = !found && values.length() == first_row && IsTombstone(record);
      if (is_tombstone && deletes) found = AppendTombstone(record);
      return found;
    });
    if (is_tombstone && !fault) {
      if (!deletes) {
        batch.tombstones.push_back(index);
        continue;
      }
      delete_rows.push_back(first_row);
    }
    if (fault) {
      if (fault->halt && fault->halt->kind == ErrorKind::kUnavailable) {
        Truncate(0);
        return std::unexpected(*std::move(fault->halt));
      }
      Truncate(first_row);
      batch.rejects.push_back({.record = index, .fault = *std::move(fault)});
      continue;
    }
    while (std::ssize(batch.record_of_row) < values.length()) batch.record_of_row.push_back(index);
    for (const Verdict verdict : adjusted_) batch.adjustments.push_back({index, verdict});
    batch.largest_record_bytes =
        std::max(batch.largest_record_bytes,
                 std::ssize(record.value.value_or("")) + std::ssize(record.key.value_or("")));
  }
  return delete_rows;
}

bool RecordDecoder::IsTombstone(const Record& record) const {
  // Of any other format, a message with no row is an empty container.
  return !HasMessage(record, source_->envelope == Envelope::kDebezium) ||
         std::holds_alternative<JsonFormat>(source_->format) ||
         std::holds_alternative<DelimitedFormat>(source_->format);
}

std::optional<Fault> RecordDecoder::AppendTombstone(const Record& record) {
  parts_[0]->structs.AppendNull();
  return AppendSurroundings(record);
}

std::optional<Fault> RecordDecoder::Append(const Record& record) {
  const std::string_view value = record.value.value_or("");
  if (std::ssize(value) > kMaxRecordBytes) {
    return Fault{.reason = fmt::format("larger than the limit of {}", FormatSize(kMaxRecordBytes))};
  }
  Part& part = *parts_[0];
  const std::int32_t first_row = part.structs.length();
  if (auto fault = part.decoder->Append({value, record.writer_schema}, adjusted_)) {
    if (record.writer_schema.empty()) AddResemblance(value, source_->format, *fault);
    return fault;
  }
  for (std::int32_t row = first_row; row < part.structs.length(); ++row) {
    if (auto fault = AppendSurroundings(record)) return fault;
  }
  return std::nullopt;
}

void RecordDecoder::AddResemblance(std::string_view message, const Format& format,
                                   Fault& fault) const {
  const std::string other = SniffOtherFormat(message, format, source_->envelope);
  if (!other.empty()) fault.reason += "; it looks like " + other;
}

std::optional<Fault> RecordDecoder::AppendSurroundings(const Record& record) {
  if (const std::optional<KeySpec>& key = source_->key) {
    if (auto fault = AppendKey(*key, record)) return fault;
  }
  for (std::size_t i = 0; i < metadata_.size(); ++i) {
    if (auto fault = AppendMetadata(source_->metadata[i].kind, record, metadata_[i])) return fault;
  }
  return std::nullopt;
}

std::optional<Fault> RecordDecoder::AppendKey(const KeySpec& spec, const Record& record) {
  Part& part = *parts_[1];
  // Producers also say "no key" with no bytes, or with JSON's null.
  if (!record.key || (std::holds_alternative<JsonFormat>(spec.format) &&
                      (record.key->empty() || *record.key == "null"))) {
    part.structs.AppendNull();
    return std::nullopt;
  }
  const std::int32_t rows = part.structs.length();
  std::optional<Fault> fault = part.decoder->Append({.bytes = *record.key}, adjusted_);
  if (!fault && part.structs.length() == rows) part.structs.AppendNull();
  if (!fault && part.structs.length() > rows + 1) fault = {.reason = "there are several rows"};
  if (fault) {
    AddResemblance(*record.key, spec.format, *fault);
    if (!fault->field.empty()) fault->field.insert(0, spec.prefix);
    fault->reason.insert(0, "in the key, ");
  }
  return fault;
}

std::optional<Fault> RecordDecoder::AppendMetadata(MetadataKind kind, const Record& record,
                                                   ColumnBuilder& column) const {
  switch (kind) {
    case MetadataKind::kTopic: column.AppendBytes(source_->topic); break;
    case MetadataKind::kPartition: column.Append(record.partition); break;
    case MetadataKind::kOffset: column.Append(record.offset); break;
    case MetadataKind::kTimestamp: return AppendTimestamp(record.timestamp_millis, column);
    case MetadataKind::kTimestampType: column.AppendBytes(Name(record.timestamp_kind)); break;
    case MetadataKind::kHeaders: return AppendHeaders(record.headers, column);
    case MetadataKind::kLeaderEpoch:
      if (record.leader_epoch < 0) {
        column.AppendNull();
      } else {
        column.Append(record.leader_epoch);
      }
      break;
  }
  return std::nullopt;
}

}  // namespace weir
