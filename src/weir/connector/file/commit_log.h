#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/connector/file/place.h"
#include "weir/connector/file/stored_schema.h"
#include "weir/model/position_record.h"

namespace weir::file {

/// `_weir/<sequence>.json`: a stored format, described in docs/file-sink.md.
struct LogEntry {
  struct File {
    /// From the log's folder.
    std::string staged;
    /// In the sink's folder.
    std::string name;
  };

  /// From 1; 0 stands for a log with no entry.
  std::int64_t sequence = 0;
  /// Those that this commit adds.
  std::vector<File> files;
  /// Of every pipeline that writes here, by its id.
  std::map<std::string, PositionRecord> records;
  /// Of the newest files, unless they are Parquet, which describes itself.
  std::optional<Contents> contents;
};

/// The commits of a folder sink. Only the newest entry matters, because an entry's files are
/// published before the next is created.
///
/// Without a lock, a writer that falls behind can create a number that has been pruned. Such an
/// entry is never the newest, and so commits nothing: only ReadHead() tells what has landed.
class CommitLog {
 public:
  /// The place must outlive the log, whose calls need its Lock().
  explicit CommitLog(Place& place) : place_(&place) {}

  [[nodiscard]] std::string StagedPath(const LogEntry::File& file) const;

  [[nodiscard]] Result<LogEntry> ReadHead() const;
  /// Creates the entry, and returns false if its number is taken.
  [[nodiscard]] Result<bool> Append(const LogEntry& entry) const;

  /// All that is in the log's folder: after ReadHead(), the `in_log` of the calls below.
  [[nodiscard]] Result<std::vector<ListedFile>> List() const;
  /// Those of the head's files that are not yet published.
  [[nodiscard]] static std::vector<LogEntry::File> StillStaged(const LogEntry& head,
                                                               std::span<const ListedFile> in_log);
  /// Moves them to their names.
  [[nodiscard]] Status PublishFiles(const LogEntry& head, std::span<const ListedFile> in_log) const;
  /// Removes all but the newest few entries, and those that a crash left half written.
  [[nodiscard]] Status Prune(const LogEntry& head, std::span<const ListedFile> in_log) const;

  /// The number of the head.
  [[nodiscard]] Result<std::int64_t> Newest() const;
  /// Nothing if that entry has been pruned.
  [[nodiscard]] Result<std::optional<std::int64_t>> WrittenMillis(std::int64_t sequence) const;

 private:
  [[nodiscard]] std::string EntryPath(std::int64_t sequence) const;

  Place* place_;
};

}  // namespace weir::file
