#pragma once

#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "weir/base/result.h"
#include "weir/iceberg/data_writer.h"
#include "weir/storage/file_store.h"

namespace weir::iceberg {

/// Stores the files of one commit, and remembers them, so that those of no use can be removed.
class OwnedFiles {
 public:
  /// A later store has fresher credentials.
  void Use(std::shared_ptr<FileStore> store) { store_ = std::move(store); }
  [[nodiscard]] FileStore& store() const { return *store_; }

  [[nodiscard]] Status Write(const std::string& uri, std::string_view bytes);
  /// Puts each at its URI, unless an earlier call did.
  [[nodiscard]] Status Adopt(std::span<NewFile> files);

  /// Gives up at the first failure, so that an outage is waited for only once.
  void RemoveAllBut(const std::set<std::string>& kept);

 private:
  void Note(const std::string& uri, const Status& outcome);

  std::shared_ptr<FileStore> store_;
  std::set<std::string> stored_;
  /// A write that failed may have left all of its file, or a part.
  std::set<std::string> failed_;
  /// The last write met one.
  bool in_outage_ = false;
};

}  // namespace weir::iceberg
