#include "weir/deploy/hand_over.h"

#include <fmt/format.h>

#include <chrono>
#include <memory>
#include <optional>
#include <string_view>
#include <thread>
#include <utility>
#include <variant>

#include "weir/base/backoff.h"
#include "weir/base/log.h"
#include "weir/base/random.h"
#include "weir/base/text.h"
#include "weir/connector/iceberg/committer.h"
#include "weir/connector/iceberg/sink.h"
#include "weir/connector/iceberg/target.h"
#include "weir/connector/kafka/continuity.h"
#include "weir/connector/kafka/group.h"
#include "weir/connector/kafka/source.h"
#include "weir/deploy/hand_over_rules.h"
#include "weir/deploy/savepoint.h"
#include "weir/export/flink/script.h"
#include "weir/runtime/attempt.h"

namespace weir::deploy {
namespace {

using namespace std::chrono_literals;

constexpr int kMostAttempts = 6;

/// What the table holds now, and what follows from it.
struct Reading {
  Tenure tenure;
  /// What the record must hold.
  Positions positions;
  bool is_stored = false;
  /// Where a job with no state starts.
  kafka::SomeOffsets offsets;
  /// The record had them, so the file's start has no say.
  bool offsets_were_stored = false;
  std::string warning;
};

class Handing {
 public:
  Handing(const Pipeline& pipeline, const HandOverOptions& options, IcebergTarget target,
          kafka::SharedGroup group)
      : pipeline_(pipeline),
        options_(options),
        target_(std::move(target)),
        committer_(target_, pipeline.id),
        group_(std::move(group)) {
    committer_.AcceptHandOver();
  }

  Result<HandOverOutcome> Run() {
    WEIR_ASSIGN(Reading reading, Read());
    WEIR_ASSIGN(const TargetOutlook outlook, target_.Inspect());
    if (is_new_job()) WEIR_TRY(group_.CheckVacant());
    if (!reading.warning.empty()) Log(LogLevel::kWarning, reading.warning);
    const Reading before = reading;
    WEIR_ASSIGN(const kafka::SomeOffsets lapsed, FindLapsedStarts(reading.positions));

    if (!options_.dry_run) {
      WEIR_TRY(target_.Prepare());
      WEIR_ASSIGN(reading, StoreRecord(std::move(reading)));
      WEIR_TRY(group_.Add(lapsed));
      if (is_new_job()) {
        // A run's first commit may have come after the first reading.
        const bool fenced_run = before.tenure.is_native() || reading.offsets != before.offsets;
        WEIR_TRY(group_.Set(reading.offsets, /*outwaits_run=*/fenced_run));
        // An earlier job, or a reset, may have committed meanwhile.
        WEIR_ASSIGN(const Reading after, Read());
        if (!after.tenure.flink.is_owner || after.positions != reading.positions)
          return Contested();
      }
    }
    WEIR_ASSIGN(const std::optional<iceberg::Table> table, target_.Load());
    return HandOverOutcome{
        .took_over = !before.tenure.flink.is_owner,
        .offsets = reading.offsets,
        .snapshot_id = table ? table->metadata.current_snapshot_id.value_or(0) : 0,
        .steps = ListSteps(before, outlook, reading.offsets, lapsed)};
  }

 private:
  [[nodiscard]] bool is_new_job() const {
    return !options_.job_exists && options_.savepoint.empty();
  }

  [[nodiscard]] const KafkaSourceSpec& source() const {
    return std::get<KafkaSourceSpec>(pipeline_.source.connector);
  }

  /// Makes every check that depends on the record.
  Result<Reading> Read() {
    WEIR_ASSIGN(const StoredProgress stored, committer_.Recover());
    Reading reading{
        .tenure = {.description = fmt::format("pipeline '{}' in {}", Printable(pipeline_.id),
                                              target_.description()),
                   .has_record = stored.own.has_value(),
                   .flink = committer_.flink()},
        .positions = stored.own.value_or(Positions())};
    if (options_.job_exists) {
      WEIR_TRY(CheckExistingJob(reading.tenure));
    } else if (is_new_job()) {
      WEIR_TRY(CheckNewJob(reading.tenure));
    } else {
      WEIR_ASSIGN(const Savepoint savepoint, ReadSavepoint(reading.tenure));
      WEIR_ASSIGN(reading.warning, CheckRestoredJob(reading.tenure, savepoint));
    }
    if (!stored.own && !stored.others.empty() && !reading.tenure.flink.last_commit) {
      WEIR_ASSIGN(const std::unique_ptr<Source> topic, OpenKafkaSource(source(), {}));
      WEIR_TRY(CheckSourceIsFree(pipeline_, *topic, stored));
    }
    if (is_new_job()) {
      WEIR_ASSIGN(TopicPosition start,
                  FindKafkaStart(source(), reading.positions, pipeline_.source.start));
      reading.offsets = kafka::NextOffsets(start);
      reading.offsets_were_stored = kafka::FindTopic(reading.positions, source().topic) != nullptr;
      reading.positions = kafka::WithTopic(std::move(reading.positions), std::move(start));
    } else {
      WEIR_TRY(group_.CheckSameTopic(reading.positions));
    }
    reading.is_stored = reading.tenure.flink.is_owner && stored.own == reading.positions;
    return reading;
  }

  /// A job's state has no offset for a partition from which it has read nothing. It asks the group
  /// at every start, and fails once Kafka has expired the answer.
  [[nodiscard]] Result<kafka::SomeOffsets> FindLapsedStarts(const Positions& stored) const {
    const TopicPosition* known = kafka::FindTopic(stored, source().topic);
    if (is_new_job() || known == nullptr) return kafka::SomeOffsets();
    return group_.FindMissing(kafka::NextOffsets(*known));
  }

  /// With the table's own S3 settings, and only if there is a checkpoint to compare it with.
  Result<Savepoint> ReadSavepoint(const Tenure& tenure) {
    if (!tenure.flink.last_rows) return SavepointNamed(options_.savepoint);
    WEIR_ASSIGN(const iceberg::Table table, target_.LoadExisting());
    return InspectSavepoint(options_.savepoint, *table.store);
  }

  /// Reads again after each commit, which takes on whatever a live run has landed before it.
  Result<Reading> StoreRecord(Reading reading) {
    for (int attempt = 0; !reading.is_stored; ++attempt) {
      if (attempt == kMostAttempts) return Contested();
      Commit commit{.id = NewUuid(), .positions = reading.positions, .hands_over = true};
      const Status published = PublishUntilSettled(commit);
      if (!published && published.error().kind != ErrorKind::kFenced) {
        return std::unexpected(published.error());
      }
      WEIR_ASSIGN(reading, Read());
    }
    return reading;
  }

  Status PublishUntilSettled(Commit& commit) {
    const auto deadline = std::chrono::steady_clock::now() + 30s;
    Backoff backoff(50ms, 2s);
    for (int attempt = 1;; ++attempt) {
      Status published = committer_.Publish(commit, iceberg::ManifestMerging::kNone);
      if (published || published.error().kind != ErrorKind::kUnavailable) return published;
      if (attempt > 1 && std::chrono::steady_clock::now() > deadline) {
        published.error().message.insert(0, "the hand-over was not confirmed: ");
        published.error().hint = "run this command again, which is safe whether or not it landed";
        return published;
      }
      std::this_thread::sleep_for(backoff.NextPause());
    }
  }

  [[nodiscard]] std::unexpected<Error> Contested() const {
    return Fail(ErrorKind::kFenced, "fenced",
                fmt::format("the positions of pipeline '{}' in {} changed during the hand-over",
                            Printable(pipeline_.id), target_.description()),
                "let the other command end, and run this one again");
  }

  [[nodiscard]] std::vector<std::string> ListSteps(const Reading& before,
                                                   const TargetOutlook& outlook,
                                                   const kafka::SomeOffsets& offsets,
                                                   const kafka::SomeOffsets& lapsed) const {
    std::vector<std::string> steps;
    if (!outlook.exists) steps.push_back("create " + target_.description());
    if (outlook.exists) steps = outlook.changes;
    if (!before.tenure.flink.is_owner) {
      steps.push_back(fmt::format("make Flink the owner of {}, which fences every native run",
                                  before.tenure.description));
    }
    const auto set_group = [&](const kafka::SomeOffsets& to, std::string_view where) {
      steps.push_back(fmt::format("set group '{}' to {} in topic '{}', where {}",
                                  Printable(flink::ConsumerGroup(pipeline_)),
                                  kafka::FormatOffsets(to), Printable(source().topic), where));
    };
    if (is_new_job()) {
      set_group(offsets, "the job starts");
      const Start& start = pipeline_.source.start;
      const bool is_default =
          start.kind == Start::Kind::kEarliest || start.kind == Start::Kind::kGroup;
      if (before.offsets_were_stored && !is_default) {
        steps.back() +=
            fmt::format(": the stored positions, so the start '{}' is ignored", ToString(start));
      }
    }
    if (!lapsed.empty()) set_group(lapsed, "the job starts a partition that it has not read yet");
    return steps;
  }

  const Pipeline& pipeline_;
  const HandOverOptions& options_;
  IcebergTarget target_;
  IcebergCommitter committer_;
  kafka::SharedGroup group_;
};

}  // namespace

Result<HandOverOutcome> HandOverToFlink(const Pipeline& pipeline, const HandOverOptions& options) {
  const auto* topic = std::get_if<KafkaSourceSpec>(&pipeline.source.connector);
  const auto* table = std::get_if<IcebergSinkSpec>(&pipeline.sink.connector);
  if (topic == nullptr || table == nullptr) {
    return Fail(ErrorKind::kInvalid, "not-supported",
                "only a pipeline from a Kafka topic to an Iceberg table can go to Flink",
                "run it natively", pipeline.sink.location);
  }
  WEIR_ASSIGN(std::unique_ptr<iceberg::Catalog> catalog, MakeIcebergCatalog(*table));
  WEIR_ASSIGN(IcebergTarget target, IcebergTarget::Make(pipeline.sink, *table, std::move(catalog)));
  WEIR_ASSIGN(kafka::SharedGroup group,
              kafka::SharedGroup::Make(*topic, flink::ConsumerGroup(pipeline)));
  return Handing(pipeline, options, std::move(target), std::move(group)).Run();
}

}  // namespace weir::deploy
