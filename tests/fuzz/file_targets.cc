// The files that a source cuts into records, and those in which weir keeps its own state.

#include <arrow/record_batch.h>
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "checked_decoder.h"
#include "memory_store.h"
#include "samples.h"
#include "sandbox.h"
#include "support.h"
#include "targets.h"
#include "weir/columnar/arrow_type.h"
#include "weir/connector/dead_letter/letter.h"
#include "weir/connector/file/commit_log.h"
#include "weir/connector/file/cutter.h"
#include "weir/connector/state_file.h"

namespace weir::fuzz {
namespace {

std::vector<file::CutterOpener> Openers() {
  const std::vector<Format> formats = {
      JsonFormat(),
      RawFormat(),
      DelimitedFormat(),
      DelimitedFormat{.delimiter = "||", .skipped_lines = 1},
      DelimitedFormat{.quoted = false},
      ProtobufFormat{.length_delimited = true},
      AvroFormat(),
      AvroFormat{.raw_datums = true, .reader_schema = kSampleAvro}};
  const Schema fields = {{.name = "a"}, {.name = "b"}};
  std::vector<file::CutterOpener> openers;
  for (const Format& format : formats) {
    openers.push_back(Checked(file::ChooseCutter({.format = format, .fields = fields})));
  }
  return openers;
}

struct Cuts {
  std::vector<std::string> records;
  /// The position after each record.
  std::vector<FilePosition> ends;
};

/// The records from `start` on, of a file that is read `step` bytes at a time. Nothing if it is
/// refused, or unpacks to so much that it would only slow the search.
std::optional<Cuts> Cut(const file::CutterOpener& open, std::string_view bytes, std::int64_t step,
                        const FilePosition& start = {}) {
  const file::Input input{
      .name = "in", .path = "s3://in", .size = std::ssize(bytes), .store = StoreOf(bytes, step)};
  const auto cutter = file::OpenAt(open, input, start);
  if (!cutter) return std::nullopt;
  Require(*cutter != nullptr, "a file is known by its own position");
  Cuts cuts;
  for (file::Block block; !block.end.finished;) {
    const Result<bool> cut = (*cutter)->Cut(block, file::kNoDeadline);
    if (!cut || block.end.bytes > 64 * kKiB || block.end.records > 1000) return std::nullopt;
    Require(*cut, "a file never waits");
    for (std::size_t index = 0; index < block.pieces.size(); ++index) {
      cuts.records.emplace_back(block.Text(block.pieces[index]));
      cuts.ends.push_back(block.After(index + 1));
    }
  }
  return cuts;
}

void RequireRoundTrip(const PositionRecord& record) {
  Require(Checked(ReadPositionRecord(ToJson(record), "memory")) == record,
          "a position record is read as it was written");
}

auto PartsOf(const dead_letter::Letter& letter) {
  const Record& record = letter.record;
  return std::tuple(letter.pipeline, letter.run, letter.number, letter.source, letter.position,
                    letter.field, letter.reason, letter.plain_json, letter.shortened, record.value,
                    record.key, record.offset, record.timestamp_kind, record.headers.size());
}

}  // namespace

/// A file has the same records however its bytes arrive, and a later run finds those that are left.
void FuzzCutters(Input input) {
  static const std::vector<file::CutterOpener> openers = Openers();
  const file::CutterOpener& open = openers[input.choice % openers.size()];
  const auto step = static_cast<std::int64_t>(1 + (input.bytes.size() % 7));
  const std::optional<Cuts> whole = Cut(open, input.bytes, INT64_MAX);
  const std::optional<Cuts> trickled = Cut(open, input.bytes, step);
  Require(whole ? trickled && trickled->records == whole->records : !trickled,
          "the records do not depend on the size of a read");
  if (!whole || whole->records.size() < 2) return;

  const std::size_t landed = whole->records.size() / 2;
  const std::optional<Cuts> rest = Cut(open, input.bytes, step, whole->ends[landed - 1]);
  Require(rest && std::ranges::equal(rest->records, std::span(whole->records).subspan(landed)),
          "a later run goes on after the last record that has landed");
}

/// A state file, or an entry of a folder's commit log.
void FuzzPositions(Input input) {
  if (input.choice % 2 == 0) {
    PutFile("state.json", input.bytes);
    const auto stored = StateFile(Folder().path(), "state.json", "pipeline").Recover();
    if (stored) RequireRoundTrip({.positions = stored->own.value_or(Positions())});
    return;
  }
  static const std::unique_ptr<file::Place> place = file::Place::Make(Folder().path(), {}, "a");
  PutFile("_weir/1.json", input.bytes);
  const Result<file::LogEntry> head = file::CommitLog(*place).ReadHead();
  if (!head) return;
  for (const auto& [pipeline, record] : head->records) RequireRoundTrip(record);
}

/// A line of a dead-letter file. Its letter must come back from the row that weir makes of it.
void FuzzLetters(Input input) {
  using dead_letter::LetterParser;
  const Schema& fields = dead_letter::LetterSchema();
  static CheckedDecoder decoder =
      Checked(CheckedDecoder::Make({.format = JsonFormat(), .fields = fields}));
  const Batch batch = decoder.Decode(input.bytes);
  const auto rows =
      arrow::RecordBatch::Make(ToArrow(fields), std::ssize(batch.record_of_row), batch.columns);
  const Result<LetterParser> parser = LetterParser::Make(fields, *rows, "memory");
  if (!parser || rows->num_rows() == 0) return;

  std::vector<RecordHeader> headers;
  const dead_letter::Letter letter = parser->At(0, headers);
  dead_letter::LetterBuilder builder;
  builder.Append(letter);
  const auto written = builder.Finish(fields);
  std::vector<RecordHeader> headers_again;
  const auto again = Checked(LetterParser::Make(fields, *written, "memory")).At(0, headers_again);
  Require(PartsOf(again) == PartsOf(letter), "a letter is read as it was written");
}

}  // namespace weir::fuzz
