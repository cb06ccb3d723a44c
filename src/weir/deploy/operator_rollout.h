#pragma once

#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/deploy/hand_over.h"
#include "weir/plan/plan.h"

namespace weir::deploy {

/// A manifest that the API server has accepted in a dry run.
struct ObjectChange {
  std::string kind;
  std::string name;
  std::string manifest;
  bool is_new = false;
  /// What it changes in an object that exists: `spec.job.parallelism`.
  std::vector<std::string> fields;

  [[nodiscard]] bool changes() const { return is_new || !fields.empty(); }
};

/// What it takes to bring a cluster in line with a contract.
struct Rollout {
  /// For people: "namespace x of context y".
  std::string place;
  /// In the order in which to apply them.
  std::vector<ObjectChange> objects;
  std::string manifests;
  /// What the hand-over must know. `dry_run` is not set.
  HandOverOptions start;
  /// The savepoint with which the operator has suspended the job; empty if there is none.
  std::string suspended_at;
};

/// Changes nothing. The plan has a deployment, which the allow-lists allow. `savepoint` is the one
/// that the user named, or empty.
Result<Rollout> PlanRollout(const Plan& plan, const std::string& savepoint);

Status ApplyChange(const Pipeline& pipeline, const ObjectChange& change);

}  // namespace weir::deploy
