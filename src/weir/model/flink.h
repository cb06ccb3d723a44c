#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "weir/base/diagnostic.h"

namespace weir {

struct FlinkEventTime {
  /// A top-level source column.
  std::string column;
  std::chrono::seconds delay{0};
  Location location;
};

/// How the job runs. Its defaults also hold for a contract that has no `deployment`.
struct FlinkTuning {
  int parallelism = 1;
  /// The pipeline's commit interval, unless the deployment states one.
  std::chrono::milliseconds checkpoint_interval{0};
  std::chrono::milliseconds checkpoint_timeout{120'000};
  std::chrono::milliseconds idle_timeout{60'000};
  /// If empty, the cluster's own.
  std::string checkpoint_uri;
  std::string savepoint_uri;
};

/// What the Flink Kubernetes Operator is asked to run.
struct FlinkDeployment {
  std::string name;
  std::string kube_namespace;
  std::string context;
  std::string service_account;
  /// With its digest.
  std::string image;
  std::string ha_uri;
  int task_slots = 2;
  bool suspended = false;
  /// The Kubernetes secrets whose keys become the pods' environment variables.
  std::vector<std::string> secrets;
  std::string job_manager_memory = "1024m";
  std::string task_manager_memory = "2048m";
  Location location;
};

/// The environment variable that holds each secret, by the name of its property.
using SecretVariables = std::map<std::string, std::string>;

/// What only Flink needs to know of a pipeline.
struct FlinkSpec {
  FlinkTuning tuning;
  std::optional<FlinkDeployment> deployment;
  std::optional<FlinkEventTime> event_time;
  /// `weir status` warns of a table whose last commit is older.
  std::optional<std::chrono::seconds> max_snapshot_age;
  /// These stand in for the properties of the same names, which Flink must never be given.
  SecretVariables catalog_secrets;
  SecretVariables kafka_secrets;
  Location location;
};

}  // namespace weir
