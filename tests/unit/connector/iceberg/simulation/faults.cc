#include "connector/iceberg/simulation/faults.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace weir::simulation {
namespace {

/// With the kind and the code that the real clients give.
std::unexpected<Error> Injected(ErrorKind kind, Step step, std::string_view what) {
  const bool to_catalog = step == Step::kLoad || step == Step::kCreate || step > Step::kWriteList;
  return Fail(kind,
              fmt::format("{}-{}", to_catalog ? "catalog" : "s3",
                          kind == ErrorKind::kUnavailable ? "unavailable" : "refused"),
              fmt::format("{} {}", what, kInjected));
}

/// Faults are sparser at the steps that lead up to others, or else few would reach the last.
int Spacing(Step step) {
  if (step < Step::kCreate) return 20;
  return step >= Step::kUpload && step <= Step::kWriteList ? 2 : 1;
}

}  // namespace

std::vector<Fault> FaultsAt(Step step) {
  using enum Fault;
  std::vector<Fault> faults = {kCrash, kUnavailable, kExpiredToken, kLostReply, kRival};
  if (step >= Step::kCreate) faults.insert(faults.end(), {kCrashAfter, kDelayed});
  if (step >= Step::kUpload && step <= Step::kWriteList) faults.push_back(kShortWrite);
  if (step > Step::kWriteList) faults.insert(faults.end(), {kConflict, kConflictAfterLanding});
  return faults;
}

Result<bool> Network::Send(Process& process, const Request& request) {
  if (process.is_dead) return Injected(ErrorKind::kExternal, request.step, "dead");
  DeliverSome();
  const std::string line =
      fmt::format("{} in {}: {} {}", process.name, kPhaseNames[std::to_underlying(process.phase)],
                  kStepNames[std::to_underlying(request.step)], request.what);
  // Each hit makes the next at that step less likely, so rare steps get their share, and work ends.
  int& earlier = hits_by_step_[{process.phase, request.step}];
  if (is_calm_ || random_() % (Spacing(request.step) * (earlier + 2)) != 0) {
    Note(line);
    return request.act();
  }
  ++earlier;
  std::vector<Fault> faults = FaultsAt(request.step);
  std::ranges::rotate(faults, faults.begin() + static_cast<int>(random_() % faults.size()));
  const Fault fault = std::ranges::min(
      faults, {}, [&](Fault each) { return hits_[{process.phase, request.step, each}]; });
  ++hits_[{process.phase, request.step, fault}];
  Note(fmt::format("{} <- {}", line, kFaultNames[std::to_underlying(fault)]));
  return Inject(fault, process, request);
}

void Network::Calm() {
  is_calm_ = true;
  while (!delayed_.empty()) DeliverSome();
}

void Network::DeliverSome() {
  std::erase_if(delayed_, [&](const Request& request) {
    if (random_() % 6 != 0) return false;
    const bool landed = request.act() == true;
    Note(fmt::format("late: {} {}, {}", kStepNames[std::to_underlying(request.step)], request.what,
                     landed ? "which lands" : "which is refused"));
    return true;
  });
}

Result<bool> Network::Inject(Fault fault, Process& process, const Request& request) {
  using enum Fault;
  if (fault == kLostReply || fault == kCrashAfter || fault == kConflictAfterLanding) {
    std::ignore = request.act();
  }
  const std::string_view name = kFaultNames[std::to_underlying(fault)];
  switch (fault) {
    case kCrash:
    case kCrashAfter:
      process.is_dead = true;
      on_crash();
      return Injected(ErrorKind::kExternal, request.step, name);
    case kRival:
      is_calm_ = true;
      run_rival(process);
      is_calm_ = false;
      return request.act();
    case kConflict:
    case kConflictAfterLanding: return false;
    case kShortWrite: request.act_in_part(); [[fallthrough]];
    case kExpiredToken:
      // A full disk, or a renewal that was refused, is final. A broken connection, or a token
      // server that is down, is an outage.
      return Injected(random_() % 2 == 0 ? ErrorKind::kExternal : ErrorKind::kUnavailable,
                      request.step, name);
    case kDelayed: delayed_.push_back(request); break;
    case kUnavailable:
    case kLostReply: break;
  }
  return Injected(ErrorKind::kUnavailable, request.step, name);
}

}  // namespace weir::simulation
