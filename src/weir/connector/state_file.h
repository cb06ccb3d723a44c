#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "weir/base/result.h"
#include "weir/connector/sink.h"
#include "weir/model/position_record.h"

namespace weir {

/// One pipeline's position record in its state folder, for a sink whose target cannot hold it. A
/// stored format, described in docs/position-record.md.
class StateFile {
 public:
  /// `name` is a path within the state folder. If that folder is empty, nothing is kept.
  StateFile(const std::string& state_folder, std::string_view name, std::string pipeline);

  /// Stands in a name for a key, such as a pipeline's id, that may hold any character.
  static std::string Hash(std::string_view key);

  /// Empty if nothing is kept.
  [[nodiscard]] const std::string& path() const { return path_; }

  /// Creates its folder, so that one that cannot be written is noticed before any row is.
  [[nodiscard]] Status Prepare() const;
  /// As Sink::Recover().
  [[nodiscard]] Result<StoredProgress> Recover();
  /// As Sink::Survey().
  [[nodiscard]] TargetSurvey Survey() const;
  /// As Sink::Publish(): calls `deliver`, and then stores the positions. The file's folder is
  /// locked meanwhile, so a writer that has been overtaken delivers nothing.
  [[nodiscard]] Status Publish(const Commit& commit, const std::function<Status()>& deliver);

 private:
  /// Absent if there is no file.
  [[nodiscard]] Result<std::optional<PositionRecord>> Read() const;

  std::string path_;
  std::string pipeline_;
  /// The record, as last recovered or committed.
  std::optional<PositionRecord> known_;
};

}  // namespace weir
