#include "weir/connector/kafka/group.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "weir/base/text.h"
#include "weir/connector/kafka/continuity.h"

namespace weir::kafka {
namespace {

constexpr std::chrono::seconds kLimit(8);
/// A run tells its group once a second.
constexpr std::chrono::milliseconds kRunDelay(1500);
constexpr int kMostAttempts = 4;

}  // namespace

Result<SharedGroup> SharedGroup::Make(KafkaSourceSpec spec, const std::string& group) {
  spec.group_id = group;
  WEIR_ASSIGN(Cluster cluster, Cluster::Make(spec));
  return SharedGroup(std::move(cluster), group);
}

Status SharedGroup::CheckSameTopic(const Positions& stored) const {
  WEIR_ASSIGN(const Topic topic, cluster_.Describe(Patience(kLimit)));
  const TopicPosition* known = FindTopic(stored, topic.name);
  return known == nullptr ? Status() : CheckIdentity(*known, topic);
}

Status SharedGroup::CheckVacant() const {
  WEIR_ASSIGN(const std::int64_t members, cluster_.CountGroupMembers(Patience(kLimit)));
  if (members == 0) return {};
  return Fail(ErrorKind::kExternal, "kafka-group-busy",
              fmt::format("group '{}' has {}, so the job's start cannot be set there",
                          Printable(group_), Counted(members, "active consumer")),
              "give the job a group of its own");
}

Status SharedGroup::Set(const SomeOffsets& offsets, bool outwaits_run) const {
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    WEIR_TRY(cluster_.PublishOffsets(offsets, Patience(kLimit)));
    if (outwaits_run || attempt > 0) std::this_thread::sleep_for(kRunDelay);
    WEIR_ASSIGN(const GroupOffsets found, Read());
    if (std::ranges::includes(found.ours, offsets)) return {};
  }
  return Fail(ErrorKind::kExternal, "kafka-group-busy",
              fmt::format("something keeps committing offsets to group '{}', from which the job "
                          "would start",
                          Printable(group_)),
              "stop it, or give the job a group of its own, and run this command again");
}

Result<SomeOffsets> SharedGroup::FindMissing(SomeOffsets offsets) const {
  WEIR_ASSIGN(const GroupOffsets found, Read());
  std::erase_if(offsets, [&](const auto& entry) {
    return found.offsets.contains(entry.first) || found.ours.contains(entry.first);
  });
  return offsets;
}

Status SharedGroup::Add(const SomeOffsets& offsets) const {
  return offsets.empty() ? Status() : cluster_.PublishOffsets(offsets, Patience(kLimit));
}

Result<SomeOffsets> SharedGroup::ReadOthers() const {
  WEIR_ASSIGN(GroupOffsets found, Read());
  return std::move(found.offsets);
}

Result<GroupOffsets> SharedGroup::Read() const {
  const Patience patience(kLimit);
  WEIR_ASSIGN(const Topic topic, cluster_.Describe(patience));
  return cluster_.ReadGroupOffsets(topic, patience);
}

}  // namespace weir::kafka
