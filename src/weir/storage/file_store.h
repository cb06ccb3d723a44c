#pragma once

#include <arrow/io/type_fwd.h>

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "weir/base/result.h"
#include "weir/base/uri.h"

namespace weir {

struct ListedFile {
  /// Its path from the folder that was listed.
  std::string name;
  std::int64_t size = 0;
  std::int64_t modified_millis = 0;
};

enum class ListDepth : std::uint8_t { kRecursive, kOneLevel };

/// Files by URI: a local path, `file:`, `s3://` or `s3a://`. As in Iceberg, a URI is taken as it is
/// written, with no percent-decoding. Any thread may use a store.
///
/// An outage fails with kUnavailable within ten seconds, and all else with kExternal; a file that
/// is not there has the code kFileMissing.
class FileStore {
 public:
  virtual ~FileStore() = default;

  [[nodiscard]] virtual Result<std::string> Read(const std::string& uri) = 0;
  /// FromArrow() makes kUnavailable of an outage that a later read of the file meets.
  [[nodiscard]] virtual Result<std::shared_ptr<arrow::io::RandomAccessFile>> Open(
      const std::string& uri) = 0;
  /// The files in a folder, sorted by name; none if it is not there. Links to folders are not
  /// followed.
  [[nodiscard]] virtual Result<std::vector<ListedFile>> List(const std::string& folder,
                                                             ListDepth depth) = 0;

  /// These two replace what is there, create missing folders, and are durable once they succeed.
  [[nodiscard]] virtual Status Write(const std::string& uri, std::string_view bytes) = 0;
  /// Copies a local file, in bounded memory.
  [[nodiscard]] virtual Status Upload(const std::string& local_path, const std::string& uri) = 0;

  /// The file appears whole or not at all. Returns false if the name is taken, which on S3 may be
  /// by this very call, if a reply was lost.
  [[nodiscard]] virtual Result<bool> CreateIfAbsent(const std::string& uri,
                                                    std::string_view bytes) = 0;
  /// Within one folder tree or bucket, over what is there. On S3 it copies at most 5 GB and then
  /// removes, so a failure can leave both.
  [[nodiscard]] virtual Status Move(const std::string& from, const std::string& to) = 0;

  /// Succeeds also if the file is not there.
  [[nodiscard]] virtual Status Remove(const std::string& uri) = 0;
};

class RenewableKeys;

/// A store for every scheme, which contacts nothing until it is used. It takes its S3 settings
/// from Iceberg's catalog properties, such as `s3.endpoint`, and passes over the others. `keys`,
/// if given, take the place of theirs.
std::unique_ptr<FileStore> MakeFileStore(std::map<std::string, std::string> properties = {},
                                         std::shared_ptr<RenewableKeys> keys = nullptr);

/// Fails, naming the scheme, unless a store can reach the URI.
Status CheckScheme(std::string_view uri);
/// The same, and also where the URI would reach another place than it spells: by a NUL, or on S3 by
/// `.` or `..`, which some stores resolve and others do not.
Status CheckUri(std::string_view uri);

/// Ends the S3 client's threads, if it was ever used. Call it once at exit, when no store is left.
void ShutDownStorage();

}  // namespace weir
