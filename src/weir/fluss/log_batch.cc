#include "weir/fluss/log_batch.h"

#include <crc32c/crc32c.h>
#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "weir/fluss/batch_bytes.h"

namespace weir::fluss {
namespace {

constexpr std::size_t kLengthAt = 8;
/// The length counts the bytes from here on.
constexpr std::size_t kMagicAt = 12;
constexpr std::size_t kCommitTimeAt = 13;

/// With magic 0, which every server takes, and so weir writes.
constexpr std::size_t kChecksumAt = 21;

/// These count from the checksum, which covers all that follows it.
constexpr std::size_t kSchemaIdAt = 4;
constexpr std::size_t kAttributesAt = 6;
constexpr std::size_t kLastOffsetDeltaAt = 7;
constexpr std::size_t kWriterIdAt = 11;
constexpr std::size_t kSequenceAt = 19;
constexpr std::size_t kRowsAt = 23;
constexpr std::size_t kHeaderEnd = 27;

constexpr std::uint8_t kOnlyInserts = 1;

/// Magic 1 has a leader epoch before the checksum.
std::string_view FromChecksum(std::string_view batch) {
  const std::size_t checksum_at = kChecksumAt + (batch[kMagicAt] == 0 ? 0 : sizeof(std::int32_t));
  return batch.substr(std::min(checksum_at, batch.size()));
}

}  // namespace

std::optional<std::int64_t> LogBatchSize(std::string_view bytes) {
  if (bytes.size() < kMagicAt) return std::nullopt;
  return std::int64_t{LoadAt<std::uint32_t>(bytes, kLengthAt)} + std::int64_t{kMagicAt};
}

Result<std::optional<LogBatch>> ParseLogBatch(std::string_view bytes) {
  if (bytes.size() <= kMagicAt) return std::nullopt;
  const auto length = LoadAt<std::int32_t>(bytes, kLengthAt);
  if (length <= 0) return Unreadable(fmt::format("its length is {}", length));
  if (const auto magic = LoadAt<std::uint8_t>(bytes, kMagicAt); magic > 1) {
    return Unreadable(fmt::format("its magic byte is {}, and weir reads 0 and 1", magic));
  }
  if (bytes.size() < kMagicAt + length) return std::nullopt;

  LogBatch batch{.bytes = bytes.substr(0, kMagicAt + length)};
  const std::string_view rest = FromChecksum(batch.bytes);
  if (rest.size() < kHeaderEnd) return Unreadable("it is shorter than a header");
  batch.base_offset = LoadAt<std::int64_t>(bytes, 0);
  const std::int64_t span = std::int64_t{LoadAt<std::int32_t>(rest, kLastOffsetDeltaAt)} + 1;
  if (span <= 0 || batch.base_offset < 0 ||
      batch.base_offset > std::numeric_limits<std::int64_t>::max() - span) {
    return Unreadable(fmt::format("it claims {} offsets from {} on", span, batch.base_offset));
  }
  batch.next_offset = batch.base_offset + span;
  batch.commit_millis = LoadAt<std::int64_t>(bytes, kCommitTimeAt);
  batch.schema_id = LoadAt<std::int16_t>(rest, kSchemaIdAt);
  batch.rows = LoadAt<std::int32_t>(rest, kRowsAt);
  if ((LoadAt<std::uint8_t>(rest, kAttributesAt) & kOnlyInserts) == 0) {
    batch.changes = rest.substr(kHeaderEnd, std::max(batch.rows, 0));
  }
  batch.arrow_message = rest.substr(kHeaderEnd + batch.changes.size());
  return batch;
}

bool HasValidChecksum(const LogBatch& batch) {
  const std::string_view rest = FromChecksum(batch.bytes);
  return LoadAt<std::uint32_t>(rest, 0) == Crc32c(rest.substr(kSchemaIdAt));
}

std::optional<ChangeKind> ParseChange(char byte) {
  switch (byte) {
    case 0:  // A row of a log table.
    case 1: return ChangeKind::kInsert;
    case 2: return ChangeKind::kUpdateBefore;
    case 3: return ChangeKind::kUpdateAfter;
    case 4: return ChangeKind::kDelete;
    default: return std::nullopt;
  }
}

std::string BeginLogBatch() { return std::string(kChecksumAt + kHeaderEnd, '\0'); }

// The server sets the offset and the time.
void EndLogBatch(std::string& batch, std::int32_t schema_id, std::int32_t rows) {
  StoreAt(batch, kLengthAt, static_cast<std::int32_t>(batch.size() - kMagicAt));
  StoreAt(batch, kChecksumAt + kSchemaIdAt, static_cast<std::int16_t>(schema_id));
  StoreAt(batch, kChecksumAt + kAttributesAt, kOnlyInserts);
  StoreAt(batch, kChecksumAt + kLastOffsetDeltaAt, rows - 1);
  StoreAt(batch, kChecksumAt + kRowsAt, rows);
}

void StampLogBatch(std::string& batch, WriterStamp stamp) {
  StoreAt(batch, kChecksumAt + kWriterIdAt, stamp.writer_id);
  StoreAt(batch, kChecksumAt + kSequenceAt, stamp.sequence);
  StoreAt(batch, kChecksumAt, Crc32c(FromChecksum(batch).substr(kSchemaIdAt)));
}

std::uint32_t Crc32c(std::string_view bytes) { return crc32c::Crc32c(bytes.data(), bytes.size()); }

}  // namespace weir::fluss
