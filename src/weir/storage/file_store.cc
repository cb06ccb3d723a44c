#include "weir/storage/file_store.h"

#include <arrow/io/file.h>
#include <arrow/result.h>
#include <arrow/util/io_util.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <mutex>
#include <system_error>
#include <utility>

#include "weir/base/arrow_status.h"
#include "weir/base/text.h"
#include "weir/storage/local.h"
#include "weir/storage/s3_store.h"

namespace weir {
namespace {

Status CopyFile(const std::string& from, const std::string& to) {
  WEIR_ASSIGN(const LocalFile source, LocalFile::Open(from, O_RDONLY));
  const ScratchFile scratch = ScratchFile::Beside(to);
  WEIR_ASSIGN(const LocalFile copy, LocalFile::Open(scratch.path(), O_WRONLY | O_CREAT | O_EXCL));
  WEIR_TRY(source.ReadBlocks([&](std::string_view block) { return copy.Write(block); }));
  return RenameFile(scratch.path(), to);
}

/// Passes over what vanishes meanwhile.
Status ListLocal(const std::string& folder, const std::string& prefix, ListDepth depth,
                 std::vector<ListedFile>& files) {
  WEIR_ASSIGN(const std::vector<std::string> names, ListFolder(folder));
  for (const std::string& name : names) {
    std::error_code error;
    const std::filesystem::directory_entry entry(std::filesystem::path(folder) / name, error);
    if (entry.is_regular_file(error)) {
      struct stat status{};
      if (stat(entry.path().c_str(), &status) < 0) error.assign(errno, std::generic_category());
      const std::int64_t millis =
          (status.st_mtim.tv_sec * 1000) + (status.st_mtim.tv_nsec / 1'000'000);
      if (!error) {
        files.push_back({.name = prefix + name, .size = status.st_size, .modified_millis = millis});
      }
    } else if (depth == ListDepth::kRecursive && !entry.is_symlink(error) &&
               entry.is_directory(error)) {
      WEIR_TRY(ListLocal(entry.path(), prefix + name + "/", depth, files));
    }
    if (error && error.value() != ENOENT) {
      return FileError("look at", entry.path().string(), error.value());
    }
  }
  return {};
}

/// Serves local files itself, and passes the others to an S3 store that it makes when first needed.
class AnyStore final : public FileStore {
 public:
  AnyStore(std::map<std::string, std::string> properties, std::shared_ptr<RenewableKeys> keys)
      : properties_(std::move(properties)), keys_(std::move(keys)) {}

  Result<std::string> Read(const std::string& uri) override {
    if (const auto path = LocalPath(uri)) return ReadFile(*path);
    return Remote(uri).and_then([&](FileStore* store) { return store->Read(uri); });
  }

  Result<std::shared_ptr<arrow::io::RandomAccessFile>> Open(const std::string& uri) override {
    if (const auto path = LocalPath(uri)) {
      auto file = arrow::io::ReadableFile::Open(*path);
      const int error_number = arrow::internal::ErrnoFromStatus(file.status());
      if (error_number != 0) return FileError("open", *path, error_number);
      return FromArrow(std::move(file), "open " + Printable(*path));
    }
    return Remote(uri).and_then([&](FileStore* store) { return store->Open(uri); });
  }

  Result<std::vector<ListedFile>> List(const std::string& folder, ListDepth depth) override {
    std::vector<ListedFile> files;
    if (const auto path = LocalPath(folder)) {
      WEIR_TRY(ListLocal(*path, "", depth, files));
    } else {
      WEIR_ASSIGN(FileStore* const store, Remote(folder));
      WEIR_ASSIGN(files, store->List(folder, depth));
    }
    std::ranges::sort(files, {}, &ListedFile::name);
    return files;
  }

  Status Write(const std::string& uri, std::string_view bytes) override {
    if (const auto path = LocalPath(uri)) {
      WEIR_TRY(CreateFolders(FolderOf(*path)));
      return WriteFile(*path, bytes);
    }
    return Remote(uri).and_then([&](FileStore* store) { return store->Write(uri, bytes); });
  }

  Status Upload(const std::string& local_path, const std::string& uri) override {
    if (const auto path = LocalPath(uri)) {
      WEIR_TRY(CreateFolders(FolderOf(*path)));
      return CopyFile(local_path, *path);
    }
    return Remote(uri).and_then([&](FileStore* store) { return store->Upload(local_path, uri); });
  }

  Result<bool> CreateIfAbsent(const std::string& uri, std::string_view bytes) override {
    if (const auto path = LocalPath(uri)) {
      WEIR_TRY(CreateFolders(FolderOf(*path)));
      return CreateFileIfAbsent(*path, bytes);
    }
    return Remote(uri).and_then(
        [&](FileStore* store) { return store->CreateIfAbsent(uri, bytes); });
  }

  Status Move(const std::string& from, const std::string& to) override {
    if (const auto path = LocalPath(from)) return RenameFile(*path, LocalPath(to).value_or(to));
    return Remote(from).and_then([&](FileStore* store) { return store->Move(from, to); });
  }

  Status Remove(const std::string& uri) override {
    if (const auto path = LocalPath(uri)) return RemoveFile(*path);
    return Remote(uri).and_then([&](FileStore* store) { return store->Remove(uri); });
  }

 private:
  Result<FileStore*> Remote(const std::string& uri) {
    WEIR_TRY(CheckUri(uri));
    const std::scoped_lock lock(mutex_);
    if (!s3_) {
      WEIR_ASSIGN(s3_, MakeS3Store(properties_, keys_));
    }
    return s3_.get();
  }

  std::map<std::string, std::string> properties_;
  std::shared_ptr<RenewableKeys> keys_;
  std::mutex mutex_;
  std::unique_ptr<FileStore> s3_;
};

}  // namespace

std::unique_ptr<FileStore> MakeFileStore(std::map<std::string, std::string> properties,
                                         std::shared_ptr<RenewableKeys> keys) {
  return std::make_unique<AnyStore>(std::move(properties), std::move(keys));
}

Status CheckScheme(std::string_view uri) {
  const std::string scheme = SchemeOf(uri);
  if (scheme.empty() || scheme == "file" || scheme == "s3" || scheme == "s3a") return {};
  return Fail(
      ErrorKind::kInvalid, "not-supported",
      fmt::format("the scheme '{}' of {} is not supported", Printable(scheme), Printable(uri)),
      "use a local path, file://, s3:// or s3a://");
}

Status CheckUri(std::string_view uri) {
  WEIR_TRY(CheckScheme(uri));
  const auto refuse = [&](std::string_view fault) {
    return Fail(ErrorKind::kInvalid, "bad-setting",
                fmt::format("the path '{}' has {}", Printable(uri), fault),
                "write it without that");
  };
  if (uri.contains('\0')) return refuse("a NUL");
  if (!LocalPath(uri) && std::ranges::any_of(Split(uri, '/'), IsDots)) {
    return refuse("a part that is . or .., on whose meaning object stores differ");
  }
  return {};
}

void ShutDownStorage() { ShutDownS3(); }

}  // namespace weir
