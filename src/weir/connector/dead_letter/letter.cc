#include "weir/connector/dead_letter/letter.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>

#include <optional>
#include <string>
#include <utility>

#include "weir/base/datetime.h"
#include "weir/base/text.h"
#include "weir/columnar/arrow_type.h"
#include "weir/columnar/convert.h"
#include "weir/columnar/values.h"

namespace weir::dead_letter {
namespace {

constexpr std::int32_t kLetterVersion = 1;

/// The columns of LetterSchema().
enum Column : std::uint8_t {
  kVersion,
  kPipeline,
  kRun,
  kNumber,
  kWrittenAt,
  kSource,
  kPartition,
  kOffset,
  kPosition,
  kField,
  kReason,
  kExcerpt,
  kValue,
  kKey,
  kHeaders,
  kTimestampMillis,
  kTimestampType,
  kLeaderEpoch,
  kWriterSchema,
  kPlainJson,
  kShortened,
};

void AppendOrNull(ColumnBuilder& column, std::optional<std::string_view> bytes) {
  if (bytes) {
    column.AppendBytes(*bytes);
  } else {
    column.AppendNull();
  }
}

std::optional<std::string_view> NoneIfEmpty(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

std::optional<std::string_view> BytesOrNone(const arrow::ArrayData& column, std::int64_t row) {
  return column.IsNull(row) ? std::nullopt : std::optional(BytesAt(column, row));
}

/// A letter's value is never null, so this last header tells a tombstone from an empty value.
constexpr RecordHeader kTombstoneHeader{.key = "weir.tombstone"};

void AppendHeaders(ColumnBuilder& lists, const Record& record) {
  ColumnBuilder& pairs = lists.children()[0];
  const auto append = [&](const RecordHeader& header) {
    pairs.children()[0].AppendBytes(header.key);
    AppendOrNull(pairs.children()[1], header.value);
    pairs.EndStruct();
  };
  for (const RecordHeader& header : record.headers) append(header);
  if (!record.value) append(kTombstoneHeader);
  lists.EndSequence();
}

}  // namespace

const Schema& LetterSchema() {
  using enum TypeKind;
  const auto required = [](std::string name, TypeKind kind) {
    return Field{.name = std::move(name), .type = Type::Of(kind), .required = true};
  };
  const auto optional = [](std::string name, TypeKind kind) {
    return Field{.name = std::move(name), .type = Type::Of(kind)};
  };
  static const Schema kSchema = {
      required("version", kInt32),
      required("pipeline", kString),
      required("run", kString),
      required("number", kInt64),
      {.name = "written_at", .type = Type::Timestamp(6, /*zoned=*/true), .required = true},
      required("source", kString),
      required("partition", kInt32),
      required("offset", kInt64),
      required("position", kString),
      optional("field", kString),
      required("reason", kString),
      required("excerpt", kString),
      required("value", kBinary),
      optional("key", kBinary),
      {.name = "headers",
       .type = Type::List(
           {.type = Type::Struct({required("name", kBinary), optional("value", kBinary)}),
            .required = true}),
       .required = true},
      required("timestamp_millis", kInt64),
      required("timestamp_type", kString),
      required("leader_epoch", kInt32),
      optional("writer_schema", kString),
      required("plain_json", kBoolean),
      required("shortened", kBoolean)};
  return kSchema;
}

Pipeline LetterPipeline(const Pipeline& pipeline) {
  Pipeline letters{.id = pipeline.id + "#letters",
                   .sink = pipeline.dead_letter.value_or(SinkSpec()),
                   .settings = pipeline.settings};
  const bool is_table = std::holds_alternative<IcebergSinkSpec>(letters.sink.connector);
  letters.sink.format = is_table ? Format(ParquetFormat()) : JsonFormat();
  letters.sink.fields = LetterSchema();
  return letters;
}

LetterBuilder::LetterBuilder() {
  for (const Field& field : LetterSchema()) columns_.emplace_back(field);
}

void LetterBuilder::Append(const Letter& letter) {
  constexpr std::size_t kExcerptCharacters = 200;
  const Record& record = letter.record;
  const std::string_view value = record.value.value_or("");
  columns_[kVersion].Append(kLetterVersion);
  columns_[kPipeline].AppendBytes(letter.pipeline);
  columns_[kRun].AppendBytes(letter.run);
  columns_[kNumber].Append(letter.number);
  columns_[kWrittenAt].Append<std::int64_t>(NowMillis() * 1000);
  columns_[kSource].AppendBytes(letter.source);
  columns_[kPartition].Append(record.partition);
  columns_[kOffset].Append(record.offset);
  columns_[kPosition].AppendBytes(letter.position);
  AppendOrNull(columns_[kField], NoneIfEmpty(letter.field));
  columns_[kReason].AppendBytes(letter.reason);
  columns_[kExcerpt].AppendBytes(Printable(value, kExcerptCharacters));
  columns_[kValue].AppendBytes(value);
  AppendOrNull(columns_[kKey], record.key);
  AppendHeaders(columns_[kHeaders], record);
  columns_[kTimestampMillis].Append(record.timestamp_millis);
  columns_[kTimestampType].AppendBytes(Name(record.timestamp_kind));
  columns_[kLeaderEpoch].Append(record.leader_epoch);
  AppendOrNull(columns_[kWriterSchema], NoneIfEmpty(record.writer_schema));
  columns_[kPlainJson].Append(letter.plain_json);
  columns_[kShortened].Append(letter.shortened);
}

std::shared_ptr<arrow::RecordBatch> LetterBuilder::Finish(const Schema& stored) {
  const std::int32_t rows = columns_[kVersion].length();
  arrow::ArrayDataVector columns;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    // A sink only ever widens these types, so there is nothing to report.
    columns.push_back(
        ConvertColumn(*columns_[i].Finish(), LetterSchema()[i], stored[i], [](const auto&...) {}));
  }
  return arrow::RecordBatch::Make(ToArrow(stored), rows, std::move(columns));
}

Result<LetterParser> LetterParser::Make(const Schema& schema, const arrow::RecordBatch& rows,
                                        std::string_view where) {
  const auto unreadable = [&](std::string_view why) {
    return Fail(ErrorKind::kInvalid, "letters-unreadable",
                fmt::format("cannot read the dead letters in {}: {}", where, why),
                "name a dead-letter target of this release of weir, or of an earlier one");
  };
  LetterParser parser;
  for (const Field& field : LetterSchema()) {
    const std::optional<int> index = FindField(schema, field.name);
    if (!index || schema[*index].type != field.type) {
      return unreadable(
          fmt::format("there is no {} column '{}'", ToString(field.type), field.name));
    }
    parser.columns_.push_back(rows.column_data(*index).get());
  }
  for (std::int64_t row = 0; row < rows.num_rows(); ++row) {
    const std::int32_t version = parser.columns_[kVersion]->GetValues<std::int32_t>(1)[row];
    if (version != kLetterVersion) return unreadable(fmt::format("one has version {}", version));
  }
  return parser;
}

Letter LetterParser::At(std::int64_t row, std::vector<RecordHeader>& headers) const {
  const auto text = [&](Column column) { return BytesOrNone(*columns_[column], row); };
  const auto number = [&](Column column) {
    return static_cast<std::int64_t>(
        UnscaledAt(*columns_[column], LetterSchema()[column].type, row));
  };
  const auto* const offsets = columns_[kHeaders]->GetValues<std::int32_t>(1);
  const arrow::ArrayData& pairs = *columns_[kHeaders]->child_data[0];
  headers.clear();
  for (std::int64_t pair = offsets[row]; pair < offsets[row + 1]; ++pair) {
    headers.push_back({.key = BytesAt(*pairs.child_data[0], pairs.offset + pair),
                       .value = BytesOrNone(*pairs.child_data[1], pairs.offset + pair)});
  }
  std::optional<std::string_view> value = text(kValue);
  if (value == "" && !headers.empty() && headers.back().key == kTombstoneHeader.key) {
    headers.pop_back();
    value.reset();
  }
  Record record{.value = value,
                .key = text(kKey),
                .offset = number(kOffset),
                .timestamp_millis = number(kTimestampMillis),
                .partition = static_cast<std::int32_t>(number(kPartition)),
                .leader_epoch = static_cast<std::int32_t>(number(kLeaderEpoch)),
                .headers = headers,
                .writer_schema = text(kWriterSchema).value_or("")};
  for (const TimestampKind kind : {TimestampKind::kCreateTime, TimestampKind::kLogAppendTime}) {
    if (text(kTimestampType) == Name(kind)) record.timestamp_kind = kind;
  }
  return {.pipeline = text(kPipeline).value_or(""),
          .run = text(kRun).value_or(""),
          .number = number(kNumber),
          .source = text(kSource).value_or(""),
          .position = text(kPosition).value_or(""),
          .field = text(kField).value_or(""),
          .reason = text(kReason).value_or(""),
          .plain_json = number(kPlainJson) != 0,
          .shortened = number(kShortened) != 0,
          .record = record};
}

}  // namespace weir::dead_letter
