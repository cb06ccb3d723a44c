#include "weir/connector/fluss/source.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "weir/base/log.h"
#include "weir/base/log_subject.h"
#include "weir/base/text.h"
#include "weir/connector/fluss/source_progress.h"
#include "weir/connector/fluss/source_reader.h"
#include "weir/connector/fluss/source_splits.h"
#include "weir/connector/fluss/source_watcher.h"
#include "weir/fluss/client.h"
#include "weir/fluss/selection.h"

namespace weir {
namespace fluss {
namespace {

Result<Table> LoadReadableTable(Client& client, const FlussSourceSpec& spec) {
  WEIR_ASSIGN(Table table, client.LoadTable(spec.database, spec.table));
  WEIR_TRY(CheckLogIsArrow(table));
  return table;
}

/// Every bucket, with `next` where a start of any kind but kOffsets puts it.
Result<std::vector<Split>> MeasureSplits(Client& client, const Table& table, const Start& start) {
  using enum OffsetQuery::Kind;
  WEIR_ASSIGN(const std::vector<Partition> partitions, client.ListPartitions(table));
  std::vector<Split> splits;
  std::vector<Bucket> buckets;
  for (const Partition& partition : partitions) {
    for (std::int32_t number = 0; number < table.bucket_count; ++number) {
      buckets.push_back({partition.id, number});
      splits.push_back({.bucket = buckets.back(), .partition = partition.name});
    }
  }
  WEIR_ASSIGN(BucketOffsets firsts, client.ListOffsets(table, buckets, {kEarliest}));
  WEIR_ASSIGN(BucketOffsets ends, client.ListOffsets(table, buckets, {kLatest}));
  BucketOffsets chosen = start.kind == Start::Kind::kLatest ? ends : firsts;
  if (start.kind == Start::Kind::kTimestamp) {
    WEIR_ASSIGN(chosen, client.ListOffsets(table, buckets, {kTimestamp, start.timestamp_millis}));
  }
  for (Split& split : splits) {
    split.first = firsts[split.bucket];
    split.end = ends[split.bucket];
    split.next = std::max(split.first, std::min(chosen[split.bucket], split.end));
  }
  return splits;
}

class FlussSource final : public Source {
 public:
  FlussSource(const SourceSpec& spec, const SourceOptions& options, Client client, Table table,
              Selection selection)
      : spec_(std::get<FlussSourceSpec>(spec.connector)),
        yields_changes_(spec.yields_changes),
        options_(options),
        client_(std::move(client)),
        table_(std::move(table)),
        selection_(std::move(selection)) {}

  Result<bool> Resume(const Positions& stored, const Start& start) override {
    const FlussPosition* known = FindPosition(stored, table_);
    const bool from_earliest = start.kind == Start::Kind::kEarliest;
    WEIR_TRY(RefuseGroup(start));
    WEIR_ASSIGN(std::vector<Split> splits, Survey(known != nullptr ? Start() : start));
    const std::string origin = fmt::format("the start '{}'", Printable(ToString(start)));
    if (known != nullptr) {
      WEIR_TRY(ContinueFrom(*known, table_, splits));
      Announce(splits, from_earliest ? "the stored positions"
                                     : "the stored positions, so " + origin + " is ignored");
    } else {
      WEIR_TRY(ApplyOffsets(start, table_, splits));
      Announce(splits, from_earliest ? "the earliest offsets" : origin);
      if (const auto warning = FindLostStart(splits, start)) Log(LogLevel::kWarning, *warning);
    }
    stored_ = stored;
    progress_.Begin(table_, splits, options_);
    client_ = Client(WithShortDeadlines(spec_.client));
    watcher_ = std::jthread([this, subject = log_subject](const std::stop_token& stop) {
      log_subject = subject;
      WatchTable(spec_.client, table_, progress_, stop);
    });
    // Once its partitions are stored, no drop of one goes unseen.
    if (known != nullptr) return *known != ToPosition(table_, splits);
    return !from_earliest || !table_.partition_key.empty();
  }

  Result<std::unique_ptr<Reader>> NewReader(int index) override {
    return MakeReader({.spec = spec_,
                       .options = options_,
                       .table = table_,
                       .selection = selection_,
                       .yields_changes = yields_changes_,
                       .progress = progress_},
                      index);
  }

  [[nodiscard]] Positions positions() const override {
    return WithPosition(stored_, ToPosition(table_, progress_.splits()));
  }

  Status ConfirmIdentity() override { return ConfirmTable(client_, table_); }

  /// Fluss keeps no readers' offsets.
  void Committed(const Positions& /*positions*/) override {}

  [[nodiscard]] SourceHealth health() const override { return progress_.health(); }

  Result<SourceHealth> MeasureLag(const Positions& stored, const Start& start) override {
    const FlussPosition* known = FindPosition(stored, table_);
    WEIR_TRY(RefuseGroup(start));
    WEIR_ASSIGN(std::vector<Split> splits, Survey(known != nullptr ? Start() : start));
    WEIR_TRY(known != nullptr ? ContinueFrom(*known, table_, splits)
                              : ApplyOffsets(start, table_, splits));
    return LagBehind(table_, splits);
  }

  [[nodiscard]] std::optional<std::string> StartAfter(const Positions& others) const override {
    const FlussPosition* position = FindPosition(others, table_);
    if (position == nullptr || !CheckSameTable(*position, table_)) return std::nullopt;
    return FormatStart(ToSplits(*position));
  }

  Result<ResetProposal> ProposeReset(const Positions& stored, const Start& start) override {
    WEIR_TRY(RefuseGroup(start));
    WEIR_ASSIGN(const std::vector<Split> splits, Survey(start));
    WEIR_ASSIGN(ResetProposal proposal, ProposeMove(stored, start, table_, splits));
    if (start.kind == Start::Kind::kEarliest) {
      if (auto warning = FindLostStart(splits, start)) proposal.consequences.push_back(*warning);
    }
    return proposal;
  }

 private:
  static Status RefuseGroup(const Start& start) {
    if (start.kind != Start::Kind::kGroup) return {};
    return Fail(ErrorKind::kInvalid, "fluss-bad-start",
                "the start 'group' is Kafka's: Fluss has no consumer groups",
                "use earliest, latest, a timestamp, or buckets and offsets such as 0:120,1:98");
  }

  /// A new bucket has no leader for a moment, and a partition may be dropped meanwhile.
  Result<std::vector<Split>> Survey(const Start& start) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(8);
    while (true) {
      Result<std::vector<Split>> splits = MeasureSplits(client_, table_, start);
      if (splits || !MayPass(splits.error()) || std::chrono::steady_clock::now() >= deadline) {
        return splits;
      }
      WEIR_TRY(ConfirmTable(client_, table_));
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
    }
  }

  /// A keyed table's rows are all there only in a changelog that is read from offset 0.
  [[nodiscard]] std::optional<std::string> FindLostStart(std::span<const Split> splits,
                                                         const Start& start) const {
    const auto cut = std::ranges::find_if(
        splits, [](const Split& split) { return split.first > 0 && split.next == split.first; });
    if (table_.primary_key.empty() || start.kind == Start::Kind::kLatest || cut == splits.end()) {
      return std::nullopt;
    }
    return fmt::format(
        "the load is incomplete: the changelog of {} has lost its start ({} begins at offset {}), "
        "so rows that have not changed since are missing",
        Describe(table_), Describe(*cut), cut->first);
  }

  void Announce(std::span<const Split> splits, const std::string& origin) const {
    constexpr std::size_t kLongestList = 200;
    Log(LogLevel::kInfo,
        fmt::format("reading {} ({}, {} of {}) at {}, from {}", Describe(table_),
                    Counted(std::ssize(splits), "bucket"), std::ssize(selection_.columns),
                    Counted(std::ssize(table_.columns), "column"),
                    Printable(FormatStart(splits), kLongestList), origin));
  }

  FlussSourceSpec spec_;
  bool yields_changes_;
  SourceOptions options_;
  Client client_;
  Table table_;
  Selection selection_;
  Positions stored_;
  ReadProgress progress_;
  /// Last, because it uses the other members.
  std::jthread watcher_;
};

}  // namespace
}  // namespace fluss

Result<std::unique_ptr<Source>> OpenFlussSource(const SourceSpec& spec,
                                                const SourceOptions& options) {
  const auto& address = std::get<FlussSourceSpec>(spec.connector);
  fluss::Client client(address.client);
  WEIR_ASSIGN(fluss::Table table, fluss::LoadReadableTable(client, address));
  if (!table.primary_key.empty() && !spec.yields_changes) {
    return Fail(ErrorKind::kInvalid, "fluss-table-replaced",
                fmt::format("{} has a primary key, and was planned as a table with none",
                            fluss::Describe(table)),
                "run again");
  }
  WEIR_ASSIGN(fluss::Selection selection, fluss::SelectColumns(table, spec.fields));
  return std::make_unique<fluss::FlussSource>(spec, options, std::move(client), std::move(table),
                                              std::move(selection));
}

Result<SourceShape> InferFlussFields(const FlussSourceSpec& spec) {
  fluss::Client client(spec.client);
  WEIR_ASSIGN(const fluss::Table table, fluss::LoadReadableTable(client, spec));
  SourceShape shape{.fields = fluss::ToSchema(table.columns)};
  for (const int index : table.primary_key) shape.primary_key.push_back(table.columns[index].name);
  return shape;
}

}  // namespace weir
