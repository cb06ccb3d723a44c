#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "weir/base/result.h"
#include "weir/iceberg/catalog.h"
#include "weir/iceberg/data_writer.h"
#include "weir/iceberg/manifest.h"

namespace weir::iceberg {

inline constexpr std::string_view kTableChanged = "table-changed";

/// The part of a snapshot that depends on what the table holds.
struct Revision {
  /// Such as position deletes. They serve this one attempt.
  std::vector<NewFile> added;
  /// The URIs of live data and delete files.
  std::set<std::string> removed;
};

enum class ManifestMerging : std::uint8_t {
  kNone,
  /// Small manifests are merged once there are many, which keeps a commit's cost level.
  kWhenMany,
  /// Into as few as their target size allows.
  kAll,
};

struct SnapshotOptions {
  /// It changes no row, so it is a `replace`. Otherwise it is an `overwrite` if it has deletes, and
  /// else an `append`.
  bool rewrites = false;
  ManifestMerging merging = ManifestMerging::kNone;
};

/// One commit, over all attempts at it. It owns its new files and the metadata that it writes, and
/// removes them when it is destroyed, unless an attempt has landed or still may.
class PendingSnapshot {
 public:
  using Revise = std::function<Result<Revision>(const Table& base)>;

  /// `files`, of data and deletes, are added by every attempt.
  explicit PendingSnapshot(std::vector<NewFile> files, SnapshotOptions options = {});
  PendingSnapshot(const PendingSnapshot&) = delete;
  PendingSnapshot& operator=(const PendingSnapshot&) = delete;
  ~PendingSnapshot();

  /// Stores the files of every attempt ahead of Stage(), so that another thread can.
  [[nodiscard]] Status Upload(const Table& table);
  /// The snapshot on top of `base`. What an earlier call stored is not stored again, and `revise`
  /// is called unless the last call staged one on the same parent. It fails with kTableChanged if a
  /// file to remove is not live, or if an attempt has landed in `base`.
  [[nodiscard]] Result<Snapshot> Stage(const Table& base, const Revise& revise = {});
  /// The staged snapshot has no manifest: it is an empty commit to an empty table.
  [[nodiscard]] bool leaves_table_empty() const;

  /// Precedes each request to commit the staged snapshot.
  void Sending();
  /// That request did not land, and never will.
  void Refused();
  /// Forgets the attempts that `table` proves will never land.
  void Reconcile(const TableMetadata& table);

  /// The same in every attempt.
  [[nodiscard]] std::int64_t snapshot_id() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace weir::iceberg
