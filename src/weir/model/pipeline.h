#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "weir/base/diagnostic.h"
#include "weir/model/fake.h"
#include "weir/model/fluss.h"
#include "weir/model/format.h"
#include "weir/model/iceberg.h"
#include "weir/model/start.h"
#include "weir/model/type.h"

namespace weir {

using Properties = std::map<std::string, std::string>;

struct KafkaSourceSpec {
  /// Empty if the file names no brokers, which matters only once the source is opened.
  std::string bootstrap_servers;
  std::string topic;
  /// Empty if the file names no group.
  std::string group_id;
  /// By librdkafka's names.
  Properties properties;
  /// Whether the group is told of each commit.
  bool commits_to_group = true;
  /// With the start `group`: a partition for which the group has no offset begins at its end.
  bool new_group_starts_at_end = false;
};

struct FileSourceSpec {
  /// A file, a folder or a glob, local or on S3; or `-` for standard input.
  std::string path;
  /// S3's settings, by Iceberg's names.
  Properties properties;
  /// A regular expression that a file's whole name must match; empty lets all pass.
  std::string name_pattern;
};

struct KeySpec {
  Format format = RawFormat();
  /// Named as in the record: a column's name is `prefix` and then its field's.
  Schema fields;
  std::string prefix;
};

enum class MetadataKind : std::uint8_t {
  kTopic,
  kPartition,
  kOffset,
  kTimestamp,
  kTimestampType,
  kHeaders,
  kLeaderEpoch,
};

struct MetadataColumn {
  std::string name;
  MetadataKind kind = MetadataKind::kOffset;
  Location location;
};

struct SourceSpec {
  std::variant<KafkaSourceSpec, FileSourceSpec, FlussSourceSpec, FakeSourceSpec> connector;
  Start start;
  /// The value of a `topic` metadata column, also when a file stands in for the topic.
  std::string topic;
  Format format;
  Envelope envelope = Envelope::kNone;
  /// The connector itself says what each record changes, as a keyed Fluss table does.
  bool yields_changes = false;
  std::optional<RegistrySpec> registry;
  /// Of the row, not of its envelope.
  Schema fields;
  /// The names of top-level fields.
  std::vector<std::string> primary_key;
  std::optional<KeySpec> key;
  /// Where a tombstone deletes its key: the field of `key` that stands for each source column of
  /// the output's key. If empty, a tombstone is skipped.
  std::map<std::string, std::string> tombstone_key;
  std::vector<MetadataColumn> metadata;
  Location location;

  [[nodiscard]] bool is_changelog() const { return yields_changes || envelope != Envelope::kNone; }
  /// Whether each of its rows comes with a ChangeKind.
  [[nodiscard]] bool has_changes() const { return is_changelog() || !tombstone_key.empty(); }
};

/// What a source says of its rows, where the file leaves that to it.
struct SourceShape {
  Schema fields;
  /// The names of top-level fields, if it is the changelog of a keyed table.
  std::vector<std::string> primary_key;
};

/// A name or path as the user wrote it.
struct Written {
  std::string text;
  Location location;
};

struct ColumnMapping {
  Written name;
  Written from;
  std::optional<Type> cast;
  Location cast_location;
};

struct ExplodeMapping {
  Written path;
  Written alias;
};

struct Mapping {
  std::optional<ExplodeMapping> explode;
  std::vector<ColumnMapping> columns;
};

/// A build's `sql` that is more than a mapping, so that only Flink runs it.
struct SqlQuery {
  /// One query, as written, without the INSERT INTO before it.
  std::string text;
  /// The table names by which it reads the stream.
  std::vector<std::string> stream_names;
  /// The output columns that it fills, in its order. If empty, it fills them all.
  std::vector<std::string> columns;
  /// For people, the first thing in it that no mapping can say: "a WHERE clause".
  std::string beyond_mapping;
  Location location;
};

struct FileSinkSpec {
  /// A folder, or one file if it ends in the format's extension; local or on S3.
  std::string path;
  /// S3's settings, by Iceberg's names.
  Properties properties;
  std::optional<std::int64_t> max_file_rows;
};

struct KafkaKeySpec {
  Format format;
  /// The output columns that make up a record's key.
  std::vector<std::string> columns;
};

struct KafkaSinkSpec {
  std::string bootstrap_servers;
  std::string topic;
  /// By librdkafka's names.
  Properties properties;
  std::optional<KafkaKeySpec> key;
  /// Takes every record, whatever its key.
  std::optional<std::int32_t> partition;
  /// What the transactional id starts with; empty leaves it to weir.
  std::string transaction_prefix;
};

struct ConsoleSinkSpec {
  /// Lines as SeaTunnel's Console logs them, in the place of the sink's format.
  struct RowLog {
    std::string table_id;
    bool prints = true;
    std::chrono::milliseconds pause_per_row{0};
  };

  std::optional<RowLog> row_log;
};

struct SinkSpec {
  std::variant<IcebergSinkSpec, FileSinkSpec, KafkaSinkSpec, ConsoleSinkSpec, FlussSinkSpec>
      connector;
  /// What the file calls this output.
  std::string name;
  Format format = ParquetFormat();
  Envelope envelope = Envelope::kNone;
  std::optional<RegistrySpec> registry;
  Schema fields;
  /// The checker takes `fields` from the source and the mapping.
  bool inferred = false;
  /// The names of top-level fields.
  std::vector<std::string> primary_key;
  /// The command line replaced the file's target, so the topic's group offsets must not move.
  bool stand_in = false;
  Location location;
};

enum class BadData : std::uint8_t { kFail, kDrop };

struct RunSettings {
  BadData bad_data = BadData::kFail;
  std::chrono::milliseconds commit_interval = std::chrono::seconds(10);
  std::optional<int> threads;
  std::optional<std::int64_t> memory_limit;
  /// Where a sink that cannot store positions keeps them. If empty, it keeps none.
  std::string state_folder;
  /// The file itself asks to stop at the end seen at the start.
  bool until_end = false;
  /// A commit that an outage delays for longer fails the run.
  std::optional<std::chrono::milliseconds> commit_timeout;
  /// How often a run starts again after an outside system has failed it.
  int retries = 0;
  std::chrono::milliseconds retry_pause{0};
  /// The most that the run reads.
  std::optional<std::int64_t> records_per_second;
  std::optional<std::int64_t> bytes_per_second;
};

struct FlinkSpec;

/// One source into one target, with its own commits.
struct Pipeline {
  /// Names the stored positions, so it must not change from release to release.
  std::string id;
  /// The build that it comes from; empty if that has no id.
  std::string build;
  SourceSpec source;
  Mapping mapping;
  SinkSpec sink;
  RunSettings settings;
  /// Where dropped records go. Only its connector and location are set.
  std::optional<SinkSpec> dead_letter;
  /// Makes the rows in the place of `mapping`.
  std::optional<SqlQuery> query;
  /// Null unless the file was read for Flink.
  std::shared_ptr<const FlinkSpec> flink;
};

using Job = std::vector<Pipeline>;

}  // namespace weir
