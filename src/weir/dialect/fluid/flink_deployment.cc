#include "weir/dialect/fluid/flink_deployment.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "weir/base/text.h"
#include "weir/dialect/fluid/flink_values.h"

namespace weir::fluid {
namespace {

using std::chrono::milliseconds;

/// Flink's bounds.
constexpr std::int64_t kMostTasks = 32'768;
constexpr milliseconds kShortestInterval(10);

constexpr std::int64_t kLongestMillis = milliseconds(std::chrono::days(365)).count();
constexpr const char* kLabelHint =
    "use at most 63 lower-case letters, digits and '-', with no '-' at either end";

const Regex& DnsLabel() {
  static const Regex label(R"(\A[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?\z)");
  return label;
}

/// Whether the one is the other, or a folder above it.
bool Overlap(const std::string& left, const std::string& right) {
  const auto as_folder = [](const std::string& uri) {
    return uri + (uri.ends_with('/') ? "" : "/");
  };
  return as_folder(left).starts_with(as_folder(right)) ||
         as_folder(right).starts_with(as_folder(left));
}

class DeploymentReader {
 public:
  DeploymentReader(SettingsReader& reader, const Node& parameters, const Pipeline& pipeline)
      : reader_(reader),
        node_(parameters["flink"]["deployment"]),
        commit_interval_(parameters["weir"]["commit_interval"]),
        pipeline_(pipeline) {
    // Upkeep removes the files there that the table does not know.
    const auto* table = std::get_if<IcebergSinkSpec>(&pipeline.sink.connector);
    if (table != nullptr && !table->location.empty()) {
      folders_.emplace_back("the table's location", table->location);
    }
  }

  FlinkTuning ReadTuning() {
    FlinkTuning tuning;
    tuning.parallelism = ReadCount("parallelism", tuning.parallelism);
    tuning.idle_timeout = ReadMillis("idleTimeoutMs", 0).value_or(tuning.idle_timeout);
    ReadCheckpointTimes(tuning);
    tuning.checkpoint_uri = ReadFolder("checkpointUri");
    tuning.savepoint_uri = ReadFolder("savepointUri");
    return tuning;
  }

  FlinkDeployment ReadDeployment() {
    // The operator's rule, which is narrower than that of Kubernetes.
    static const Regex name(R"(\A[a-z](?:[a-z0-9-]{0,43}[a-z0-9])?\z)");
    static const Regex context(R"(\A[^\x00-\x1f\x7f]+\z)");
    static const Regex image(R"(\A[!-~]+@sha256:[0-9a-f]{64}\z)");
    FlinkDeployment deployment{
        .name = RequireMatching(reader_, node_, "name", name,
                                "use at most 45 lower-case letters, digits and '-', with a letter "
                                "first and no '-' last"),
        .kube_namespace = RequireMatching(reader_, node_, "namespace", DnsLabel(), kLabelHint),
        .context = RequireMatching(reader_, node_, "context", context,
                                   "name one of those that `kubectl config get-contexts` lists"),
        .service_account =
            RequireMatching(reader_, node_, "serviceAccount", DnsLabel(), kLabelHint),
        .image = RequireMatching(reader_, node_, "image", image,
                                 "pin the image by its digest: REPOSITORY@sha256:HEX"),
        .ha_uri = ReadFolder("haUri"),
        .suspended =
            reader_.Choice<bool>(node_["state"], true, {{"running", false}, {"suspended", true}})
                .value_or(false),
        .secrets = ReadSecretNames(),
        .location = node_.place()};
    deployment.task_slots = ReadCount("taskSlots", deployment.task_slots);
    ReadMemory("jobManagerMemory", deployment.job_manager_memory);
    ReadMemory("taskManagerMemory", deployment.task_manager_memory);
    return deployment;
  }

 private:
  int ReadCount(std::string_view key, int otherwise) {
    return static_cast<int>(reader_.Integer(node_[key], true, 1, kMostTasks).value_or(otherwise));
  }

  std::optional<milliseconds> ReadMillis(std::string_view key, std::int64_t least) {
    const std::optional<std::int64_t> count =
        reader_.Integer(node_[key], true, least, kLongestMillis);
    return count ? std::optional(milliseconds(*count)) : std::nullopt;
  }

  void ReadMemory(std::string_view key, std::string& memory) {
    static const Regex size(R"(\A[1-9][0-9]{0,8}[mg]\z)");
    memory = ReadMatching(reader_, node_[key], size, "write a size such as 2048m or 4g")
                 .value_or(memory);
  }

  void ReadCheckpointTimes(FlinkTuning& tuning) {
    const std::optional<milliseconds> interval = ReadMillis("checkpointIntervalMs", 1000);
    const std::optional<milliseconds> timeout = ReadMillis("checkpointTimeoutMs", 1);
    const milliseconds own = pipeline_.settings.commit_interval;
    const bool is_beaten = reader_.overrides().commit_interval || commit_interval_.exists();
    tuning.checkpoint_interval = is_beaten ? own : interval.value_or(own);
    tuning.checkpoint_timeout = timeout.value_or(tuning.checkpoint_timeout);
    if (tuning.checkpoint_interval < kShortestInterval) {
      reader_.Blame(commit_interval_,
                    {.code = "bad-setting",
                     .message = "Flink cannot commit more often than every 10ms",
                     .location = reader_.overrides().commit_interval ? pipeline_.source.location
                                                                     : commit_interval_.place(),
                     .hint = "give a longer commit interval"});
    }
    const milliseconds stated = interval.value_or(own);
    if (tuning.checkpoint_timeout > stated ||
        !reader_.IsIntact(node_, {"checkpointIntervalMs", "checkpointTimeoutMs"})) {
      return;
    }
    reader_.AddError(node_[timeout ? "checkpointTimeoutMs" : "checkpointIntervalMs"],
                     "conflicting-settings",
                     fmt::format("a checkpoint's timeout, {} ms, must be above its interval, {} ms",
                                 tuning.checkpoint_timeout.count(), stated.count()),
                     "raise 'checkpointTimeoutMs'");
  }

  std::string ReadFolder(std::string_view key) {
    // A folder has one spelling, so that an overlap shows.
    static const Regex folder(
        R"(\As3://[A-Za-z0-9][A-Za-z0-9._-]*+(?:/(?!\.\.?(?:/|\z))[^/?#\x00-\x20\x7f]++)++/?\z)");
    std::string uri = RequireMatching(reader_, node_, key, folder,
                                      "name a folder within a bucket: s3://BUCKET/PATH");
    if (uri.empty()) return uri;
    for (const auto& [name, other] : folders_) {
      if (!Overlap(uri, other)) continue;
      reader_.AddError(node_[key], "conflicting-settings",
                       fmt::format("'{}' overlaps {}", key, name),
                       "give each a folder of its own, so that cleaning one spares the other");
    }
    folders_.emplace_back(Quoted(key), uri);
    return uri;
  }

  std::vector<std::string> ReadSecretNames() {
    const Node& list = node_["secretRefs"];
    if (!list.is_list()) {
      reader_.AddError(list, "bad-setting", "'secretRefs' must be a list of names",
                       "write it as [flink-storage]");
    }
    std::vector<std::string> names;
    for (const Node& item : list.items()) {
      std::string name = reader_.Text(item, true);
      if (!DnsLabel().Matches(name)) {
        reader_.AddError(item, "bad-setting", Quoted(name) + " is not the name of a secret",
                         kLabelHint);
      } else if (std::ranges::contains(names, name)) {
        reader_.AddError(item, "bad-setting", Quoted(name) + " is in the list already");
      } else {
        names.push_back(std::move(name));
      }
    }
    return names;
  }

  SettingsReader& reader_;
  const Node& node_;
  const Node& commit_interval_;
  const Pipeline& pipeline_;
  /// Those that are taken, each after its name in a message.
  std::vector<std::pair<std::string, std::string>> folders_;
};

}  // namespace

void ReadFlinkDeployment(SettingsReader& reader, const Node& parameters, const Pipeline& pipeline,
                         FlinkSpec& spec) {
  const Node& node = parameters["flink"]["deployment"];
  CheckClosed(
      reader, node,
      {"name", "namespace", "context", "serviceAccount", "image", "checkpointUri", "savepointUri",
       "haUri", "parallelism", "taskSlots", "checkpointIntervalMs", "checkpointTimeoutMs",
       "idleTimeoutMs", "state", "secretRefs", "jobManagerMemory", "taskManagerMemory"});
  DeploymentReader deployment(reader, parameters, pipeline);
  spec.tuning = deployment.ReadTuning();
  if (node.is_object()) spec.deployment = deployment.ReadDeployment();
}

}  // namespace weir::fluid
