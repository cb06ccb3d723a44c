#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "connector/iceberg/simulation/faults.h"
#include "connector/iceberg/simulation/oracle.h"
#include "weir/connector/sink.h"
#include "weir/model/pipeline.h"

namespace weir::simulation {

/// Drives a pipeline's sink as `weir run` does, a call at a time.
class Runner {
 public:
  using Connect = std::function<std::unique_ptr<iceberg::Catalog>(Process&)>;

  Runner(Pipeline pipeline, Oracle& oracle, Connect connect);

  /// Starts if it has not, commits, and tends the table. The commit is that which an outage has
  /// held up, or else has `events` more. After any other failure, it must be stopped.
  [[nodiscard]] Status Advance(int events, Tending occasion);
  void Stop();

  [[nodiscard]] const Process& process() const { return process_; }
  /// How far it has been told that it has committed.
  [[nodiscard]] std::int64_t acknowledged() const { return acknowledged_; }
  /// A commit of an earlier life has landed since it last started.
  [[nodiscard]] bool WasOvertaken() const { return oracle_.Commits(pipeline_.id) > known_commits_; }

 private:
  Status Start();
  Status Seal(int events);

  Pipeline pipeline_;
  Oracle& oracle_;
  Connect connect_;
  Process process_;
  std::int64_t acknowledged_ = 0;
  int known_commits_ = 0;

  std::unique_ptr<Sink> sink_;
  Schema schema_;
  /// Null until it has started.
  std::unique_ptr<Writer> writer_;
  std::int64_t offset_ = 0;
  std::optional<Commit> commit_;
};

}  // namespace weir::simulation
