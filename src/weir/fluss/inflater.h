#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "weir/base/result.h"
#include "weir/fluss/arrow_message.h"

struct LZ4F_dctx_s;
struct ZSTD_DCtx_s;

namespace weir::fluss {

/// Decompresses the buffers of one message after another, into memory that it uses again.
class Inflater {
 public:
  Inflater();

  /// Ends the life of all that Inflate() has returned.
  void Begin(ArrowMessage::Codec codec);
  /// An error's message is a bare reason.
  [[nodiscard]] Result<std::string_view> Inflate(std::string_view stored);
  /// Counts bytes against the message's limit.
  [[nodiscard]] Status Charge(std::int64_t bytes);
  [[nodiscard]] std::int64_t charged() const { return charged_; }

 private:
  struct Block {
    std::unique_ptr<char[]> bytes;
    std::size_t size = 0;
  };

  char* Allocate(std::size_t size);
  [[nodiscard]] Status Decompress(std::string_view frame, char* output, std::size_t size);

  std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> zstd_;
  std::unique_ptr<LZ4F_dctx_s, std::size_t (*)(LZ4F_dctx_s*)> lz4_;
  ArrowMessage::Codec codec_ = ArrowMessage::Codec::kNone;
  /// Only the last has room, after its first `used_` bytes.
  std::vector<Block> blocks_;
  std::size_t used_ = 0;
  std::int64_t charged_ = 0;
};

}  // namespace weir::fluss
