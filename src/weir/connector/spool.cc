#include "weir/connector/spool.h"

#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstring>

namespace weir {
namespace {

using Take = std::function<Status(std::string_view)>;

/// Returns how many bytes the whole entries took up.
Result<std::size_t> TakeWholeEntries(std::string_view bytes, const Take& take) {
  std::size_t used = 0;
  std::size_t length = 0;
  while (bytes.size() - used >= sizeof length) {
    std::memcpy(&length, &bytes[used], sizeof length);
    if (bytes.size() - used - sizeof length < length) break;
    WEIR_TRY(take(bytes.substr(used + sizeof length, length)));
    used += sizeof length + length;
  }
  return used;
}

}  // namespace

Status Spool::Append(std::string_view entry) {
  const std::size_t length = entry.size();
  tail_.resize(tail_.size() + sizeof length);
  std::memcpy(&tail_[tail_.size() - sizeof length], &length, sizeof length);
  tail_ += entry;
  // A string that grows takes up to twice its size.
  return std::ssize(tail_) > memory_bytes_ / 2 ? Overflow() : Status();
}

Status Spool::Overflow() {
  if (!file_) {
    WEIR_ASSIGN(file_, LocalFile::Nameless("spool"));
  }
  WEIR_TRY(file_->Write(tail_));
  file_bytes_ += std::ssize(tail_);
  tail_.clear();
  return {};
}

Status Spool::ForEach(const Take& take) const {
  if (file_) {
    if (lseek(file_->descriptor(), 0, SEEK_SET) < 0) return FileError("read", file_->path(), errno);
    std::string pending;
    WEIR_TRY(file_->ReadBlocks([&](std::string_view block) -> Status {
      pending += block;
      WEIR_ASSIGN(const std::size_t used, TakeWholeEntries(pending, take));
      pending.erase(0, used);
      return {};
    }));
  }
  WEIR_TRY(TakeWholeEntries(tail_, take));
  return {};
}

}  // namespace weir
