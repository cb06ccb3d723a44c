#pragma once

#include <arrow/io/type_fwd.h>
#include <arrow/type_fwd.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "weir/base/result.h"
#include "weir/base/units.h"
#include "weir/connector/file/inputs.h"
#include "weir/connector/file/transcoder.h"
#include "weir/storage/local.h"

namespace arrow::util {
class Decompressor;
}

namespace weir::file {

using Deadline = std::chrono::steady_clock::time_point;
/// Files never wait.
inline constexpr Deadline kNoDeadline = Deadline::max();

/// Small enough to search while it is in the cache, and to leave little over when a block is full.
inline constexpr std::size_t kReadStep = 128 * kKiB;

/// When bytes that begin as gzip or zstd does are decompressed.
enum class Unpacking : std::uint8_t {
  kByContent,
  /// For a format that may itself begin so: only in a pipe, or under a name that says so too.
  kByName,
  kNever,
};

/// The error for a file that is no longer what this run saw. `how` follows its name.
[[nodiscard]] std::unexpected<Error> ChangedDuringRun(const std::string& name,
                                                      std::string_view how);

/// Whether some bytes begin as gzip or zstd does.
bool IsPacked(std::string_view head);

/// The bytes of an input, decompressed; those of a text also in UTF-8.
class ByteStream {
 public:
  /// How many bytes came: 0 at the end, and absent if a pipe gave none by the deadline.
  using Count = Result<std::optional<std::size_t>>;

  /// A file ends at the size that it has now.
  static Result<ByteStream> Open(const Input& input, Unpacking unpacking);
  static Result<ByteStream> OpenText(const Input& input, Utf16 utf16);

  /// After kUnavailable, it may be called again.
  [[nodiscard]] Count Read(std::span<char> buffer, Deadline deadline);

  /// Adds to peeked(), which Read() gives first.
  [[nodiscard]] Count PeekFurther(Deadline deadline);
  [[nodiscard]] std::string_view peeked() const { return std::string_view(ahead_).substr(given_); }

  /// Of a file: the very one that this reads, whatever is at its path by now.
  [[nodiscard]] Result<std::shared_ptr<arrow::io::RandomAccessFile>> ForRandomAccess() const;

  /// As Input::name.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// Of a file: about how many of its bytes on the disk are not yet read.
  [[nodiscard]] std::optional<std::int64_t> unread() const;

 private:
  /// An object in a store, which is fetched in large parts.
  struct Object {
    std::shared_ptr<arrow::io::RandomAccessFile> file;
    std::int64_t size = 0;
    std::shared_ptr<arrow::Buffer> part;
    /// What is not yet read of `part`.
    std::string_view rest;
  };
  using Origin = std::variant<LocalFile, Object>;

  ByteStream(std::string name, Origin origin, std::optional<std::int64_t> size);
  static Result<ByteStream> OpenLocal(const Input& input);
  static Result<ByteStream> OpenObject(const Input& input);

  [[nodiscard]] Result<std::size_t> ReadObject(Object& object, std::span<char> buffer) const;
  [[nodiscard]] Count ReadUnpacked(std::span<char> buffer, Deadline deadline);
  [[nodiscard]] Count ReadRaw(std::span<char> buffer, Deadline deadline);
  /// Returns false if too little came by the deadline to tell.
  [[nodiscard]] Result<bool> Recognise(Deadline deadline);
  [[nodiscard]] Count Decompress(std::span<char> buffer, Deadline deadline);
  [[nodiscard]] Result<std::size_t> DecompressHeld(std::span<char> buffer);
  [[nodiscard]] std::unexpected<Error> Damaged(std::string_view how) const;

  std::string name_;
  Origin origin_;
  std::optional<std::int64_t> unread_;
  bool recognised_ = false;
  /// Raw bytes that are read and not yet used: a part of `raw_`.
  std::span<char> held_;
  std::vector<char> raw_;
  std::shared_ptr<arrow::util::Decompressor> decompressor_;
  /// A gzip member or a zstd frame has begun, and not ended.
  bool inside_member_ = false;
  Transcoder transcoder_;
  /// Bytes that are ready, of which Read() has given the first `given_`.
  std::string ahead_;
  std::size_t given_ = 0;
};

}  // namespace weir::file
