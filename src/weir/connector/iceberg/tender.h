#pragma once

#include <memory>

#include "weir/base/result.h"
#include "weir/connector/iceberg/target.h"
#include "weir/model/pipeline.h"

namespace weir {

/// The upkeep of a table while a run writes it. Committer thread only.
class IcebergTender {
 public:
  /// After the target's Prepare(). Null if upkeep is off. Unless `in_background`, it starts no
  /// thread, and Tend() does all that is due before it returns.
  static std::unique_ptr<IcebergTender> Make(IcebergTarget& target, const Pipeline& pipeline,
                                             bool in_background);
  virtual ~IcebergTender() = default;

  /// Follows each commit of the run.
  virtual void NoteCommit() = 0;
  /// As Sink::Tend().
  virtual void Tend(Tending occasion) = 0;
};

}  // namespace weir
