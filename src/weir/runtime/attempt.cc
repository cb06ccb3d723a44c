#include "weir/runtime/attempt.h"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include "weir/base/log.h"
#include "weir/base/text.h"
#include "weir/connector/fluss/sink_key.h"
#include "weir/connector/open.h"
#include "weir/connector/owner_watch.h"
#include "weir/runtime/budget.h"
#include "weir/runtime/committer.h"
#include "weir/runtime/crew.h"
#include "weir/runtime/source_options.h"
#include "weir/runtime/throttle.h"
#include "weir/runtime/traits.h"

namespace weir {
namespace {

using Clock = std::chrono::steady_clock;

/// A run with nothing to commit asks who owns its pipeline, after pauses that double.
constexpr std::chrono::seconds kFirstOwnerPause(2);
constexpr std::chrono::seconds kLongestOwnerPause(60);

class Attempt {
 public:
  Attempt(const Plan& plan, const RunOptions& options, RunMonitor& monitor)
      : plan_(&plan), options_(&options), monitor_(&monitor) {}

  Status Run() {
    WEIR_TRY(Connect());
    WEIR_ASSIGN(const StoredProgress stored, sink_->Recover());
    WEIR_TRY(CheckSourceIsFree(pipeline(), *source_, stored));
    const Positions own = stored.own.value_or(Positions());
    WEIR_ASSIGN(const bool commit_start, source_->Resume(own, pipeline().source.start));
    WEIR_TRY(OpenOutbox());
    WEIR_ASSIGN(const Schema schema, sink_->Prepare());
    if (options_->may_start && !options_->may_start()) return {};

    Committer committer(*source_, *sink_, outbox_.get(), *monitor_, options_->stop,
                        pipeline().settings.commit_timeout);
    committed_ = source_->positions();
    letters_ = own.letters;
    if (commit_start && !sink_->replaces_whole()) {
      WEIR_TRY(committer.Publish({.positions = WithLetters(committed_)}, {}, [] {}));
    }
    WEIR_ASSIGN(std::vector<std::unique_ptr<Worker>> workers, MakeWorkers(schema));
    Crew crew(std::move(workers));
    for (bool last = false; !last;) {
      AwaitCommitTime(crew, committer);
      WEIR_ASSIGN(last, CommitOnce(crew, committer));
      if (!last) WEIR_TRY(WatchOwner());
      if (!options_->stop.stop_requested()) Tend(last ? Tending::kAtEnd : Tending::kBetweenCommits);
    }
    return {};
  }

  /// Whether a new attempt would read the same records again, which it cannot from a pipe.
  [[nodiscard]] bool repeatable() const { return repeatable_; }

 private:
  [[nodiscard]] const Pipeline& pipeline() const { return plan_->pipeline; }

  Status Connect() {
    WEIR_ASSIGN(sink_, MakeSink(pipeline()));
    monitor_->Update([&](RunStatus& status) { status.target = sink_->Describe(); });
    WEIR_ASSIGN(budget_, DivideBudget(pipeline().settings,
                                      static_cast<int>(std::thread::hardware_concurrency()),
                                      options_->pipelines, sink_->indexes_keys()));
    if (budget_.key_bytes) sink_->LimitKeyIndex(*budget_.key_bytes);
    throttle_ = Throttle::Make(pipeline());
    if (sink_->replaces_whole()) {
      budget_.workers = 1;
      if (!options_->until_end && !IsBounded(pipeline().source)) {
        return Fail(ErrorKind::kInvalid, "unbounded-run",
                    fmt::format("{} is replaced whole, so it takes only a run that ends",
                                sink_->Describe()),
                    "pass --until-end, or make the path a folder", pipeline().sink.location);
      }
    }
    if ((sink_->keeps_order() || throttle_) &&
        std::holds_alternative<FileSourceSpec>(pipeline().source.connector)) {
      budget_.workers = 1;
    }
    SourceOptions options = BaseSourceOptions(pipeline().source);
    options.readers = budget_.workers;
    options.until_end = options_->until_end;
    options.stops_at_bad_record = pipeline().settings.bad_data == BadData::kFail;
    options.publish_progress = !pipeline().sink.stand_in;
    options.buffer_bytes = budget_.reader_bytes;
    options.read_headers |= pipeline().dead_letter.has_value();
    WEIR_ASSIGN(source_,
                options_->replayed ? options_->replayed() : OpenSource(pipeline().source, options));
    WEIR_ASSIGN(registry_, OpenRegistry(pipeline().source.registry));
    // Options that make no decoder must fail before the target is created.
    WEIR_TRY(RecordDecoder::Make(*plan_, registry_));
    return {};
  }

  Status OpenOutbox() {
    if (!pipeline().dead_letter) return {};
    WEIR_ASSIGN(outbox_, dead_letter::Outbox::Open(pipeline()));
    monitor_->Update([&](RunStatus& status) { status.dead_letter_target = outbox_->Describe(); });
    return {};
  }

  /// Only a replay's source knows of letters; to all others the run adds them.
  [[nodiscard]] Positions WithLetters(Positions positions) const {
    positions.letters.insert(letters_.begin(), letters_.end());
    if (outbox_) outbox_->AddWrittenTo(positions.letters);
    return positions;
  }

  Result<std::vector<std::unique_ptr<Worker>>> MakeWorkers(const Schema& schema) {
    std::vector<std::unique_ptr<Worker>> workers;
    for (int index = 0; index < budget_.workers; ++index) {
      WEIR_ASSIGN(std::unique_ptr<Reader> reader, source_->NewReader(index));
      WEIR_ASSIGN(std::unique_ptr<Writer> writer, sink_->NewWriter(budget_.writer_bytes));
      WEIR_ASSIGN(auto letters, outbox_ ? outbox_->NewWriter() : nullptr);
      WEIR_ASSIGN(RecordDecoder decoder, RecordDecoder::Make(*plan_, registry_));
      Transform transform(*plan_, std::move(decoder), schema, pipeline().settings.bad_data,
                          sink_->screen());
      workers.push_back(std::make_unique<Worker>(std::move(transform), std::move(reader),
                                                 std::move(writer), std::move(letters),
                                                 throttle_.get(), *monitor_));
    }
    return workers;
  }

  void AwaitCommitTime(Crew& crew, Committer& committer) {
    constexpr std::chrono::milliseconds kWatchInterval(500);
    const Clock::time_point due = sink_->replaces_whole()
                                      ? Clock::time_point::max()
                                      : last_barrier_ + pipeline().settings.commit_interval;
    while (true) {
      crew.WaitUntil(std::min(due, Clock::now() + kWatchInterval), options_->stop);
      committer.WatchSource();
      if (Clock::now() >= due || crew.over() || crew.wants_commit() ||
          options_->stop.stop_requested()) {
        break;
      }
      Tend(Tending::kBetweenCommits);
    }
    last_barrier_ = Clock::now();
  }

  /// Only what Flink can run is ever handed over.
  Status WatchOwner() {
    const auto* table = std::get_if<IcebergSinkSpec>(&pipeline().sink.connector);
    auto* watch = dynamic_cast<OwnerWatch*>(sink_.get());
    if (watch == nullptr || table == nullptr || table->catalog != CatalogKind::kRest ||
        !std::holds_alternative<KafkaSourceSpec>(pipeline().source.connector) ||
        options_->stop.stop_requested() || Clock::now() < owner_seen_ + owner_pause_) {
      return {};
    }
    WEIR_TRY(watch->CheckNotHandedOver());
    owner_seen_ = Clock::now();
    owner_pause_ = std::min(2 * owner_pause_, kLongestOwnerPause);
    return {};
  }

  void Tend(Tending occasion) {
    sink_->Tend(occasion);
    if (outbox_) outbox_->Tend(occasion);
  }

  /// Returns whether this was the run's last commit.
  Result<bool> CommitOnce(Crew& crew, Committer& committer) {
    crew.Pause();
    WEIR_ASSIGN(Harvest harvest, crew.Collect());
    const std::optional<Error> stop_reason = crew.stop_reason();
    const bool last = crew.over() || options_->stop.stop_requested();
    const Positions reached = source_->positions();
    Commit commit{.positions = WithLetters(reached),
                  .completes_input = crew.over() && !stop_reason};
    const bool moved = std::exchange(committed_, reached) != reached;
    const bool has_output = !harvest.staged.empty() || !harvest.letters.empty();
    repeatable_ = moved || !has_output;

    Status published;
    if (!last) crew.Resume();
    if (moved || has_output || sink_->replaces_whole()) {
      // The workers go on during a commit, but not during an outage: staged files would pile up.
      published = committer.Publish(std::move(commit), std::move(harvest), [&] { crew.Pause(); });
      owner_seen_ = Clock::now();
      owner_pause_ = kFirstOwnerPause;
    } else {
      committer.PassOver(harvest.tally);
    }
    if (stop_reason) {
      if (!published && published.error().message != stop_reason->message) {
        Log(LogLevel::kWarning, published.error().message);
      }
      return std::unexpected(*stop_reason);
    }
    WEIR_TRY(published);
    if (!last) crew.Resume();
    return last;
  }

  const Plan* plan_;
  const RunOptions* options_;
  RunMonitor* monitor_;
  Budget budget_;
  std::unique_ptr<Throttle> throttle_;
  std::unique_ptr<Sink> sink_;
  std::unique_ptr<Source> source_;
  std::shared_ptr<registry::Registry> registry_;
  std::unique_ptr<dead_letter::Outbox> outbox_;
  /// The source's positions at the last commit, and the letters that were stored at the start.
  Positions committed_;
  LetterSet letters_;
  Clock::time_point last_barrier_ = Clock::now();
  Clock::time_point owner_seen_ = Clock::now();
  std::chrono::seconds owner_pause_ = kFirstOwnerPause;
  bool repeatable_ = true;
};

/// Whoever moved the positions may have had a newer contract, whose changes must stay.
Plan WithTableAsItIs(Plan plan) {
  if (auto* table = std::get_if<IcebergSinkSpec>(&plan.pipeline.sink.connector)) {
    table->evolves = false;
    table->partitions.reset();
    table->table_properties.clear();
  }
  return plan;
}

}  // namespace

Status CheckSourceIsFree(const Pipeline& pipeline, const Source& source,
                         const StoredProgress& stored) {
  if (stored.own) return {};
  for (const auto& [other, positions] : stored.others) {
    const std::optional<std::string> start = source.StartAfter(positions);
    if (!start) continue;
    return Fail(ErrorKind::kInvalid, "source-held",
                fmt::format("pipeline '{}' is new to this target, where pipeline '{}' has already "
                            "landed the same source",
                            Printable(pipeline.id), Printable(other)),
                fmt::format("give the contract and its build their former ids; or go on under the "
                            "new ones with `weir reset FILE --to {}`, or with `--to earliest` to "
                            "land everything again",
                            *start));
  }
  return {};
}

Status AttemptPipeline(const Plan& given, const RunOptions& options, RunMonitor& monitor) {
  WEIR_ASSIGN(const Plan plan, WithFlussKey(given));
  const RunStatus before = monitor.status();
  {
    Attempt attempt(plan, options, monitor);
    Status status = attempt.Run();
    // A killed predecessor's last commit can land after this run has started.
    const bool reload = !status && status.error().kind == ErrorKind::kFenced &&
                        status.error().code != kPositionsOwned &&
                        monitor.status().commits == before.commits && attempt.repeatable();
    if (!reload) return status;
  }
  Log(LogLevel::kInfo, "the stored positions moved before this run's first commit; reloading them");
  monitor.Update([&](RunStatus& status) { status = before; });
  return Attempt(WithTableAsItIs(plan), options, monitor).Run();
}

}  // namespace weir
