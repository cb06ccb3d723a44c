// What a Fluss server sends.

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "checked_decoder.h"
#include "sandbox.h"
#include "support.h"
#include "targets.h"
#include "weir/fluss/batch_decoder.h"
#include "weir/fluss/connection.h"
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

/// The reply or the error that each of three calls gets, from a server that sends `bytes`.
std::vector<std::string> Converse(std::string_view bytes, std::size_t piece, bool logs_in) {
  FlussSettings settings{.connect_timeout = std::chrono::hours(1),
                         .request_timeout = std::chrono::hours(1)};
  if (logs_in) settings.login = {.username = "user", .password = "secret"};
  ScriptStream(bytes, piece);
  Connection connection({.host = "127.0.0.1", .port = 9123}, settings);
  std::vector<std::shared_ptr<Call>> calls;
  for (const Api api : {Api::kMetadata, Api::kFetchLog, Api::kPutKv}) {
    connection.Add(calls.emplace_back(std::make_shared<Call>(Call{.request = {.api = api}})));
  }
  while (!connection.is_broken()) connection.Advance();

  std::vector<std::string> outcomes;
  for (const auto& call : calls) {
    Require(call->outcome.has_value(), "a broken connection leaves no call waiting");
    const Result<Reply> reply = call->outcome.value_or(Reply());
    outcomes.push_back(reply ? reply->message->ToString() : reply.error().message);
  }
  return outcomes;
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

/// All that a server sends on a connection. The choice picks a login, and the size of the pieces.
void FuzzFlussFrames(Input input) {
  const bool logs_in = input.choice % 2 == 1;
  Require(Converse(input.bytes, 1 + (input.choice / 2), logs_in) ==
              Converse(input.bytes, input.bytes.size(), logs_in),
          "replies do not depend on the pieces in which they come");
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
