#include "weir/cli/commands/init_records.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "weir/connector/open.h"
#include "weir/runtime/source_options.h"

namespace weir::cli {
namespace {

/// What to take of a partition: up to `wanted` records from before the offset `until`.
struct Quota {
  std::int64_t wanted = 0;
  std::int64_t until = 0;
};
using Quotas = std::map<std::int32_t, Quota>;

/// Reads from `start` to the present end, or until `is_done`, and visits the records that `wants`.
Status Visit(Source& source, const Start& start, const std::function<bool(const Record&)>& wants,
             const std::function<bool()>& is_done, const RecordVisitor& visit) {
  WEIR_TRY(source.Resume({}, start));
  WEIR_ASSIGN(const std::unique_ptr<Reader> reader, source.NewReader(0));
  for (bool last = false; !last && !is_done();) {
    WEIR_ASSIGN(const Chunk chunk, reader->Read());
    last = chunk.last;
    if (chunk.records.empty()) {
      const std::string outage = source.health().outage;
      if (outage.empty()) continue;
      return Fail(ErrorKind::kUnavailable, "source-unavailable", outage);
    }
    for (std::size_t index = 0; index < chunk.records.size(); ++index) {
      const Record& record = chunk.records[index];
      if (!record.value || !wants(record)) continue;
      WEIR_TRY(visit(*record.value, [&] { return reader->Locate(index); }));
    }
    if (!reader->Accept(chunk.records.size())) break;
  }
  return {};
}

Status VisitQuotas(Source& source, const Start& start, Quotas quotas, const RecordVisitor& visit) {
  const auto wants = [&](const Record& record) {
    Quota& quota = quotas[record.partition];
    return record.offset < quota.until && quota.wanted-- > 0;
  };
  const auto is_done = [&] {
    Positions positions = source.positions();
    return std::ranges::all_of(quotas, [&](const auto& entry) {
      const auto& [partition, quota] = entry;
      return quota.wanted <= 0 ||
             positions.topics.front().partitions[partition].next_offset >= quota.until;
    });
  };
  return Visit(source, start, wants, is_done, visit);
}

/// The most records to take of any one partition, so that what small ones leave goes to the rest.
std::int64_t FairShare(std::vector<std::int64_t> sizes, std::int64_t limit) {
  std::ranges::sort(sizes);
  for (std::int64_t left = std::ssize(sizes); const std::int64_t size : sizes) {
    if (size > limit / left) return std::max<std::int64_t>(limit / left, 1);
    limit -= size;
    --left;
  }
  return sizes.empty() ? 0 : sizes.back();
}

Result<TopicPosition> PositionAt(Source& source, Start::Kind kind) {
  WEIR_ASSIGN(ResetProposal proposal, source.ProposeReset({}, {.kind = kind}));
  return std::move(proposal.positions.topics.front());
}

Result<std::unique_ptr<Source>> Open(const SourceSpec& spec) {
  return OpenSource(spec, BaseSourceOptions(spec));
}

}  // namespace

Result<bool> VisitLines(const std::string& path, std::optional<std::int64_t> limit,
                        const RecordVisitor& visit) {
  WEIR_ASSIGN(const auto source, Open({.connector = FileSourceSpec{.path = path}}));
  std::int64_t seen = 0;
  const auto is_past_limit = [&] { return limit && seen > *limit; };
  const auto wants = [&](const Record& /*record*/) {
    ++seen;
    return !is_past_limit();
  };
  // A pipe may never give another line.
  const auto is_done = [&] { return is_past_limit() || (seen == limit && path == "-"); };
  WEIR_TRY(Visit(*source, {}, wants, is_done, visit));
  return is_done();
}

Result<bool> VisitTopic(const KafkaSourceSpec& topic, std::int64_t limit,
                        const RecordVisitor& visit) {
  const SourceSpec spec{.connector = topic, .topic = topic.topic};
  WEIR_ASSIGN(std::unique_ptr<Source> source, Open(spec));
  WEIR_ASSIGN(TopicPosition first, PositionAt(*source, Start::Kind::kEarliest));
  WEIR_ASSIGN(const TopicPosition end, PositionAt(*source, Start::Kind::kLatest));
  std::vector<std::int64_t> sizes;
  for (const auto& [partition, position] : end.partitions) {
    sizes.push_back(
        std::max<std::int64_t>(position.next_offset - first.partitions[partition].next_offset, 0));
  }
  const std::int64_t share = FairShare(sizes, limit);

  // A run begins with the oldest records, and goes on with ones like the newest.
  Quotas oldest;
  Quotas newest;
  Start before_newest{.kind = Start::Kind::kOffsets};
  bool is_partial = false;
  for (auto size = sizes.begin(); const auto& [partition, position] : end.partitions) {
    const bool is_cut = *size++ > share;
    const std::int64_t late = is_cut ? share / 2 : 0;
    oldest[partition] = {.wanted = share - late, .until = position.next_offset - late};
    newest[partition] = {.wanted = late, .until = position.next_offset};
    before_newest.offsets[partition] = position.next_offset - late;
    is_partial = is_partial || is_cut;
  }
  WEIR_TRY(VisitQuotas(*source, {}, oldest, visit));
  if (is_partial && share > 1) {
    WEIR_ASSIGN(source, Open(spec));
    WEIR_TRY(VisitQuotas(*source, before_newest, newest, visit));
  }
  return is_partial;
}

}  // namespace weir::cli
