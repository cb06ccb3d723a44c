// The clients of HTTP servers. An input is a script of replies, so no request leaves the process.

#include <nlohmann/json.hpp>
#include <string>
#include <tuple>

#include "sandbox.h"
#include "support.h"
#include "targets.h"
#include "weir/deploy/gateway_cluster.h"
#include "weir/deploy/gateway_jobs.h"
#include "weir/deploy/gateway_trace.h"
#include "weir/deploy/operator_state.h"
#include "weir/iceberg/rest_catalog.h"
#include "weir/infer/topic_survey.h"
#include "weir/registry/registry.h"

namespace weir::fuzz {
namespace {

constexpr const char* kUrl = "http://127.0.0.1:1";

void ReadTrace(std::string_view trace) {
  for (const std::string& cause : deploy::Causes(trace)) {
    Require(!cause.contains('\n') && !cause.contains('\x1b'), "a cause is safe to print", cause);
  }
  std::ignore = deploy::BlamesRecord(trace);
  std::ignore = deploy::HasLostOffsets(trace);
}

}  // namespace

/// The replies of a SQL Gateway and its cluster; or else a stack trace, or a FlinkDeployment.
void FuzzGateway(Input input) {
  if (input.choice % 2 != 0) {
    ReadTrace(input.bytes);
    std::ignore = deploy::ReadOperatorState(
        nlohmann::json::parse(input.bytes, nullptr, /*allow_exceptions=*/false));
    return;
  }
  ScriptReplies(input.bytes);
  deploy::Gateway gateway(kUrl, {});
  std::ignore = deploy::ListJobs(gateway, "job");
  const Result<Properties> configuration = gateway.ReadConfiguration();
  if (!configuration) return;
  std::ignore = deploy::Cluster(deploy::ClusterUrl(*configuration, kUrl)).ReadJob("1", "RUNNING");
}

void FuzzRegistry(Input input) {
  ScriptReplies(input.bytes);
  const auto registry = Checked(registry::MakeRegistry({.url = kUrl}));
  const Result<StoredSchemaPtr> schema = registry->FindLatest("sample-value");
  if (!schema || !*schema) return;
  std::ignore = ShapeOfSchema(*schema, "sample-value", "");
  std::ignore = registry->Register("copy-value", **schema);
}

/// The replies of a REST catalog, and with an odd choice also of its token server.
void FuzzCatalog(Input input) {
  ScriptReplies(input.bytes);
  Properties properties;
  if (input.choice % 2 != 0) properties["credential"] = "client:secret";
  const auto catalog = Checked(iceberg::MakeRestCatalog(kUrl, "lake", properties));
  const iceberg::TableName name{"shop", "orders"};
  const auto table = catalog->LoadOrCreate(name, {.schema = {{.name = "id"}}});
  if (table) std::ignore = catalog->Commit(name, *table, {.snapshot = iceberg::Snapshot{.id = 7}});
}

}  // namespace weir::fuzz
