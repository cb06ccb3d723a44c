#include "weir/storage/local.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <filesystem>
#include <system_error>
#include <thread>

#include "weir/base/backoff.h"
#include "weir/base/random.h"
#include "weir/base/text.h"
#include "weir/base/units.h"

namespace weir {
namespace {

using namespace std::chrono_literals;

constexpr auto kLockPatience = 8s;

/// Repeats a system call that a signal interrupted.
template <typename Call>
auto Uninterrupted(const Call& call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

Result<ScratchFile> WriteBeside(const std::string& path, std::string_view bytes) {
  ScratchFile scratch = ScratchFile::Beside(path);
  WEIR_ASSIGN(const LocalFile file, LocalFile::Open(scratch.path(), O_WRONLY | O_CREAT | O_EXCL));
  WEIR_TRY(file.Write(bytes));
  return scratch;
}

}  // namespace

std::unexpected<Error> FileError(std::string_view action, std::string_view path, int error_number) {
  const bool full = error_number == ENOSPC || error_number == EDQUOT || error_number == EFBIG;
  return Fail(ErrorKind::kExternal,
              std::string(error_number == ENOENT ? kFileMissing : "io-failed"),
              fmt::format("cannot {} {}: {}", action, Printable(path),
                          std::generic_category().message(error_number)),
              full ? "make room on the disk, and run again" : "");
}

Result<LocalFile> LocalFile::Open(std::string path, int flags) {
  const int descriptor = Uninterrupted([&] { return open(path.c_str(), flags | O_CLOEXEC, 0666); });
  if (descriptor < 0) return FileError((flags & O_CREAT) != 0 ? "create" : "open", path, errno);
  return LocalFile(std::move(path), descriptor);
}

Result<LocalFile> LocalFile::StandardInput() {
  const int descriptor = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
  if (descriptor < 0) return FileError("open", "standard input", errno);
  return LocalFile("standard input", descriptor);
}

Result<LocalFile> LocalFile::Nameless(std::string_view purpose) {
  WEIR_ASSIGN(const std::string folder, TemporaryFolder());
  const ScratchFile name(fmt::format("{}/weir-{}-{}", folder, purpose, NewUuid()));
  return Open(name.path(), O_RDWR | O_CREAT | O_EXCL | O_APPEND);
}

LocalFile::LocalFile(LocalFile&& other) noexcept
    : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

LocalFile& LocalFile::operator=(LocalFile&& other) noexcept {
  std::swap(path_, other.path_);
  std::swap(descriptor_, other.descriptor_);
  return *this;
}

LocalFile::~LocalFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

Result<std::size_t> LocalFile::Read(std::span<char> buffer) const {
  const ssize_t count =
      Uninterrupted([&] { return read(descriptor_, buffer.data(), buffer.size()); });
  if (count < 0) return FileError("read", path_, errno);
  return static_cast<std::size_t>(count);
}

Status LocalFile::ReadBlocks(const std::function<Status(std::string_view)>& take) const {
  std::vector<char> block(64 * kKiB);
  while (true) {
    WEIR_ASSIGN(const std::size_t count, Read(block));
    if (count == 0) return {};
    WEIR_TRY(take({block.data(), count}));
  }
}

Status LocalFile::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        Uninterrupted([&] { return write(descriptor_, bytes.data(), bytes.size()); });
    if (count < 0) return FileError("write", path_, errno);
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return {};
}

Status LocalFile::Sync() const {
  if (Uninterrupted([&] { return fsync(descriptor_); }) < 0) return FileError("sync", path_, errno);
  return {};
}

Result<bool> LocalFile::TryLock() const {
  if (Uninterrupted([&] { return flock(descriptor_, LOCK_EX | LOCK_NB); }) == 0) return true;
  if (errno == EWOULDBLOCK) return false;
  return FileError("lock", path_, errno);
}

Result<FileLock> FileLock::Acquire(const std::string& path) {
  WEIR_ASSIGN(LocalFile file, LocalFile::Open(path, O_RDONLY));
  const auto deadline = std::chrono::steady_clock::now() + kLockPatience;
  Backoff backoff(1ms, 20ms);
  while (std::chrono::steady_clock::now() < deadline) {
    WEIR_ASSIGN(const bool locked, file.TryLock());
    if (locked) return FileLock(std::move(file));
    std::this_thread::sleep_for(backoff.NextPause());
  }
  return Fail(ErrorKind::kUnavailable, "lock-held",
              fmt::format("another process holds the lock on {}", Printable(path)),
              "let it go on, or stop it");
}

ScratchFile ScratchFile::Beside(const std::string& path) {
  return ScratchFile(fmt::format("{}/.{}.tmp", FolderOf(path), NewUuid()));
}

bool ScratchFile::IsBesideName(std::string_view name) {
  return name.starts_with('.') && name.ends_with(".tmp");
}

ScratchFile::ScratchFile(ScratchFile&& other) noexcept
    : path_(std::move(other.path_)), kept_(std::exchange(other.kept_, true)) {}

ScratchFile& ScratchFile::operator=(ScratchFile&& other) noexcept {
  std::swap(path_, other.path_);
  std::swap(kept_, other.kept_);
  return *this;
}

ScratchFile::~ScratchFile() {
  if (!kept_) unlink(path_.c_str());
}

std::string FolderOf(const std::string& path) {
  const std::filesystem::path parent = std::filesystem::path(path).parent_path();
  return parent.empty() ? "." : parent.string();
}

Result<std::string> TemporaryFolder() {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  if (error) return FileError("use", "the temporary folder (TMPDIR)", error.value());
  return folder.string();
}

Result<bool> PathExists(const std::string& path) {
  if (access(path.c_str(), F_OK) == 0) return true;
  if (errno == ENOENT) return false;
  return FileError("look for", path, errno);
}

Result<std::vector<std::string>> ListFolder(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    names.push_back(entry->path().filename());
  }
  if (error && error.value() != ENOENT) return FileError("list", folder, error.value());
  std::ranges::sort(names);
  return names;
}

Result<std::string> ReadFile(const std::string& path) {
  WEIR_ASSIGN(const LocalFile file, LocalFile::Open(path, O_RDONLY));
  std::string bytes;
  WEIR_TRY(file.ReadBlocks([&](std::string_view block) {
    bytes += block;
    return Status();
  }));
  return bytes;
}

Status RemoveFile(const std::string& path) {
  if (unlink(path.c_str()) < 0 && errno != ENOENT) return FileError("remove", path, errno);
  return {};
}

Status SyncPath(const std::string& path) {
  WEIR_ASSIGN(const LocalFile file, LocalFile::Open(path, O_RDONLY));
  return file.Sync();
}

Status CreateFolders(const std::string& folder) {
  std::error_code ignored;
  if (std::filesystem::is_directory(folder, ignored)) return {};
  const std::string parent = FolderOf(folder);
  if (parent != folder) WEIR_TRY(CreateFolders(parent));
  if (mkdir(folder.c_str(), 0777) < 0) {
    const int error_number = errno;
    // Another process may have just created it.
    if (!std::filesystem::is_directory(folder, ignored)) {
      return FileError("create the folder", folder, error_number);
    }
  }
  return SyncPath(parent);
}

Status WriteFile(const std::string& path, std::string_view bytes) {
  WEIR_ASSIGN(const LocalFile file, LocalFile::Open(path, O_WRONLY | O_CREAT | O_TRUNC));
  ScratchFile unfinished(path);
  WEIR_TRY(file.Write(bytes));
  WEIR_TRY(file.Sync());
  unfinished.Keep();
  return SyncPath(FolderOf(path));
}

Result<bool> CreateFileIfAbsent(const std::string& path, std::string_view bytes) {
  WEIR_ASSIGN(const ScratchFile scratch, WriteBeside(path, bytes));
  return LinkFileIfAbsent(scratch.path(), path);
}

Status ReplaceFile(const std::string& path, std::string_view bytes) {
  WEIR_ASSIGN(const ScratchFile scratch, WriteBeside(path, bytes));
  return RenameFile(scratch.path(), path);
}

Result<bool> LinkFileIfAbsent(const std::string& from, const std::string& to) {
  WEIR_TRY(SyncPath(from));
  if (link(from.c_str(), to.c_str()) < 0) {
    if (errno == EEXIST) return false;
    return FileError("create", to, errno);
  }
  WEIR_TRY(SyncPath(FolderOf(to)));
  return true;
}

Status RenameFile(const std::string& from, const std::string& to) {
  WEIR_TRY(SyncPath(from));
  if (rename(from.c_str(), to.c_str()) < 0) return FileError("write", to, errno);
  return SyncPath(FolderOf(to));
}

}  // namespace weir
