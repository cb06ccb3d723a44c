#include "connector/iceberg/simulation/oracle.h"

#include <arrow/array.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "weir/connector/iceberg/stored_record.h"
#include "weir/iceberg/manifest.h"
#include "weir/iceberg/scan.h"

namespace weir::simulation {
namespace {

Result<std::vector<Row>> ReadRows(const iceberg::Table& table) {
  WEIR_ASSIGN(iceberg::TableScan scan, iceberg::TableScan::Plan(table));
  std::vector<Row> rows;
  while (true) {
    WEIR_ASSIGN(const auto batch, scan.Next());
    if (!batch) return rows;
    const auto value = [&](int column, std::int64_t row) {
      return std::static_pointer_cast<arrow::Int64Array>(batch->column(column))->Value(row);
    };
    for (std::int64_t row = 0; row < batch->num_rows(); ++row) {
      rows.push_back({value(0, row), value(1, row), value(2, row)});
    }
  }
}

/// Both are sorted.
std::string OnlyIn(const std::vector<Row>& rows, const std::vector<Row>& others) {
  std::vector<Row> only;
  std::ranges::set_difference(rows, others, std::back_inserter(only));
  std::string text;
  for (const Row& row : only) text += fmt::format("({} {} {})", row.id, row.region, row.serial);
  return text;
}

}  // namespace

std::unexpected<Error> Violation(std::string message) {
  return Fail(ErrorKind::kInvalid, "violation", std::move(message));
}

Event Oracle::EventAt(const std::string& pipeline, std::int64_t offset) {
  std::vector<Event>& input = inputs_[pipeline];
  const auto below = [&](std::uint64_t end) { return static_cast<std::int64_t>(random_() % end); };
  while (std::ssize(input) <= offset) {
    input.push_back({{below(24), below(3), ++last_serial_}, is_keyed_ && below(5) == 0});
  }
  return input[offset];
}

void Oracle::NoteLanding(const iceberg::TableUpdate& update) {
  if (!update.snapshot) return;
  for (const std::string pipeline : kPipelines) {
    const auto stored = ReadSummaryRecord(*update.snapshot, pipeline, "the table").value();
    if (!stored) continue;
    ++commits_[pipeline];
    const std::int64_t end = stored->record.positions.topics.at(0).partitions.at(0).next_offset;
    std::int64_t& landed = landed_[pipeline];
    if (end < landed) history_ = Violation(fmt::format("{} went back to {}", pipeline, end));
    for (; landed < end; ++landed) {
      const auto& [row, deletes] = inputs_.at(pipeline).at(landed);
      if (deletes) {
        rows_.erase(row.id);
      } else {
        rows_[is_keyed_ ? row.id : row.serial] = row;
      }
    }
  }
}

Status Oracle::CheckFiles(const iceberg::Table& table) {
  const std::string& location = table.metadata.location;
  WEIR_ASSIGN(const auto listed, table.store->List(location, ListDepth::kRecursive));
  Sizes stored;
  for (const ListedFile& file : listed) stored[location + "/" + file.name] = file.size;
  for (const auto& [id, snapshot] : table.metadata.snapshots) {
    if (!files_.contains(snapshot.manifest_list)) {
      WEIR_ASSIGN(Sizes read, FilesOf(table, snapshot));
      files_[snapshot.manifest_list] = std::move(read);
    }
    for (const auto& [uri, size] : files_.at(snapshot.manifest_list)) {
      if (stored[uri] == size) continue;
      return Violation(fmt::format("sequence {} has {} bytes of the {} in {}", snapshot.sequence,
                                   stored[uri], size, uri));
    }
  }
  return {};
}

Result<Oracle::Sizes> Oracle::FilesOf(const iceberg::Table& table,
                                      const iceberg::Snapshot& snapshot) {
  WEIR_ASSIGN(const std::string list, table.store->Read(snapshot.manifest_list));
  WEIR_ASSIGN(const auto manifests, iceberg::ReadManifestList(*table.store, snapshot));
  Sizes sizes = {{snapshot.manifest_list, std::ssize(list)}};
  std::map<std::string, std::int64_t> totals;
  for (const iceberg::ManifestFile& manifest : manifests) {
    sizes[manifest.uri] = manifest.bytes;
    WEIR_ASSIGN(const auto files, iceberg::ReadLiveFiles(*table.store, table.metadata, manifest));
    for (const iceberg::LiveFile& file : files) {
      if (!sizes.emplace(file.uri, file.bytes).second) return Violation(file.uri + " is twice");
      constexpr std::array kRecords = {"records", "position-deletes", "equality-deletes"};
      totals[kRecords[std::to_underlying(file.content)]] += file.records;
      totals[file.content == iceberg::FileContent::kData ? "data-files" : "delete-files"] += 1;
      totals["files-size"] += file.bytes;
    }
  }
  for (const auto& [key, value] : snapshot.summary) {
    if (key.starts_with("total-") && value != std::to_string(totals[key.substr(sizeof "total")])) {
      return Violation(fmt::format("sequence {} has the wrong {}", snapshot.sequence, key));
    }
  }
  return sizes;
}

Status Oracle::CheckRows(const iceberg::Table& table) const {
  WEIR_TRY(history_);
  WEIR_ASSIGN(std::vector<Row> actual, ReadRows(table));
  std::vector<Row> expected;
  for (const auto& [key, row] : rows_) expected.push_back(row);
  std::ranges::sort(actual);
  std::ranges::sort(expected);
  if (actual == expected) return {};
  return Violation(fmt::format("the table lacks [{}], and should not have [{}]",
                               OnlyIn(expected, actual), OnlyIn(actual, expected)));
}

}  // namespace weir::simulation
