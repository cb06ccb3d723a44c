// What a Fluss server sends.

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>

#include <algorithm>
#include <tuple>

#include "checked_decoder.h"
#include "support.h"
#include "targets.h"
#include "weir/fluss/batch_decoder.h"
#include "weir/fluss/keys.h"
#include "weir/fluss/log_encoder.h"
#include "weir/fluss/protocol.h"
#include "weir/fluss/row_format.h"
#include "weir/fluss/row_gatherer.h"
#include "weir/fluss/selection.h"
#include "weir/fluss/table_json.h"

namespace weir::fuzz {
namespace {

using namespace fluss;

/// The seeds of log batches have these columns.
Table SampleTable() {
  using enum TypeRoot;
  const TableColumn point{.name = "element",
                          .root = kRow,
                          .children = {{.name = "flag", .root = kBoolean},
                                       {.name = "code", .root = kBinary, .length = 2}}};
  Table table{.columns = {
                  {.name = "price", .root = kDecimal, .precision = 9, .scale = 2},
                  {.name = "clock", .root = kTime},
                  {.name = "at", .root = kTimestampLtz, .precision = 3},
                  {.name = "points", .root = kArray, .children = {point}},
                  {.name = "blobs",
                   .root = kMap,
                   .children = {{.name = "key", .root = kInt, .nullable = false},
                                {.name = "value", .root = kBytes}}},
              }};
  for (int id = 0; TableColumn& column : table.columns) column.id = id++;
  return table;
}

}  // namespace

/// A log batch, whose checksum is not looked at. The choice picks the columns that are read.
void FuzzFlussBatch(Input input) {
  static const Table table = SampleTable();
  static Inflater inflater;
  const Result<std::optional<LogBatch>> parsed = ParseLogBatch(input.bytes);
  if (!parsed || !*parsed || (*parsed)->rows == 0) return;

  const std::size_t unread = input.choice % table.columns.size();
  const Selection selection =
      Checked(SelectColumns(table, ToSchema(std::span(table.columns).subspan(unread))));
  BatchDecoder decoder = Checked(MakeBatchDecoder(table, selection, table.columns, false));
  if (!decoder.Decode(**parsed, inflater)) return;

  const std::int64_t rows = std::min((*parsed)->rows, 10'000);
  RowGatherer gatherer(selection.fields);
  gatherer.Append(decoder.wanted(), rows / 2, rows - (rows / 2));
  gatherer.Append(decoder.wanted(), 0, rows);
  const auto gathered = gatherer.Finish();
  for (const auto& column : gathered->column_data()) {
    Require(column->length == gathered->num_rows(), "the columns are aligned");
    RequireValid(column);
  }
}

/// The body of a reply, taken for that of each request.
void FuzzFlussReply(Input input) {
  const Reply reply{.message = std::make_shared<arrow::Buffer>(input.bytes)};
  if (const auto error = DecodeError(reply)) std::ignore = Explain(*error, "cannot read");
  if (const auto versions = DecodeVersions(reply)) {
    std::ignore = AgreeOnVersion(Api::kPutKv, *versions, reply.server);
  }
  std::ignore = DecodeDatabaseExists(reply);
  std::ignore = DecodeTableInfo(reply, {});
  std::ignore = DecodeSchema(reply, {});
  std::ignore = DecodePartitions(reply);
  std::ignore = DecodeMetadata(reply);
  std::ignore = DecodeStorageToken(reply);
  std::ignore = DecodeWriterId(reply);
  std::ignore = DecodeOffsets(reply);
  std::ignore = DecodeFetched(reply);
  std::ignore = DecodeWritten(reply);
}

/// The JSON of a table, for which a reader and a writer are then set up.
void FuzzFlussTable(Input input) {
  const Result<Table> table = ParseTableDescriptor({}, input.bytes);
  if (!table) return;
  for (const TableColumn& column : table->columns) std::ignore = TypeName(column);
  if (const auto selection = SelectColumns(*table, ToSchema(table->columns))) {
    std::ignore = MakeBatchDecoder(*table, *selection, table->columns, false);
    std::ignore = RowGatherer(selection->fields).Finish();
  }
  std::ignore = KeyEncoder::OfPrimaryKey(*table);
  std::ignore = KeyEncoder::OfBucketKey(*table);
  std::ignore = RowFormatOf(*table);
  std::ignore = LogEncoder::Make(*table, kMiB);
}

}  // namespace weir::fuzz
