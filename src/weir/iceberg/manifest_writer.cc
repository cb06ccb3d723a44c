#include <algorithm>
#include <cctype>
#include <limits>
#include <string_view>
#include <utility>

#include "weir/format/avro/binary.h"
#include "weir/format/avro/container.h"
#include "weir/iceberg/errors.h"
#include "weir/iceberg/json.h"
#include "weir/iceberg/layout.h"
#include "weir/iceberg/manifest.h"
#include "weir/iceberg/manifest_entries.h"
#include "weir/iceberg/manifest_schemas.h"
#include "weir/iceberg/partition_tuple.h"
#include "weir/iceberg/schema.h"

namespace weir::iceberg {
namespace {

using avro::Encoder;

// The branches of an optional field's union.
constexpr int kAbsent = 0;
constexpr int kPresent = 1;

constexpr std::int64_t kBlockBytes = 64 * kKiB;

void Put(Encoder& out, bool value) { out.Boolean(value); }
void Put(Encoder& out, int value) { out.Long(value); }
void Put(Encoder& out, std::int64_t value) { out.Long(value); }
void Put(Encoder& out, const std::string& value) { out.Bytes(value); }

template <typename T>
void PutOptional(Encoder& out, const std::optional<T>& value) {
  out.Long(value ? kPresent : kAbsent);
  if (value) Put(out, *value);
}

void Put(Encoder& out, const PartitionSummary& summary) {
  Put(out, summary.contains_null);
  PutOptional(out, summary.contains_nan);
  PutOptional(out, summary.lower_bound);
  PutOptional(out, summary.upper_bound);
}

void PutOptionalArray(Encoder& out, const auto& items) {
  out.Long(kPresent);
  if (!items.empty()) out.Long(std::ssize(items));
  for (const auto& item : items) Put(out, item);
  out.Long(0);
}

void PutOptionalArray(Encoder& out, const ByFieldId& values) {
  out.Long(kPresent);
  if (values.count() > 0) out.Long(values.count());
  out.Encoded(values.encoded());
  out.Long(0);
}

/// What an entry has before its partition.
void PutEntryStart(Encoder& out, const EntryHistory& history, const DataFile& file) {
  out.Long(std::to_underlying(history.status));
  PutOptional(out, std::optional(history.snapshot_id));
  PutOptional(out, history.sequence);
  PutOptional(out, history.file_sequence);
  out.Long(std::to_underlying(file.content));
  out.Bytes(file.uri);
  std::string format = file.format;
  for (char& letter : format) letter = static_cast<char>(std::toupper(letter));
  out.Bytes(format);
}

/// For where an empty value would mean something else than none.
void PutUnlessEmpty(Encoder& out, const auto& items) {
  if (items.empty()) {
    out.Long(kAbsent);
  } else {
    PutOptionalArray(out, items);
  }
}

void PutEntryEnd(Encoder& out, const DataFile& file) {
  out.Long(file.records);
  out.Long(file.bytes);
  PutOptionalArray(out, file.metrics.column_sizes);
  PutOptionalArray(out, file.metrics.value_counts);
  PutOptionalArray(out, file.metrics.null_counts);
  PutOptionalArray(out, file.metrics.nan_counts);
  PutOptionalArray(out, file.metrics.lower_bounds);
  PutOptionalArray(out, file.metrics.upper_bounds);
  PutOptional(out, file.key_metadata);
  PutUnlessEmpty(out, file.split_offsets);
  PutUnlessEmpty(out, file.equality_ids);
  PutOptional(out, file.sort_order_id);
  out.Long(file.referenced_file.empty() ? kAbsent : kPresent);
  if (!file.referenced_file.empty()) out.Bytes(file.referenced_file);
}

/// A column may have been promoted since the file was written.
Result<std::vector<PartitionValue>> NormalizedValues(const PartitionSpec& spec,
                                                     const DataFile& file) {
  std::vector<PartitionValue> values = file.partition.values;
  bool fits = values.size() == spec.fields.size();
  for (std::size_t index = 0; fits && index < values.size(); ++index) {
    if (!values[index]) continue;
    values[index] = Normalized(*values[index], spec.fields[index].type);
    fits = values[index].has_value();
  }
  if (fits) return values;
  return Damaged(file.uri, fmt::format("its partition does not fit the spec {}", spec.id));
}

void PutManifest(Encoder& out, const ManifestFile& manifest) {
  out.Bytes(manifest.uri);
  for (const std::int64_t number :
       {manifest.bytes, manifest.spec_id, manifest.content, manifest.sequence,
        manifest.min_sequence, manifest.added_snapshot_id, manifest.added_files,
        manifest.existing_files, manifest.deleted_files, manifest.added_rows,
        manifest.existing_rows, manifest.deleted_rows}) {
    out.Long(number);
  }
  if (manifest.partitions) {
    PutOptionalArray(out, *manifest.partitions);
  } else {
    out.Long(kAbsent);
  }
  PutOptional(out, manifest.key_metadata);
}

}  // namespace

Result<ManifestEncoder> ManifestEncoder::Make(const TableMetadata& table, int spec_id,
                                              bool of_deletes) {
  const auto found = table.specs.find(spec_id);
  if (found == table.specs.end() || !HasWritableTuples(found->second)) {
    return NotSupported(
        fmt::format("the partition spec {} is gone, or has a transform or a type that is not "
                    "supported",
                    spec_id),
        "rewrite the table's files of that spec with another engine");
  }
  const PartitionSpec& spec = found->second;
  WEIR_ASSIGN(std::string entry_schema, ManifestSchema(spec));
  WEIR_ASSIGN(const std::string fields, WriteJson(SpecFieldsToJson(spec)));
  WEIR_ASSIGN(const std::string schema,
              WriteJson(SchemaToJson(table.schema, table.schema_id, table.last_column_id)));
  ManifestEncoder encoder(spec);
  encoder.header_ = avro::NewHeader(std::move(entry_schema), AvroFormat::Codec::kDeflate);
  avro::AppendHeader(encoder.header_, encoder.encoded_.bytes,
                     {{"schema", schema},
                      {"schema-id", std::to_string(table.schema_id)},
                      {"partition-spec", fields},
                      {"partition-spec-id", std::to_string(spec_id)},
                      {"format-version", std::to_string(kFormatVersion)},
                      {"content", of_deletes ? "deletes" : "data"}});
  ManifestFile& listed = encoder.encoded_.listed;
  listed.spec_id = spec_id;
  listed.content = of_deletes ? 1 : 0;
  listed.min_sequence = std::numeric_limits<std::int64_t>::max();
  return encoder;
}

Status ManifestEncoder::Add(const EntryHistory& history, const DataFile& file) {
  WEIR_ASSIGN(const std::vector<PartitionValue> values, NormalizedValues(spec_, file));
  Encoder start;
  Encoder end;
  PutEntryStart(start, history, file);
  PutEntryEnd(end, file);
  block_.bytes += start.bytes();
  AppendTuple(spec_, values, block_.bytes);
  block_.bytes += end.bytes();
  ++block_.count;
  ranges_.Add(values);
  Count(history, file);
  return std::ssize(block_.bytes) < kBlockBytes ? Status() : Flush();
}

Result<ManifestEncoder::Encoded> ManifestEncoder::Finish(std::int64_t snapshot_id) {
  WEIR_TRY(Flush());
  encoded_.listed.bytes = size();
  encoded_.listed.added_snapshot_id = snapshot_id;
  encoded_.listed.partitions = ranges_.Summaries();
  return std::move(encoded_);
}

void ManifestEncoder::Count(const EntryHistory& history, const DataFile& file) {
  ManifestFile& listed = encoded_.listed;
  if (history.status == EntryStatus::kDeleted) {
    ++listed.deleted_files;
    listed.deleted_rows += file.records;
    return;
  }
  const bool is_added = history.status == EntryStatus::kAdded;
  (is_added ? listed.added_files : listed.existing_files) += 1;
  (is_added ? listed.added_rows : listed.existing_rows) += file.records;
  if (history.sequence) listed.min_sequence = std::min(listed.min_sequence, *history.sequence);
}

Status ManifestEncoder::Flush() {
  return avro::AppendBlock(header_, std::exchange(block_, {}), encoded_.bytes);
}

void AssignSequence(ManifestFile& manifest, std::int64_t sequence) {
  manifest.sequence = sequence;
  manifest.min_sequence = std::min(manifest.min_sequence, sequence);
}

Result<std::string> EncodeManifestList(const Snapshot& snapshot,
                                       std::span<const ManifestFile> manifests) {
  Encoder entries;
  for (const ManifestFile& manifest : manifests) PutManifest(entries, manifest);
  return avro::WriteContainer(
      ManifestListSchema(),
      {{"snapshot-id", std::to_string(snapshot.id)},
       {"parent-snapshot-id", snapshot.parent_id ? std::to_string(*snapshot.parent_id) : "null"},
       {"sequence-number", std::to_string(snapshot.sequence)},
       {"format-version", std::to_string(kFormatVersion)}},
      {.count = std::ssize(manifests), .bytes = entries.bytes()});
}

}  // namespace weir::iceberg
