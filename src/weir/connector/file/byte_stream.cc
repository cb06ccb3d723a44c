#include "weir/connector/file/byte_stream.h"

#include <arrow/buffer.h>
#include <arrow/io/file.h>
#include <arrow/result.h>
#include <arrow/util/compression.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <tuple>
#include <utility>

#include "weir/base/arrow_status.h"
#include "weir/base/text.h"
#include "weir/base/units.h"

namespace weir::file {
namespace {

constexpr std::size_t kCompressedStep = 64 * kKiB;
constexpr std::size_t kPeekStep = 16 * kKiB;
constexpr int kPipeBytes = 1 * kMiB;
constexpr std::int64_t kObjectPartBytes = 4 * kMiB;

struct Signature {
  std::string_view bytes;
  arrow::Compression::type codec;
};

constexpr std::size_t kLongestSignature = 4;
constexpr std::array kSignatures = {
    Signature{.bytes = "\x1f\x8b", .codec = arrow::Compression::GZIP},
    Signature{.bytes = "\x28\xb5\x2f\xfd", .codec = arrow::Compression::ZSTD},
    // The skippable frame with which pzstd begins.
    Signature{.bytes = "\x50\x2a\x4d\x18", .codec = arrow::Compression::ZSTD},
};

std::string_view AsText(std::span<const char> bytes) { return {bytes.data(), bytes.size()}; }

bool MayBecomeSignature(std::string_view head) {
  return std::ranges::any_of(kSignatures, [&](const Signature& signature) {
    return head.size() < signature.bytes.size() && signature.bytes.starts_with(head);
  });
}

bool IsNamedAsPacked(const Input& input) {
  constexpr auto kEndings = std::to_array<std::string_view>({".gz", ".gzip", ".zst", ".zstd"});
  const std::string name = Lowercase(input.name);
  return std::ranges::any_of(kEndings, [&](std::string_view end) { return name.ends_with(end); });
}

Result<bool> AwaitBytes(const LocalFile& pipe, Deadline deadline) {
  const auto wait = std::chrono::ceil<std::chrono::milliseconds>(deadline - Deadline::clock::now());
  if (wait.count() <= 0) return false;
  pollfd request{.fd = pipe.descriptor(), .events = POLLIN};
  const int ready = poll(&request, 1, static_cast<int>(wait.count()));
  if (ready < 0 && errno != EINTR) return FileError("read", pipe.path(), errno);
  return ready > 0;
}

}  // namespace

std::unexpected<Error> ChangedDuringRun(const std::string& name, std::string_view how) {
  return Fail(ErrorKind::kInvalid, "input-changed", fmt::format("{} {} during the run", name, how),
              "run again: weir then works out where each file goes on");
}

bool IsPacked(std::string_view head) {
  return std::ranges::any_of(
      kSignatures, [&](const Signature& signature) { return head.starts_with(signature.bytes); });
}

ByteStream::ByteStream(std::string name, Origin origin, std::optional<std::int64_t> size)
    : name_(std::move(name)), origin_(std::move(origin)), unread_(size), raw_(kLongestSignature) {}

Result<ByteStream> ByteStream::Open(const Input& input, Unpacking unpacking) {
  Result<ByteStream> stream = input.store ? OpenObject(input) : OpenLocal(input);
  if (!stream && stream.error().code == kFileMissing) {
    return ChangedDuringRun(input.name, "went away");
  }
  const bool named = input.kind != InputKind::kFile || IsNamedAsPacked(input);
  if (stream) {
    stream->recognised_ =
        unpacking == Unpacking::kNever || (unpacking == Unpacking::kByName && !named);
  }
  return stream;
}

Result<ByteStream> ByteStream::OpenText(const Input& input, Utf16 utf16) {
  Result<ByteStream> stream = Open(input, Unpacking::kByContent);
  if (stream) stream->transcoder_ = Transcoder(utf16);
  return stream;
}

Result<ByteStream> ByteStream::OpenObject(const Input& input) {
  WEIR_ASSIGN(auto file, input.store->Open(input.path));
  WEIR_ASSIGN(const std::int64_t size, FromArrow(file->GetSize(), "read " + input.name));
  return ByteStream(input.name, Object{.file = std::move(file), .size = size}, size);
}

Result<ByteStream> ByteStream::OpenLocal(const Input& input) {
  // Without O_NONBLOCK, opening a named pipe would wait for its writer.
  auto file = input.kind == InputKind::kStandardInput
                  ? LocalFile::StandardInput()
                  : LocalFile::Open(input.path, O_RDONLY | O_NONBLOCK);
  if (!file) return std::unexpected(std::move(file).error());
  if (input.kind != InputKind::kFile) {
    // A larger pipe means fewer turns with its writer. Any size works.
    std::ignore = fcntl(file->descriptor(), F_SETPIPE_SZ, kPipeBytes);
    return ByteStream(input.name, *std::move(file), std::nullopt);
  }
  struct stat status{};
  if (fstat(file->descriptor(), &status) < 0) return FileError("open", input.path, errno);
  // After a rotation, the path may hold bytes that this run has read under another.
  if (status.st_ino != input.inode) return ChangedDuringRun(input.name, "was replaced");
  std::ignore = posix_fadvise(file->descriptor(), 0, 0, POSIX_FADV_SEQUENTIAL);
  return ByteStream(input.name, *std::move(file), status.st_size);
}

Result<std::shared_ptr<arrow::io::RandomAccessFile>> ByteStream::ForRandomAccess() const {
  if (const auto* object = std::get_if<Object>(&origin_)) return object->file;
  const auto& file = std::get<LocalFile>(origin_);
  const int copy = fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0);
  if (copy < 0) return FileError("open", file.path(), errno);
  return FromArrow(arrow::io::ReadableFile::Open(copy), "open " + name_);
}

std::optional<std::int64_t> ByteStream::unread() const {
  if (!unread_ || decompressor_ || transcoder_.is_utf16()) return unread_;
  return *unread_ + std::ssize(peeked());
}

ByteStream::Count ByteStream::Read(std::span<char> buffer, Deadline deadline) {
  if (peeked().empty()) {
    if (transcoder_.is_idle()) return ReadUnpacked(buffer, deadline);
    WEIR_ASSIGN(const auto count, PeekFurther(deadline));
    if (!count) return std::nullopt;
  }
  const std::size_t count = peeked().copy(buffer.data(), buffer.size());
  given_ += count;
  return count;
}

ByteStream::Count ByteStream::PeekFurther(Deadline deadline) {
  ahead_.erase(0, std::exchange(given_, 0));
  const std::size_t before = ahead_.size();
  std::array<char, kPeekStep> step{};
  for (bool last = false; !last && ahead_.size() == before;) {
    WEIR_ASSIGN(const auto count, ReadUnpacked(step, deadline));
    if (!count) return std::nullopt;
    last = *count == 0;
    transcoder_.Append({step.data(), *count}, ahead_);
  }
  return ahead_.size() - before;
}

ByteStream::Count ByteStream::ReadUnpacked(std::span<char> buffer, Deadline deadline) {
  if (!recognised_) {
    WEIR_ASSIGN(recognised_, Recognise(deadline));
    if (!recognised_) return std::nullopt;
  }
  if (decompressor_) return Decompress(buffer, deadline);
  if (held_.empty()) return ReadRaw(buffer, deadline);
  const std::size_t count = AsText(held_).copy(buffer.data(), buffer.size());
  held_ = held_.subspan(count);
  return count;
}

ByteStream::Count ByteStream::ReadRaw(std::span<char> buffer, Deadline deadline) {
  if (!unread_) {
    const auto& pipe = std::get<LocalFile>(origin_);
    WEIR_ASSIGN(const bool ready, AwaitBytes(pipe, deadline));
    if (!ready) return std::nullopt;
    return pipe.Read(buffer);
  }
  if (*unread_ == 0) return 0;
  buffer = buffer.first(std::min(buffer.size(), static_cast<std::size_t>(*unread_)));
  auto* const object = std::get_if<Object>(&origin_);
  WEIR_ASSIGN(const std::size_t count, object != nullptr
                                           ? ReadObject(*object, buffer)
                                           : std::get<LocalFile>(origin_).Read(buffer));
  if (count == 0) return ChangedDuringRun(name_, "was shortened");
  *unread_ -= static_cast<std::int64_t>(count);
  return count;
}

Result<std::size_t> ByteStream::ReadObject(Object& object, std::span<char> buffer) const {
  if (object.rest.empty()) {
    const std::int64_t unread = unread_.value_or(0);
    const auto part = object.file->ReadAt(object.size - unread, std::min(unread, kObjectPartBytes));
    WEIR_ASSIGN(object.part, FromArrow(part, "read " + name_));
    object.rest = std::string_view(*object.part);
  }
  const std::size_t count = object.rest.copy(buffer.data(), buffer.size());
  object.rest.remove_prefix(count);
  return count;
}

Result<bool> ByteStream::Recognise(Deadline deadline) {
  while (MayBecomeSignature(AsText(held_))) {
    WEIR_ASSIGN(const auto count, ReadRaw(std::span(raw_).subspan(held_.size()), deadline));
    if (!count) return false;
    if (*count == 0) break;
    held_ = std::span(raw_).first(held_.size() + *count);
  }
  for (const Signature& signature : kSignatures) {
    if (!AsText(held_).starts_with(signature.bytes)) continue;
    const std::string action = "decompress " + name_;
    WEIR_ASSIGN(const auto codec, FromArrow(arrow::util::Codec::Create(signature.codec), action));
    WEIR_ASSIGN(decompressor_, FromArrow(codec->MakeDecompressor(), action));
  }
  return true;
}

ByteStream::Count ByteStream::Decompress(std::span<char> buffer, Deadline deadline) {
  while (true) {
    if (inside_member_ || !held_.empty()) {
      WEIR_ASSIGN(const std::size_t count, DecompressHeld(buffer));
      if (count > 0) return count;
      if (!held_.empty()) continue;
    }
    raw_.resize(kCompressedStep);
    WEIR_ASSIGN(const auto count, ReadRaw(raw_, deadline));
    if (count == 0 && inside_member_) return Damaged("it ends too early");
    if (count.value_or(0) == 0) return count;
    held_ = std::span(raw_).first(*count);
  }
}

Result<std::size_t> ByteStream::DecompressHeld(std::span<char> buffer) {
  if (!inside_member_) WEIR_TRY(FromArrow(decompressor_->Reset(), "decompress " + name_));
  const auto step = decompressor_->Decompress(
      std::ssize(held_), reinterpret_cast<const std::uint8_t*>(held_.data()), std::ssize(buffer),
      reinterpret_cast<std::uint8_t*>(buffer.data()));
  if (!step.ok()) return Damaged(Printable(step.status().message()));
  held_ = held_.subspan(static_cast<std::size_t>(step->bytes_read));
  inside_member_ = !decompressor_->IsFinished();
  return static_cast<std::size_t>(step->bytes_written);
}

std::unexpected<Error> ByteStream::Damaged(std::string_view how) const {
  return Fail(ErrorKind::kInvalid, "input-damaged",
              fmt::format("cannot decompress {}: {}", name_, how),
              "let its writer finish, or put a sound copy in its place, and run again");
}

}  // namespace weir::file
