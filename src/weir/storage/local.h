#pragma once

#include <cstddef>
#include <expected>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weir/base/result.h"

namespace weir {

/// The code of the error for a file or object that is not there.
inline constexpr std::string_view kFileMissing = "file-missing";

/// The most bytes in one name on a local file system.
inline constexpr std::size_t kLongestFileName = 255;

/// Whether a part of a path is `.` or `..`.
inline bool IsDots(std::string_view part) { return part == "." || part == ".."; }

/// "cannot <action> <path>: <what errno says>", of kind kExternal.
[[nodiscard]] std::unexpected<Error> FileError(std::string_view action, std::string_view path,
                                               int error_number);

/// An open file, which closes with this object. Its errors name its path.
class LocalFile {
 public:
  /// With the flags of open(2).
  static Result<LocalFile> Open(std::string path, int flags);
  static Result<LocalFile> StandardInput();
  /// For appending and reading, in the temporary folder. It has no name, and so never outlives the
  /// process. `purpose` is in the path that its errors give.
  static Result<LocalFile> Nameless(std::string_view purpose);

  LocalFile(LocalFile&& other) noexcept;
  LocalFile& operator=(LocalFile&& other) noexcept;
  ~LocalFile();

  /// Returns the count of bytes read, which is 0 only at the end.
  [[nodiscard]] Result<std::size_t> Read(std::span<char> buffer) const;
  /// Passes the rest of the file to `take`, in blocks, until that fails.
  [[nodiscard]] Status ReadBlocks(const std::function<Status(std::string_view)>& take) const;
  [[nodiscard]] Status Write(std::string_view bytes) const;
  [[nodiscard]] Status Sync() const;
  /// Takes an exclusive flock(2) until the file closes. Returns false if another holds it.
  [[nodiscard]] Result<bool> TryLock() const;

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  LocalFile(std::string path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}

  std::string path_;
  int descriptor_;
};

/// An exclusive lock between processes. It ends with this object or its process, however that ends.
class FileLock {
 public:
  /// `path` is a file or folder that exists. Fails with kUnavailable after waiting some seconds.
  static Result<FileLock> Acquire(const std::string& path);

 private:
  explicit FileLock(LocalFile file) : file_(std::move(file)) {}

  LocalFile file_;
};

/// Removes the file at a path, if there is one, unless it is told to keep it.
class ScratchFile {
 public:
  explicit ScratchFile(std::string path) : path_(std::move(path)) {}
  /// A new hidden name in the folder of `path`, so that a file can be renamed from one to the
  /// other.
  static ScratchFile Beside(const std::string& path);
  /// Whether Beside() makes such names, which a crash can leave behind.
  static bool IsBesideName(std::string_view name);

  ScratchFile(ScratchFile&& other) noexcept;
  ScratchFile& operator=(ScratchFile&& other) noexcept;
  ~ScratchFile();

  void Keep() { kept_ = true; }
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
  bool kept_ = false;
};

/// The folder that holds `path`; "." for a bare name.
std::string FolderOf(const std::string& path);
/// TMPDIR, or the system's.
Result<std::string> TemporaryFolder();
Result<bool> PathExists(const std::string& path);
/// The sorted names in a folder; none if it is not there.
Result<std::vector<std::string>> ListFolder(const std::string& folder);

Result<std::string> ReadFile(const std::string& path);
/// Succeeds also if the file is not there.
Status RemoveFile(const std::string& path);

/// Flushes a file's bytes, or a folder's names, to the disk.
Status SyncPath(const std::string& path);

// What the following have done when they succeed survives a power cut. Only CreateFolders creates
// folders. A failure of the last step, the folder's sync, leaves the new file in place.

/// Creates a folder, and those above it, where they are missing.
Status CreateFolders(const std::string& folder);
/// A crash may leave a part of the file, so nothing must name it yet.
Status WriteFile(const std::string& path, std::string_view bytes);
/// The file appears whole or not at all. Returns false, changing nothing, if the path is taken.
Result<bool> CreateFileIfAbsent(const std::string& path, std::string_view bytes);
/// Readers see the old file or the new one.
Status ReplaceFile(const std::string& path, std::string_view bytes);
/// Syncs `from`, and gives it the second name `to`. Returns false if that name is taken.
Result<bool> LinkFileIfAbsent(const std::string& from, const std::string& to);
/// Syncs `from`, and renames it over `to`, on the same file system.
Status RenameFile(const std::string& from, const std::string& to);

}  // namespace weir
