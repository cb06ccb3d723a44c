#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "weir/base/result.h"

namespace weir::simulation {

/// What a process is doing.
enum class Phase : std::uint8_t { kStart, kCommit, kUpkeep, kMaintain };
inline constexpr std::array kPhaseNames = {"start", "commit", "upkeep", "maintain"};

/// A request: those that read, then those that write, then those that commit.
enum class Step : std::uint8_t {
  kLoad,
  kReadList,
  kReadManifest,
  kReadRows,
  kCreate,
  kRemove,
  kUpload,
  kWriteManifest,
  kWriteList,
  kCommitSnapshot,
  kCommitExpiry,
  kCommitLayout,
};
inline constexpr std::array kStepNames = {
    "load",       "read list",       "read manifest", "read rows",
    "create",     "remove",          "upload",        "write manifest",
    "write list", "commit snapshot", "commit expiry", "commit layout"};

enum class Fault : std::uint8_t {
  kCrash,
  kUnavailable,
  kExpiredToken,
  kLostReply,
  /// Another process does some work of its own just before the request.
  kRival,
  kCrashAfter,
  /// The reply is lost, and the request takes effect some steps later, also after a crash.
  kDelayed,
  kShortWrite,
  kConflict,
  /// A proxy sent the request twice.
  kConflictAfterLanding,
};
inline constexpr std::array kFaultNames = {
    "crash",       "503",     "expired token", "lost reply", "rival",
    "crash after", "delayed", "short write",   "409",        "409 after landing"};

std::vector<Fault> FaultsAt(Step step);

/// How often each fault was injected.
using Hits = std::map<std::tuple<Phase, Step, Fault>, int>;

/// Ends the message of every error that was injected.
inline constexpr std::string_view kInjected = "(injected)";

struct Process {
  std::string name;
  Phase phase = Phase::kStart;
  /// Nothing that it asks for takes effect any more.
  bool is_dead = false;
};

struct Request {
  Step step;
  std::string what;
  /// Owns all that it needs. Returns false for a conflict.
  std::function<Result<bool>()> act;
  /// Of a write: stores a part of the file.
  std::function<void()> act_in_part;
};

/// What lies between the processes and the servers.
class Network {
 public:
  explicit Network(std::uint64_t seed) : random_(seed) {}

  Result<bool> Send(Process& process, const Request& request);
  /// Delivers what is delayed, and injects nothing from here on.
  void Calm();

  /// Adds a line to the trace.
  void Note(std::string line) { trace_.push_back(std::move(line)); }
  [[nodiscard]] const std::vector<std::string>& trace() const { return trace_; }
  [[nodiscard]] const Hits& hits() const { return hits_; }

  std::function<void(const Process& interrupted)> run_rival;
  std::function<void()> on_crash;

 private:
  void DeliverSome();
  Result<bool> Inject(Fault fault, Process& process, const Request& request);

  std::mt19937_64 random_;
  bool is_calm_ = false;
  std::vector<Request> delayed_;
  std::vector<std::string> trace_;
  Hits hits_;
  std::map<std::pair<Phase, Step>, int> hits_by_step_;
};

}  // namespace weir::simulation
