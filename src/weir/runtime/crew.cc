#include "weir/runtime/crew.h"

#include <new>
#include <utility>

#include "weir/base/log_subject.h"

namespace weir {

Crew::Crew(std::vector<std::unique_ptr<Worker>> workers) : Crew() {
  workers_ = std::move(workers);
  for (const std::unique_ptr<Worker>& worker : workers_) {
    threads_.emplace_back([this, &worker, subject = log_subject] {
      log_subject = subject;
      Run(*worker);
    });
  }
}

Crew::~Crew() {
  const std::scoped_lock lock(mutex_);
  order_ = Order::kEnd;
  changed_.notify_all();
}

void Crew::Run(Worker& worker) {
  Status status;
  try {
    status = Work(worker);
  } catch (const std::bad_alloc&) {
    status = Fail(ErrorKind::kExternal, "out-of-memory", "a worker ran out of memory",
                  "use fewer threads, or set a lower --memory-limit");
  }
  if (!status) worker.Abandon();

  const std::scoped_lock lock(mutex_);
  if (!status && !failure_) failure_ = status.error();
  if (!stop_reason_) stop_reason_ = worker.stop_reason();
  ++ended_;
  changed_.notify_all();
}

Status Crew::Work(Worker& worker) {
  while (!worker.done()) {
    switch (NextOrder(worker)) {
      case Order::kWork: WEIR_TRY(worker.Step()); break;
      case Order::kEnd: return {};
      case Order::kPause: {
        WEIR_TRY(worker.Seal());
        std::unique_lock lock(mutex_);
        ++paused_;
        changed_.notify_all();
        changed_.wait(lock, [&] { return order_ != Order::kPause; });
        --paused_;
        changed_.notify_all();
        // Without this step, pauses in quick succession could keep a worker from ever working.
        if (order_ == Order::kWork) {
          lock.unlock();
          WEIR_TRY(worker.Step());
        }
      }
    }
  }
  return worker.Seal();
}

Crew::Order Crew::NextOrder(const Worker& worker) {
  std::unique_lock lock(mutex_);
  if (worker.wants_commit()) {
    wants_commit_ = true;
    changed_.notify_all();
    changed_.wait(lock, [&] { return order_ != Order::kWork; });
  }
  return order_;
}

void Crew::WaitUntil(std::chrono::steady_clock::time_point deadline, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, stop, deadline, [&] { return Over() || wants_commit_; });
}

bool Crew::over() const {
  const std::scoped_lock lock(mutex_);
  return Over();
}

bool Crew::wants_commit() const {
  const std::scoped_lock lock(mutex_);
  return wants_commit_;
}

void Crew::Pause() {
  std::unique_lock lock(mutex_);
  order_ = Order::kPause;
  changed_.notify_all();
  changed_.wait(lock, [&] { return paused_ + ended_ == workers_.size(); });
}

void Crew::Resume() {
  std::unique_lock lock(mutex_);
  order_ = Order::kWork;
  changed_.notify_all();
  changed_.wait(lock, [&] { return paused_ == 0; });
}

Result<Harvest> Crew::Collect() {
  const std::scoped_lock lock(mutex_);
  if (failure_) return std::unexpected(*failure_);
  wants_commit_ = false;
  Harvest harvest;
  for (const std::unique_ptr<Worker>& worker : workers_) worker->HandOver(harvest);
  return harvest;
}

std::optional<Error> Crew::stop_reason() const {
  const std::scoped_lock lock(mutex_);
  return stop_reason_;
}

}  // namespace weir
