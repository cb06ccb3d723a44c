#pragma once

#include <string>
#include <utility>

#include "weir/base/result.h"
#include "weir/connector/kafka/cluster.h"
#include "weir/model/pipeline.h"
#include "weir/model/positions.h"

namespace weir::kafka {

/// The consumer group through which weir and another engine tell each other their offsets.
class SharedGroup {
 public:
  /// Contacts nothing.
  static Result<SharedGroup> Make(KafkaSourceSpec spec, const std::string& group);

  /// Fails if the topic is not the one in which `stored` was reached.
  [[nodiscard]] Status CheckSameTopic(const Positions& stored) const;
  /// Fails if consumers have joined the group, whose offsets then cannot be set.
  [[nodiscard]] Status CheckVacant() const;

  /// Sets the group's offsets, and reads them back. With `outwaits_run`, they must also outlast the
  /// time in which a run that was just fenced tells the group of its last commits.
  [[nodiscard]] Status Set(const SomeOffsets& offsets, bool outwaits_run) const;
  /// Those of `offsets` for whose partitions the group has none.
  [[nodiscard]] Result<SomeOffsets> FindMissing(SomeOffsets offsets) const;
  /// Sets some offsets while a job may be committing, so it does not read them back.
  [[nodiscard]] Status Add(const SomeOffsets& offsets) const;
  /// Those that weir did not set.
  [[nodiscard]] Result<SomeOffsets> ReadOthers() const;

 private:
  SharedGroup(Cluster cluster, std::string group)
      : cluster_(std::move(cluster)), group_(std::move(group)) {}

  [[nodiscard]] Result<GroupOffsets> Read() const;

  Cluster cluster_;
  std::string group_;
};

}  // namespace weir::kafka
