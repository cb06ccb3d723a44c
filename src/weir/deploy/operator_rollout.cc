#include "weir/deploy/operator_rollout.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>
#include <variant>

#include "weir/base/text.h"
#include "weir/deploy/json_at.h"
#include "weir/deploy/kubectl.h"
#include "weir/deploy/operator_state.h"
#include "weir/export/flink/configuration.h"
#include "weir/export/flink/manifests.h"
#include "weir/export/flink/script.h"

namespace weir::deploy {
namespace {

using nlohmann::json;

constexpr std::string_view kDocumentStart = "\n---\n";

std::unexpected<Error> Conflict(const Pipeline& pipeline, const OperatorState& found,
                                std::string_view problem, std::string hint) {
  return Fail(ErrorKind::kInvalid, "deployment-conflict",
              Printable(fmt::format("the FlinkDeployment {} {}", found.name, problem)),
              std::move(hint), pipeline.flink->deployment->location);
}

Status CheckIsOurs(const Pipeline& pipeline, const OperatorState& found) {
  const std::string hint = "choose another `deployment.name`, or delete that deployment first";
  if (found.pipeline_id.empty()) {
    return Conflict(pipeline, found, "exists, and weir did not write it", hint);
  }
  if (found.pipeline_id != pipeline.id) {
    return Conflict(pipeline, found, "belongs to the pipeline " + found.pipeline_id, hint);
  }
  if (found.job_name != flink::JobName(pipeline)) {
    return Conflict(pipeline, found, "writes another table, to which its state belongs", hint);
  }
  if (found.being_deleted) {
    return Conflict(pipeline, found, "is being deleted", "apply again once it is gone");
  }
  return {};
}

bool MayRun(const OperatorState& found) {
  return !found.suspended || (found.started && !found.stopped);
}

/// The pipeline's FlinkDeployment, or null.
Result<json> FindDeployment(const Kubectl& kubectl, const Pipeline& pipeline) {
  const FlinkDeployment& wanted = *pipeline.flink->deployment;
  WEIR_ASSIGN(const json all, kubectl.List(kFlinkDeployments));
  json own;
  for (const json& deployment : all) {
    const OperatorState found = ReadOperatorState(deployment);
    if (found.name == wanted.name) {
      WEIR_TRY(CheckIsOurs(pipeline, found));
      own = deployment;
    } else if (found.job_name == flink::JobName(pipeline) && MayRun(found) && !wanted.suspended) {
      return Conflict(pipeline, found,
                      "runs this pipeline already, and a second job would land each record again",
                      "keep that name; or suspend it, wait until it has stopped, and give its "
                      "savepoint with --from-savepoint");
    }
  }
  return own;
}

/// One that is set stays, so that leaving the flag out is no change.
Result<std::string> InitialSavepoint(const OperatorState& found, const std::string& named) {
  if (named.empty() || named == found.initial_savepoint) return found.initial_savepoint;
  if (!found.started) return named;
  return Fail(ErrorKind::kInvalid, "savepoint-ignored",
              fmt::format("the operator would ignore --from-savepoint: it has started {} already, "
                          "and restores that job's own state",
                          Printable(found.name)),
              "leave the flag out, or delete the FlinkDeployment first");
}

std::string ScriptOf(Plan plan, const OperatorState& found) {
  // A deployment that is suspended before its first start is not handed the table. Should someone
  // resume it without weir, its job finds no offsets and fails, rather than join a native writer.
  if (plan.pipeline.flink->deployment->suspended && !found.started) {
    const std::string group = flink::ConsumerGroup(plan.pipeline) + ".not-handed-over";
    std::get<KafkaSourceSpec>(plan.pipeline.source.connector).group_id = group;
  }
  return flink::ToText(flink::WriteScript(plan, {.handed_over = true}));
}

void AddDifferences(const json& before, const json& after, const std::string& path,
                    std::vector<std::string>& fields) {
  if (before == after) return;
  if (!before.is_object() || !after.is_object()) {
    fields.push_back(path);
    return;
  }
  std::set<std::string> keys;
  for (const auto& member : before.items()) keys.insert(member.key());
  for (const auto& member : after.items()) keys.insert(member.key());
  for (const std::string& key : keys) {
    AddDifferences(before.value(key, json()), after.value(key, json()),
                   path.empty() ? key : path + "." + key, fields);
  }
}

/// What a manifest can set. The rest changes by itself.
json ContentOf(const json& object) {
  return {{"metadata",
           {{"labels", JsonAt(object, "/metadata/labels")},
            {"annotations", JsonAt(object, "/metadata/annotations")}}},
          {"immutable", JsonAt(object, "/immutable")},
          {"data", JsonAt(object, "/data")},
          {"spec", JsonAt(object, "/spec")}};
}

std::string Named(const ObjectChange& change) { return change.kind + " " + change.name; }

Result<ObjectChange> Rehearse(const Kubectl& kubectl, ObjectChange change, const json& before) {
  WEIR_ASSIGN(const json after, kubectl.DryRun(Named(change), change.manifest));
  change.is_new = before.is_null();
  if (!change.is_new) AddDifferences(ContentOf(before), ContentOf(after), "", change.fields);
  return change;
}

}  // namespace

Result<Rollout> PlanRollout(const Plan& plan, const std::string& savepoint) {
  const Pipeline& pipeline = plan.pipeline;
  const FlinkDeployment& wanted = *pipeline.flink->deployment;
  const Kubectl kubectl(wanted);
  WEIR_ASSIGN(const json old_deployment, FindDeployment(kubectl, pipeline));
  const OperatorState found = ReadOperatorState(old_deployment);
  WEIR_ASSIGN(const std::string initial_savepoint, InitialSavepoint(found, savepoint));

  const flink::Manifests manifests =
      flink::WriteManifests(pipeline, ScriptOf(plan, found), initial_savepoint);
  const std::size_t boundary = manifests.yaml.rfind(kDocumentStart);
  WEIR_ASSIGN(const json old_config_map, kubectl.Get("configmaps", manifests.config_map_name));
  WEIR_ASSIGN(const ObjectChange config_map,
              Rehearse(kubectl,
                       {.kind = "ConfigMap",
                        .name = manifests.config_map_name,
                        .manifest = manifests.yaml.substr(0, boundary + 1)},
                       old_config_map));
  WEIR_ASSIGN(const ObjectChange deployment,
              Rehearse(kubectl,
                       {.kind = "FlinkDeployment",
                        .name = wanted.name,
                        .manifest = manifests.yaml.substr(boundary + kDocumentStart.size())},
                       old_deployment));
  return Rollout{
      .place = kubectl.Place(),
      .objects = {config_map, deployment},
      .manifests = manifests.yaml,
      .start = {.savepoint = found.started ? "" : initial_savepoint, .job_exists = found.started},
      .suspended_at = found.stopped ? found.savepoint : ""};
}

Status ApplyChange(const Pipeline& pipeline, const ObjectChange& change) {
  return Kubectl(*pipeline.flink->deployment).Apply(Named(change), change.manifest);
}

}  // namespace weir::deploy
