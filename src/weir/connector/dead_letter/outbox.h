#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

#include "weir/base/result.h"
#include "weir/connector/dead_letter/letter.h"
#include "weir/connector/sink.h"
#include "weir/connector/source.h"
#include "weir/model/pipeline.h"

namespace weir::dead_letter {

class Outbox;

/// Stages one worker's letters.
class LetterWriter {
 public:
  LetterWriter(Outbox& outbox, std::unique_ptr<Writer> writer)
      : outbox_(&outbox), writer_(std::move(writer)) {}

  /// For a record of the chunk. `letter` need only say where it is, and why it is bad.
  [[nodiscard]] Status Write(const Chunk& chunk, std::size_t index, Letter letter);
  [[nodiscard]] Result<std::unique_ptr<Staged>> Seal();

 private:
  [[nodiscard]] Status Flush();

  Outbox* outbox_;
  std::unique_ptr<Writer> writer_;
  LetterBuilder builder_;
  /// About what `builder_` holds.
  std::int64_t held_bytes_ = 0;
};

/// Where one run's dead letters go: an ordinary sink, which stores no positions of its own.
class Outbox {
 public:
  /// Creates the pipeline's dead-letter target, or checks that it fits.
  static Result<std::unique_ptr<Outbox>> Open(const Pipeline& pipeline);

  [[nodiscard]] std::string Describe() const { return sink_->Describe(); }
  [[nodiscard]] Result<std::unique_ptr<LetterWriter>> NewWriter();

  /// As Sink::Publish, but no other writer of letters fences it.
  [[nodiscard]] Status Publish(Commit& commit);
  void Tend(Tending occasion) { sink_->Tend(occasion); }

  /// Adds the letters written so far. Only while no writer is in a call.
  void AddWrittenTo(LetterSet& letters) const;

 private:
  friend class LetterWriter;

  const Pipeline* pipeline_ = nullptr;
  std::unique_ptr<Sink> sink_;
  Schema stored_;
  std::string run_;
  std::atomic<std::int64_t> written_ = 0;
};

}  // namespace weir::dead_letter
