#include "weir/fluss/inflater.h"

#include <fmt/format.h>
#include <lz4frame.h>
#include <zstd.h>

#include <algorithm>
#include <new>

#include "weir/base/limits.h"
#include "weir/base/units.h"
#include "weir/fluss/batch_bytes.h"

namespace weir::fluss {
namespace {

/// Each buffer of a compressed message starts with its plain size, or with this.
constexpr std::int64_t kLeftPlain = -1;
/// No frame of either codec is denser.
constexpr std::int64_t kBestRatio = 32768;

LZ4F_dctx* NewLz4Context() {
  LZ4F_dctx* context = nullptr;
  LZ4F_createDecompressionContext(&context, LZ4F_VERSION);
  return context;
}

std::unexpected<Error> Undecodable(std::string_view why) {
  return Unreadable(fmt::format("a buffer cannot be decompressed: {}", why));
}

}  // namespace

Inflater::Inflater()
    : zstd_(ZSTD_createDCtx(), ZSTD_freeDCtx),
      lz4_(NewLz4Context(), LZ4F_freeDecompressionContext) {
  if (!zstd_ || !lz4_) throw std::bad_alloc();
}

void Inflater::Begin(ArrowMessage::Codec codec) {
  constexpr std::size_t kLargestKept = 32 * kMiB;
  // Blocks double, so the last soon holds a whole message.
  if (blocks_.size() > 1) blocks_.erase(blocks_.begin(), blocks_.end() - 1);
  if (!blocks_.empty() && blocks_.back().size > kLargestKept) blocks_.clear();
  codec_ = codec;
  used_ = 0;
  charged_ = 0;
}

Status Inflater::Charge(std::int64_t bytes) {
  if (bytes < 0) return Unreadable(fmt::format("it claims a length of {}", bytes));
  if (bytes > kMaxExpandedBatchBytes - charged_) {
    return Unreadable(
        fmt::format("it claims more than the limit of {}", FormatSize(kMaxExpandedBatchBytes)));
  }
  charged_ += bytes;
  return {};
}

Result<std::string_view> Inflater::Inflate(std::string_view stored) {
  std::int64_t size = kLeftPlain;
  if (codec_ != ArrowMessage::Codec::kNone && !stored.empty()) {
    if (stored.size() < sizeof(size)) return Undecodable("it is cut short");
    size = LoadAt<std::int64_t>(stored, 0);
    stored.remove_prefix(sizeof(size));
  }
  if (size == kLeftPlain) return Charge(std::ssize(stored)).transform([&] { return stored; });
  if (size == 0) return std::string_view();
  WEIR_TRY(Charge(size));
  if (size > std::ssize(stored) * kBestRatio) return Undecodable("it is cut short");
  char* const output = Allocate(size);
  WEIR_TRY(Decompress(stored, output, size));
  return std::string_view(output, size);
}

char* Inflater::Allocate(std::size_t size) {
  if (blocks_.empty() || size > blocks_.back().size - used_) {
    const std::size_t doubled = blocks_.empty() ? 0 : 2 * blocks_.back().size;
    const std::size_t room = std::max(size, std::clamp<std::size_t>(doubled, kMiB, 32 * kMiB));
    // Its pages are claimed only as real data fills them.
    blocks_.push_back({.bytes = std::make_unique_for_overwrite<char[]>(room), .size = room});
    used_ = 0;
  }
  used_ += size;
  return blocks_.back().bytes.get() + (used_ - size);
}

Status Inflater::Decompress(std::string_view frame, char* output, std::size_t size) {
  std::size_t written = size;
  if (codec_ == ArrowMessage::Codec::kZstd) {
    written = ZSTD_decompressDCtx(zstd_.get(), output, size, frame.data(), frame.size());
    if (ZSTD_isError(written) != 0) return Undecodable(ZSTD_getErrorName(written));
  } else {
    LZ4F_resetDecompressionContext(lz4_.get());
    std::size_t read = frame.size();
    const std::size_t awaited =
        LZ4F_decompress(lz4_.get(), output, &written, frame.data(), &read, nullptr);
    if (LZ4F_isError(awaited) != 0) return Undecodable(LZ4F_getErrorName(awaited));
    if (awaited != 0) return Undecodable("its frame does not end where it should");
  }
  if (written == size) return {};
  return Undecodable(fmt::format("it has {} bytes, and claims {}", written, size));
}

}  // namespace weir::fluss
