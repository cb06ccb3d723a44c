#include "weir/fluss/kv_batch.h"

#include <cstddef>
#include <utility>

#include "weir/fluss/batch_bytes.h"
#include "weir/format/binary_numbers.h"

namespace weir::fluss {
namespace {

/// The batch, and each of its records, begins with the length of what follows.
constexpr std::size_t kLengthBytes = 4;
constexpr std::size_t kChecksumAt = 5;
/// The checksum covers the bytes from here on.
constexpr std::size_t kSchemaIdAt = 9;
constexpr std::size_t kWriterIdAt = 12;
constexpr std::size_t kSequenceAt = 20;
constexpr std::size_t kRecordsAt = 24;
constexpr std::size_t kHeaderBytes = 28;

constexpr std::size_t kLongestVarint = 5;

}  // namespace

void KvBatchBuilder::Add(std::string_view key, std::string_view row) {
  if (batch_.empty()) batch_.resize(kHeaderBytes);
  const std::size_t start = batch_.size();
  batch_.resize(start + kLengthBytes);
  AppendVarint(key.size(), batch_);
  batch_ += key;
  batch_ += row;
  StoreAt(batch_, start, static_cast<std::int32_t>(batch_.size() - start - kLengthBytes));
  ++records_;
}

std::int64_t KvBatchBuilder::BytesWith(std::string_view key, std::string_view row) const {
  const std::size_t before = batch_.empty() ? kHeaderBytes : batch_.size();
  return static_cast<std::int64_t>(before + kLengthBytes + kLongestVarint + key.size() +
                                   row.size());
}

std::string KvBatchBuilder::Finish(std::int32_t schema_id) {
  StoreAt(batch_, 0, static_cast<std::int32_t>(batch_.size() - kLengthBytes));
  StoreAt(batch_, kSchemaIdAt, static_cast<std::int16_t>(schema_id));
  StoreAt(batch_, kRecordsAt, std::exchange(records_, 0));
  return std::exchange(batch_, {});
}

void StampKvBatch(std::string& batch, WriterStamp stamp) {
  StoreAt(batch, kWriterIdAt, stamp.writer_id);
  StoreAt(batch, kSequenceAt, stamp.sequence);
  StoreAt(batch, kChecksumAt, Crc32c(std::string_view(batch).substr(kSchemaIdAt)));
}

}  // namespace weir::fluss
