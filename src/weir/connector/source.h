#pragma once

#include <arrow/type_fwd.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "weir/base/result.h"
#include "weir/base/units.h"
#include "weir/format/record.h"
#include "weir/model/change.h"
#include "weir/model/positions.h"
#include "weir/model/start.h"

namespace weir {

/// A chunk ends near the first of these, which keeps its columns in the processor's cache.
inline constexpr std::int64_t kChunkBytes = 1 * kMiB;
inline constexpr std::size_t kChunkRecords = 8192;

/// Records that are decoded together. They live until their reader's next Read().
struct Chunk {
  /// Empty if nothing came in time.
  std::span<const Record> records;
  /// From a source that holds columns, such as Parquet: a row for each record, whose value is then
  /// empty. It has the source's fields in their order and nesting, but none is required, and each
  /// scalar is in the Arrow form of a type that IsReadableInto() its field.
  std::shared_ptr<arrow::RecordBatch> rows;
  /// One for each record, from a source that `yields_changes`, and otherwise empty.
  std::span<const ChangeKind> changes;
  /// The file that they come from; empty for a topic or a pipe.
  std::string_view file;
  /// The chunk is one record that its writer may not have finished, such as a last line with no
  /// newline. If it is bad it is not accepted, so that a later run sees it whole.
  bool may_grow = false;
  /// This reader will yield nothing after this chunk.
  bool last = false;
};

/// One worker's share of a source. One thread uses it.
class Reader {
 public:
  virtual ~Reader() = default;

  /// Waits about 100 ms at most. An outage is no error: it shows in Source::health().
  [[nodiscard]] virtual Result<Chunk> Read() = 0;

  /// Precedes Accept() for each record of the chunk that is dropped.
  virtual void NoteDropped(std::size_t /*index*/) {}

  /// A run with a limit on its rate may call it before Accept(), to move the position past the
  /// first `count` while it keeps the rest in hand. Its readers share no split.
  virtual void AcceptSoFar(std::size_t /*count*/) {}

  /// Follows each Read() that gave records, and moves the position past the first `count`. Fewer
  /// than all ends their split for this run. Where readers share a split, it waits for the earlier
  /// chunks, and returns false, moving nothing, if one of those ended it.
  [[nodiscard]] virtual bool Accept(std::size_t count) = 0;

  /// Where a record of the current chunk is, for people: "orders.v1 partition 2 offset 17".
  [[nodiscard]] virtual std::string Locate(std::size_t index) const = 0;
};

struct SourceOptions {
  int readers = 1;
  /// Stop at the end seen at the start. Files always do.
  bool until_end = false;
  /// A bad record stops the run, so nothing may be accepted after it, even if it `may_grow`.
  bool stops_at_bad_record = false;
  /// Whether Committed() may tell the outside system, for its lag monitors.
  bool publish_progress = false;
  bool read_headers = false;
  /// What each reader may hold in prefetched records.
  std::int64_t buffer_bytes = 16 * kMiB;
};

/// How far a partition of a topic, or a bucket of a table, is behind.
struct SplitLag {
  /// The topic or the table.
  std::string source;
  /// A partition's number; or a bucket's, after the name of its partition and a slash.
  std::string split;
  std::int64_t next_offset = 0;
  std::int64_t end_offset = 0;
};

struct SourceHealth {
  /// Records not yet read, where the source can count them.
  std::optional<std::int64_t> lag_records;
  /// Otherwise the bytes not yet read, where it knows those.
  std::optional<std::int64_t> lag_bytes;
  /// Why nothing can be read now, naming the system; empty if all is well.
  std::string outage;
  /// Those whose end is known.
  std::vector<SplitLag> splits;
};

struct ResetProposal {
  Positions positions;
  /// What would be skipped or repeated, a sentence for each split that moves.
  std::vector<std::string> consequences;
};

/// Serves one run. All but health() is for the committer's thread.
class Source {
 public:
  virtual ~Source() = default;

  /// Checks `stored` against the source as it is now, and settles where each split begins: at
  /// `start` if nothing of this source is stored. Returns whether positions() must be committed
  /// before reading, because a later run could not work them out again.
  [[nodiscard]] virtual Result<bool> Resume(const Positions& stored, const Start& start) = 0;

  /// After Resume(), once for each index below SourceOptions::readers.
  [[nodiscard]] virtual Result<std::unique_ptr<Reader>> NewReader(int index) = 0;

  /// What was stored, moved past all that was accepted. Only while no reader is in a call.
  [[nodiscard]] virtual Positions positions() const = 0;

  /// Checks that the source is still the one that Resume() saw. It precedes each commit.
  [[nodiscard]] virtual Status ConfirmIdentity() = 0;

  /// Follows each commit. Nothing depends on its success.
  virtual void Committed(const Positions& positions) = 0;

  /// Any thread may ask, and it does not wait.
  [[nodiscard]] virtual SourceHealth health() const = 0;

  /// In place of Resume(): asks the source how far `stored` is behind, and changes nothing.
  [[nodiscard]] virtual Result<SourceHealth> MeasureLag(const Positions& /*stored*/,
                                                        const Start& /*start*/) {
    return SourceHealth();
  }

  /// If `others` has read from this source: the START of `weir reset` that goes on from there.
  [[nodiscard]] virtual std::optional<std::string> StartAfter(const Positions& others) const = 0;

  /// In place of Resume(): `stored` with this source moved to `start`, whatever became of it.
  [[nodiscard]] virtual Result<ResetProposal> ProposeReset(const Positions& stored,
                                                           const Start& start) = 0;
};

}  // namespace weir
