#include "weir/dialect/streamt/grammar.h"

#include <string>
#include <string_view>

#include "weir/document/parse.h"

namespace weir::streamt {
namespace {

// Which `runtime` counts, and what its variables hold, is known only once both files are read.
constexpr std::string_view kFiles = R"(
project_file: {
  apiVersion: anything, project: required project, runtime: anything, environments: anything,
  deployment_state: open, lifecycle: open, defaults: defaults, rules: rules,
  connections: map of connection, udfs: list of udf, sources: list of source,
  models: list of model, tests: list of test, exposures: list of exposure}
sources_file: {sources: list of source}
models_file: {models: list of model}
tests_file: {tests: list of test}
exposures_file: {exposures: list of exposure}
environment_file: {
  environment: environment, runtime: required anything, safety: open, deployment_state: open}

open: map of anything
project: {name: required text, version: nullable text, description: nullable text}
environment: {name: nullable text, description: text, protected: flag}
connection: {type: required text, config: open}
udf: {name: required text, return_type: required text}
)";

constexpr std::string_view kSources = R"(
source: {
  name: required text, topic: required text, description: nullable text, tags: list of text,
  columns: list of column, schema: nullable schema, cluster: nullable text, owner: nullable text,
  ownership: ownership, region: nullable text, freshness: nullable freshness,
  event_time: nullable event_time}
column: {
  name: required text, type: nullable text, description: nullable text, required: flag,
  classification: nullable classification, proctime: flag}
classification: [public, internal, confidential, sensitive, highly_sensitive]
schema: {
  fields: nullable list of column, registry: nullable text, subject: nullable text,
  version: integer or latest, format: nullable text, definition: nullable text}
latest: [latest]
ownership: {mode: required ownership_mode}
ownership_mode: [external, managed, adopted]
freshness: {max_lag_seconds: nullable integer, warn_after_seconds: nullable integer}
event_time: {
  column: required text, watermark: nullable watermark, allowed_lateness_ms: nullable integer}
watermark: {
  strategy: watermark_strategy, max_out_of_orderness_ms: nullable integer,
  expression: nullable text}
watermark_strategy: [bounded_out_of_orderness, monotonously_increasing, custom]
)";

constexpr std::string_view kModels = R"(
model: {
  name: required text, description: nullable text, tags: list of text,
  materialized: nullable materialized, sql: nullable text, from: nullable text or list of input,
  columns: nullable list of column, contract: nullable contract,
  primary_key: nullable list of text, security: nullable security, topic: nullable topic,
  gateway: nullable gateway, sink: nullable sink, connector: nullable connection,
  key: nullable text, macro: nullable text, params: map of text, executor: nullable executor,
  flink: nullable flink_job, flink_cluster: nullable text, connect_cluster: nullable text,
  ml_outputs: nullable map of ml_output, owner: nullable text, ownership: ownership,
  access: access, group: nullable text, version: nullable integer, region: nullable text,
  advanced: nullable advanced}
materialized: [topic, virtual_topic, flink, sink]
executor: [flink, kafka_streams]
access: [private, protected, public]
input: {source: nullable text, ref: nullable text}
contract: {enforced: flag, columns: list of contract_column}
contract_column: {
  name: required text, type: nullable text, description: nullable text, nullable: nullable flag}
security: {classification: map of classification, policies: list of policy}
policy: {mask: mask, allow: allow, deny: deny}
mask: {column: required text, method: required mask_method, for_roles: list of text}
mask_method: [hash, redact, partial, tokenize, "null"]
allow: {roles: required list of text, purpose: nullable text}
deny: {roles: required list of text}
topic: {
  name: nullable text, partitions: nullable integer, replication_factor: nullable integer,
  config: open}
gateway: {virtual_topic: nullable virtual_topic}
virtual_topic: {name: nullable text, compression: nullable text}
sink: {connector: required text, connection: nullable text, config: open}
ml_output: {columns: required list of column, description: nullable text}
flink_job: {
  parallelism: nullable integer, checkpoint_interval_ms: nullable integer,
  state_backend: nullable text, state_ttl_ms: nullable integer, changelog_mode: nullable text,
  checkpoint: nullable checkpoint, restart_strategy: nullable restart_strategy,
  rocksdb: nullable rocksdb, resources: nullable resources}
checkpoint: {
  timeout_ms: nullable integer, min_pause_ms: nullable integer, max_concurrent: nullable integer,
  mode: nullable text, externalized: nullable text, unaligned: nullable flag,
  incremental: nullable flag}
restart_strategy: {
  type: text, attempts: nullable integer, delay_ms: nullable integer,
  max_failures_per_interval: nullable integer, failure_rate_interval_ms: nullable integer,
  initial_backoff_ms: nullable integer, max_backoff_ms: nullable integer,
  backoff_multiplier: nullable number}
rocksdb: {
  block_cache_size_mb: nullable integer, write_buffer_size_mb: nullable integer,
  predefined_options: nullable text}
resources: {
  taskmanager_memory_mb: nullable integer, taskmanager_slots: nullable integer,
  jobmanager_memory_mb: nullable integer}
advanced: {
  topic: nullable topic, flink: nullable flink_job, flink_cluster: nullable text,
  connect_cluster: nullable text}
)";

constexpr std::string_view kGovernance = R"(
defaults: {
  models: nullable model_defaults, tests: nullable test_defaults, topic: nullable topic_defaults}
model_defaults: {cluster: nullable text, topic: nullable topic_defaults}
test_defaults: {flink_cluster: nullable text}
topic_defaults: {partitions: integer, replication_factor: integer}
rules: {
  topics: nullable topic_rules, models: nullable model_rules, sources: nullable source_rules,
  security: nullable security_rules, data_residency: nullable residency_rules}
topic_rules: {
  min_partitions: nullable integer, max_partitions: nullable integer,
  min_replication_factor: nullable integer, max_replication_factor: nullable integer,
  max_retention_ms: nullable integer, required_config: list of text,
  naming_pattern: nullable text, forbidden_prefixes: list of text,
  forbidden_suffixes: list of text}
model_rules: {
  require_description: flag, require_owner: flag, require_tests: flag,
  valid_owners: list of text, max_dependencies: nullable integer}
source_rules: {require_schema: flag, require_freshness: flag}
security_rules: {require_classification: flag, sensitive_columns_require_masking: flag}
residency_rules: {allowed_regions: list of text}
test: {
  name: required text, model: required text, type: required test_type,
  assertions: list of assertion, sample_size: nullable integer, flink_cluster: nullable text,
  on_failure: nullable on_failure}
assertion: {
  not_null: open, unique_key: open, accepted_values: open, accepted_types: open, range: open,
  max_lag: open, throughput: open, distribution: open, foreign_key: open, custom_sql: open}
on_failure: {severity: severity, actions: list of open}
severity: [error, warning]
test_type: [schema, sample, continuous]
exposure: {
  name: required text, type: required exposure_type, role: nullable exposure_role,
  description: nullable text, owner: nullable text, owners: nullable list of open,
  url: nullable text, repo: nullable text, language: nullable text, tool: nullable text,
  produces: list of input, consumes: list of input, depends_on: list of input,
  columns: list of exposure_column, consumer_group: nullable text, schedule: nullable text,
  sla: nullable sla, contracts: nullable exposure_contract, access: nullable exposure_access,
  freshness: nullable freshness, data_requirements: nullable open}
exposure_column: {name: required text, type: nullable text}
exposure_contract: {schema: nullable text, compatibility: nullable text}
exposure_access: {roles: list of text, purpose: nullable text}
sla: {
  availability: nullable text, max_produce_latency_ms: nullable integer,
  max_end_to_end_latency_ms: nullable integer, max_lag_messages: nullable integer,
  max_error_rate: nullable number, max_lag_minutes: nullable integer,
  freshness_minutes: nullable integer}
exposure_type: [application, dashboard, ml_training, ml_inference, api]
exposure_role: [producer, consumer, both]
)";

constexpr std::string_view kRuntime = R"(
runtime: {
  kafka: required kafka, schema_registry: nullable registry, flink: nullable flink,
  connect: nullable connect, conduktor: nullable conduktor, kafka_streams: nullable open}
tls: &tls {
  ssl_ca_location: nullable text, ssl_certificate_location: nullable text,
  ssl_key_location: nullable text, ssl_key_password: nullable text}
login: &login {<<: *tls, username: nullable text, password: nullable text}
kafka: {
  <<: *tls, bootstrap_servers: required filled, bootstrap_servers_internal: nullable text,
  security_protocol: nullable text, sasl_mechanism: nullable text, sasl_username: nullable text,
  sasl_password: nullable text}
registry: {<<: *login, url: required filled}
flink: {default: nullable text, clusters: map of flink_cluster}
flink_cluster: {
  <<: *login, type: text, rest_url: nullable filled, sql_gateway_url: nullable filled,
  version: nullable text, environment: nullable text, api_key: nullable text,
  timeout: nullable integer, retries: nullable integer, statement_timeout: nullable integer}
connect: {default: nullable text, clusters: map of connect_cluster}
connect_cluster: {<<: *login, rest_url: required filled}
conduktor: {gateway: nullable gateway_server, console: nullable console}
gateway_server: {
  <<: *login, admin_url: nullable filled, proxy_bootstrap: nullable text,
  virtual_cluster: nullable text}
console: {url: required filled, api_key: nullable text}
)";

Node ParseGrammar() {
  std::string text;
  for (const std::string_view part : {kFiles, kSources, kModels, kGovernance, kRuntime}) {
    text += part;
  }
  return ParseDocument(text, Syntax::kYaml, {}).value();
}

}  // namespace

const Node& Grammar() {
  static const Node grammar = ParseGrammar();
  return grammar;
}

}  // namespace weir::streamt
