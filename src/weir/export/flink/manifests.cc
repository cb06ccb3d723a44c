#include "weir/export/flink/manifests.h"

#include <fmt/format.h>

#include <cstddef>
#include <utility>
#include <variant>
#include <vector>

#include "weir/document/emit.h"
#include "weir/export/flink/configuration.h"
#include "weir/export/flink/digest.h"
#include "weir/model/flink.h"

namespace weir::flink {
namespace {

constexpr const char* kScriptFolder = "/etc/weir";
constexpr const char* kScriptFile = "job.sql";
constexpr const char* kScriptVolume = "weir-script";
constexpr const char* kSqlDriver = "org.apache.flink.table.runtime.application.SqlDriver";
/// The operator must be given a jar, though SqlDriver is in Flink's own lib. This one has the code
/// that SqlDriver loads. docker/flink/Dockerfile puts it there, under a name with no version.
constexpr const char* kJobJar = "local:///opt/flink/weir/sql-gateway.jar";

Node Text(std::string text) { return {.kind = NodeKind::kString, .text = std::move(text)}; }
Node Number(int number) { return {.kind = NodeKind::kNumber, .text = fmt::to_string(number)}; }
Node Flag(bool flag) { return {.kind = NodeKind::kBoolean, .text = fmt::to_string(flag)}; }

/// Absent if it is empty.
Node List(std::vector<Node> items) {
  if (items.empty()) return {};
  return {.kind = NodeKind::kList, .children = std::move(items)};
}

using Members = std::vector<std::pair<std::string, Node>>;

/// Leaves out the members that are absent.
Node Object(Members members) {
  Node object{.kind = NodeKind::kObject};
  for (auto& [key, value] : members) {
    value.key = std::move(key);
    if (value.exists()) object.children.push_back(std::move(value));
  }
  return object;
}

Node Object(std::string key, Node value) { return Object({{std::move(key), std::move(value)}}); }

std::string ConfigMapName(const FlinkDeployment& deployment, const std::string& script) {
  constexpr std::size_t kNameLength = 40;
  constexpr std::size_t kHashLength = 16;
  return fmt::format("{}-{}", deployment.name.substr(0, kNameLength),
                     Sha256Hex(script).substr(0, kHashLength));
}

/// A pipeline's id may be too long for a label, and has a slash.
Node Metadata(const std::string& name, const FlinkDeployment& deployment, const std::string& id) {
  return Object({{"name", Text(name)},
                 {"namespace", Text(deployment.kube_namespace)},
                 {"labels", Object({{"app.kubernetes.io/managed-by", Text("weir")},
                                    {"app.kubernetes.io/instance", Text(deployment.name)}})},
                 {"annotations", Object(kPipelineAnnotation, Text(id))}});
}

/// The job's state goes to the same S3 service as its table. Flink's file system has its own names
/// for Iceberg's properties.
void AddStorage(const Pipeline& pipeline, Properties& options) {
  const Properties& catalog = std::get<IcebergSinkSpec>(pipeline.sink.connector).catalog_properties;
  const auto copy = [&](const char* property, const char* option) {
    const auto found = catalog.find(property);
    if (found != catalog.end() && !pipeline.flink->catalog_secrets.contains(property)) {
      options.emplace(option, found->second);
    }
  };
  copy("s3.endpoint", "s3.endpoint");
  copy("s3.path-style-access", "s3.path.style.access");
  if (!options.contains("s3.endpoint")) return;
  // As for the table. Only AWS tells the file system a bucket's region.
  options.emplace("s3.path.style.access", "true");
  copy("s3.region", "s3.endpoint.region");
  copy("client.region", "s3.endpoint.region");
}

Node Configuration(const Pipeline& pipeline, const FlinkDeployment& deployment) {
  Properties options = JobConfiguration(pipeline);
  options.insert({{"taskmanager.numberOfTaskSlots", fmt::to_string(deployment.task_slots)},
                  {"high-availability.type", "kubernetes"},
                  {"high-availability.storageDir", deployment.ha_uri},
                  {"kubernetes.operator.job.upgrade.last-state-fallback.enabled", "false"}});
  AddStorage(pipeline, options);
  Members members;
  for (const auto& [option, value] : options) members.emplace_back(option, Text(value));
  return Object(std::move(members));
}

Node Manager(const std::string& memory) {
  return Object("resource", Object({{"memory", Text(memory)}, {"cpu", Number(1)}}));
}

Node PodTemplate(const FlinkDeployment& deployment, const std::string& config_map) {
  std::vector<Node> secrets;
  secrets.reserve(deployment.secrets.size());
  for (const std::string& name : deployment.secrets) {
    secrets.push_back(Object("secretRef", Object("name", Text(name))));
  }
  const Node mount = Object({{"name", Text(kScriptVolume)},
                             {"mountPath", Text(kScriptFolder)},
                             {"readOnly", Flag(true)}});
  const Node container = Object({{"name", Text("flink-main-container")},
                                 {"envFrom", List(std::move(secrets))},
                                 {"volumeMounts", List({mount})}});
  const Node volume =
      Object({{"name", Text(kScriptVolume)}, {"configMap", Object("name", Text(config_map))}});
  return Object("spec", Object({{"containers", List({container})}, {"volumes", List({volume})}}));
}

Node JobSpec(const FlinkTuning& tuning, const FlinkDeployment& deployment,
             const std::string& savepoint) {
  const std::string script_uri = fmt::format("file://{}/{}", kScriptFolder, kScriptFile);
  return Object({{"jarURI", Text(kJobJar)},
                 {"entryClass", Text(kSqlDriver)},
                 {"args", List({Text("--scriptUri"), Text(script_uri)})},
                 {"parallelism", Number(tuning.parallelism)},
                 {"state", Text(deployment.suspended ? "suspended" : "running")},
                 {"upgradeMode", Text("savepoint")},
                 {"allowNonRestoredState", Flag(false)},
                 {"initialSavepointPath", savepoint.empty() ? Node() : Text(savepoint)}});
}

}  // namespace

Manifests WriteManifests(const Pipeline& pipeline, const std::string& script,
                         const std::string& savepoint) {
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the caller has checked.
  const FlinkDeployment& deployment = pipeline.flink->deployment.value();
  const std::string name = ConfigMapName(deployment, script);
  const Node config_map = Object({{"apiVersion", Text("v1")},
                                  {"kind", Text("ConfigMap")},
                                  {"metadata", Metadata(name, deployment, pipeline.id)},
                                  {"immutable", Flag(true)},
                                  {"data", Object(kScriptFile, Text(script))}});
  const Node spec = Object({{"image", Text(deployment.image)},
                            {"flinkVersion", Text("v2_1")},
                            {"serviceAccount", Text(deployment.service_account)},
                            {"flinkConfiguration", Configuration(pipeline, deployment)},
                            {"jobManager", Manager(deployment.job_manager_memory)},
                            {"taskManager", Manager(deployment.task_manager_memory)},
                            {"podTemplate", PodTemplate(deployment, name)},
                            {"job", JobSpec(pipeline.flink->tuning, deployment, savepoint)}});
  const Node resource = Object({{"apiVersion", Text("flink.apache.org/v1beta1")},
                                {"kind", Text("FlinkDeployment")},
                                {"metadata", Metadata(deployment.name, deployment, pipeline.id)},
                                {"spec", spec}});
  return {.config_map_name = name,
          .yaml = fmt::format("{}---\n{}", EmitYaml(config_map), EmitYaml(resource))};
}

}  // namespace weir::flink
