// The questions of Cluster that are about the consumer group.

#include <fmt/format.h>

#include <array>
#include <cstring>
#include <span>
#include <string_view>

#include "weir/base/text.h"
#include "weir/connector/kafka/cluster.h"

namespace weir::kafka {
namespace {

/// The metadata of the group offsets that weir commits.
constexpr std::string_view kOurMark = "weir";

std::span<const rd_kafka_topic_partition_t> Elements(const rd_kafka_topic_partition_list_t* list) {
  return {list->elems, static_cast<std::size_t>(list->cnt)};
}

bool IsMarked(const rd_kafka_topic_partition_t& entry) {
  return std::string_view(static_cast<const char*>(entry.metadata), entry.metadata_size) ==
         kOurMark;
}

void Mark(rd_kafka_topic_partition_t& entry) {
  entry.metadata = rd_kafka_mem_malloc(nullptr, kOurMark.size());  // Its list frees it.
  entry.metadata_size = kOurMark.size();
  std::memcpy(entry.metadata, kOurMark.data(), kOurMark.size());
}

}  // namespace

Result<GroupOffsets> Cluster::ReadGroupOffsets(const Topic& topic, const Patience& patience) const {
  const Handle<rd_kafka_ListConsumerGroupOffsets_t, rd_kafka_ListConsumerGroupOffsets_destroy>
      question(rd_kafka_ListConsumerGroupOffsets_new(
          spec_.group_id.c_str(), AllPartitions(topic.partitions, RD_KAFKA_OFFSET_INVALID).get()));
  const Request request = [&](auto* options, auto* queue) {
    std::array questions = {question.get()};
    rd_kafka_error_destroy(rd_kafka_AdminOptions_set_require_stable_offsets(options, 1));
    rd_kafka_ListConsumerGroupOffsets(client_->handle(), questions.data(), 1, options, queue);
  };
  return Persist(patience, [&]() -> Result<GroupOffsets> {
    WEIR_ASSIGN(const Event event, Ask(GroupSubject(), request, patience));
    std::size_t count = 0;
    const auto** groups = rd_kafka_ListConsumerGroupOffsets_result_groups(
        rd_kafka_event_ListConsumerGroupOffsets_result(event.get()), &count);
    WEIR_ASSIGN(const auto* entries, PartitionsOf(count == 1 ? *groups : nullptr));
    GroupOffsets found;
    for (const rd_kafka_topic_partition_t& entry : Elements(entries)) {
      if (IsMarked(entry)) {
        found.ours[entry.partition] = entry.offset;
      } else if (entry.offset >= 0) {
        found.offsets[entry.partition] = entry.offset;
      }
    }
    return found;
  });
}

Result<std::int64_t> Cluster::CountGroupMembers(const Patience& patience) const {
  const Request request = [&](auto* options, auto* queue) {
    std::array names = {spec_.group_id.c_str()};
    rd_kafka_DescribeConsumerGroups(client_->handle(), names.data(), 1, options, queue);
  };
  return Persist(patience, [&]() -> Result<std::int64_t> {
    WEIR_ASSIGN(const Event event, Ask(GroupSubject(), request, patience));
    std::size_t count = 0;
    const auto** groups = rd_kafka_DescribeConsumerGroups_result_groups(
        rd_kafka_event_DescribeConsumerGroups_result(event.get()), &count);
    if (count != 1) return Rejected(RD_KAFKA_RESP_ERR__BAD_MSG, GroupSubject());
    const auto code = rd_kafka_error_code(rd_kafka_ConsumerGroupDescription_error(*groups));
    if (code == RD_KAFKA_RESP_ERR_GROUP_ID_NOT_FOUND) return 0;
    if (code != RD_KAFKA_RESP_ERR_NO_ERROR) return Rejected(code, GroupSubject());
    return static_cast<std::int64_t>(rd_kafka_ConsumerGroupDescription_member_count(*groups));
  });
}

Status Cluster::PublishOffsets(const SomeOffsets& offsets, const Patience& patience) const {
  const PartitionList list(rd_kafka_topic_partition_list_new(static_cast<int>(offsets.size())));
  for (const auto& [partition, offset] : offsets) {
    auto* entry = rd_kafka_topic_partition_list_add(list.get(), spec_.topic.c_str(), partition);
    entry->offset = offset;
    Mark(*entry);
  }
  const Handle<rd_kafka_AlterConsumerGroupOffsets_t, rd_kafka_AlterConsumerGroupOffsets_destroy>
      change(rd_kafka_AlterConsumerGroupOffsets_new(spec_.group_id.c_str(), list.get()));
  const Request request = [&](auto* options, auto* queue) {
    std::array changes = {change.get()};
    rd_kafka_AlterConsumerGroupOffsets(client_->handle(), changes.data(), 1, options, queue);
  };
  return Persist(patience, [&]() -> Status {
    WEIR_ASSIGN(const Event event, Ask(GroupSubject(), request, patience));
    std::size_t count = 0;
    const auto** groups = rd_kafka_AlterConsumerGroupOffsets_result_groups(
        rd_kafka_event_AlterConsumerGroupOffsets_result(event.get()), &count);
    WEIR_TRY(PartitionsOf(count == 1 ? *groups : nullptr));
    return {};
  });
}

Result<const rd_kafka_topic_partition_list_t*> Cluster::PartitionsOf(
    const rd_kafka_group_result_t* group) const {
  if (group == nullptr) return Rejected(RD_KAFKA_RESP_ERR__BAD_MSG, GroupSubject());
  if (const auto code = rd_kafka_error_code(rd_kafka_group_result_error(group))) {
    return Rejected(code, GroupSubject());
  }
  const rd_kafka_topic_partition_list_t* entries = rd_kafka_group_result_partitions(group);
  for (const rd_kafka_topic_partition_t& entry : Elements(entries)) {
    if (entry.err != RD_KAFKA_RESP_ERR_NO_ERROR) return Rejected(entry.err, GroupSubject());
  }
  return entries;
}

std::string Cluster::GroupSubject() const {
  return fmt::format("group '{}'", Printable(spec_.group_id));
}

}  // namespace weir::kafka
