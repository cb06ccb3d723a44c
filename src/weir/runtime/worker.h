#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "weir/base/backoff.h"
#include "weir/base/result.h"
#include "weir/connector/dead_letter/outbox.h"
#include "weir/connector/sink.h"
#include "weir/connector/source.h"
#include "weir/runtime/run.h"
#include "weir/runtime/throttle.h"
#include "weir/runtime/transform.h"

namespace weir {

/// Sealed rows, and the records that they account for.
struct Harvest {
  std::vector<std::unique_ptr<Staged>> staged;
  std::vector<std::unique_ptr<Staged>> letters;
  Tally tally;
};

/// What one thread does: it takes its share of the source from its reader to its writer.
class Worker {
 public:
  /// `letters` is null if bad records are only counted, and `throttle` if the rate has no limit.
  Worker(Transform transform, std::unique_ptr<Reader> reader, std::unique_ptr<Writer> writer,
         std::unique_ptr<dead_letter::LetterWriter> letters, Throttle* throttle,
         RunMonitor& monitor);

  /// Handles one chunk, or as much of it as is due. A failure here or in Seal() may leave the
  /// source's position ahead of the rows, so nothing may be committed after it.
  [[nodiscard]] Status Step();
  [[nodiscard]] Status Seal();

  /// There is nothing more to read, or there is a reason to stop.
  [[nodiscard]] bool done() const { return done_; }
  /// A bad record or a failed read. All that came before it can still be committed.
  [[nodiscard]] const std::optional<Error>& stop_reason() const { return stop_reason_; }

  /// It should take no step before the next seal.
  [[nodiscard]] bool wants_commit() const { return writer_->wants_commit(); }

  /// Moves what was sealed to `harvest`.
  void HandOver(Harvest& harvest);

  /// Lets go of the current chunk, for which other workers may be waiting.
  void Abandon() { reader_.reset(); }

 private:
  /// A chunk of which some records are still to be handled.
  struct InHand {
    Chunk chunk;
    /// The records before it are handled.
    std::size_t begin = 0;
    Throttle::Turn turn;
    /// Set while an outage keeps it from being decoded.
    std::optional<Backoff> backoff;
  };

  void TakeInHand(const Chunk& chunk, std::size_t begin);
  [[nodiscard]] Status Handle(InHand hand);
  void Report(const Findings& findings);
  [[nodiscard]] Status WriteLetters(const Chunk& chunk, Findings& findings);
  void Postpone(InHand hand, const Error& outage);
  void Stop(Error reason);
  void ReportDropped(const std::vector<Reject>& rejects, std::int64_t dropped_before) const;

  Transform transform_;
  std::unique_ptr<Reader> reader_;
  std::unique_ptr<Writer> writer_;
  std::unique_ptr<dead_letter::LetterWriter> letters_;
  Throttle* throttle_;
  RunMonitor* monitor_;
  Harvest harvest_;
  std::optional<InHand> in_hand_;
  bool done_ = false;
  std::optional<Error> stop_reason_;
};

}  // namespace weir
