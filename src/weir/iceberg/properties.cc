#include "weir/iceberg/properties.h"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string_view>
#include <utility>

#include "weir/base/text.h"
#include "weir/base/uri.h"
#include "weir/iceberg/errors.h"
#include "weir/iceberg/upkeep_properties.h"
#include "weir/storage/file_store.h"

namespace weir::iceberg {
namespace {

constexpr std::string_view kColumnMetrics = "write.metadata.metrics.column.";
constexpr std::string_view kDeleteAfterCommit = "write.metadata.delete-after-commit.enabled";

/// One table property, to be read as the type that its name calls for.
struct Property {
  std::string_view name;
  std::string_view value;

  [[nodiscard]] std::unexpected<Error> Expected(std::string_view what) const {
    return BadSetting(
        fmt::format("the table property '{}' is '{}'", Printable(name), Printable(value, 80)),
        fmt::format("set it to {}", what));
  }

  [[nodiscard]] Result<std::int64_t> AsPositive() const {
    const std::optional<std::int64_t> number = ParseInt64(value);
    if (!number || *number < 1) return Expected("a positive whole number");
    return *number;
  }

  [[nodiscard]] Result<std::int64_t> AsCount() const {
    const std::optional<std::int64_t> number = ParseInt64(value);
    if (!number || *number < 0) return Expected("a whole number that is not negative");
    return *number;
  }

  [[nodiscard]] Status CheckEither(std::string_view one, std::string_view other) const {
    const std::string text = Lowercase(value);
    if (text != one && text != other) return Expected(fmt::format("{} or {}", one, other));
    return {};
  }

  [[nodiscard]] Result<int> AsLevel() const {
    const std::optional<std::int64_t> number = ParseInt64(value);
    if (!number || !std::in_range<int>(*number)) return Expected("a whole number");
    return static_cast<int>(*number);
  }

  [[nodiscard]] Result<bool> AsBoolean() const {
    WEIR_TRY(CheckEither("true", "false"));
    return Lowercase(value) == "true";
  }

  [[nodiscard]] Result<std::string> AsFolder() const {
    if (!CheckLocation(value)) {
      return Expected(
          "an absolute path or an s3:// URI, which has no #, ? or part that is . or ..");
    }
    return WithoutTrailingSlashes(value);
  }

  [[nodiscard]] Result<ParquetCodec> AsCodec() const {
    using enum ParquetCodec;
    static const std::map<std::string, ParquetCodec> codecs = {{"zstd", kZstd},
                                                               {"snappy", kSnappy},
                                                               {"gzip", kGzip},
                                                               {"lz4", kLz4Raw},
                                                               {"lz4_raw", kLz4Raw},
                                                               {"brotli", kBrotli},
                                                               {"uncompressed", kUncompressed}};
    const auto found = codecs.find(Lowercase(value));
    if (found == codecs.end()) return Expected("zstd, snappy, gzip, lz4, brotli or uncompressed");
    return found->second;
  }

  [[nodiscard]] Result<MetricsMode> AsMetricsMode() const {
    constexpr std::string_view kTruncate = "truncate(";
    const std::string mode = Lowercase(Trim(value));
    if (mode == "none") return MetricsMode{.counts = false, .bound_length = 0};
    if (mode == "counts") return MetricsMode{.bound_length = 0};
    if (mode == "full") return MetricsMode{.bound_length = std::numeric_limits<std::size_t>::max()};
    if (mode.starts_with(kTruncate) && mode.ends_with(')')) {
      const auto length =
          ParseInt64(mode.substr(kTruncate.size(), mode.size() - kTruncate.size() - 1));
      if (length && *length > 0)
        return MetricsMode{.bound_length = static_cast<std::size_t>(*length)};
    }
    return Expected("none, counts, truncate(N) or full");
  }
};

auto Into(auto& option) {
  return [&option](auto value) {
    option = std::move(value);
    return true;
  };
}

/// Returns whether the property is one that is honoured.
Result<bool> Apply(const Property& property, WriteOptions& options) {
  const std::string_view name = property.name;
  if (name == "write.parquet.compression-codec") {
    return property.AsCodec().transform(Into(options.parquet.codec));
  }
  if (name == "write.parquet.compression-level") {
    return property.AsLevel().transform(Into(options.parquet.compression_level));
  }
  if (name == "write.parquet.row-group-size-bytes") {
    return property.AsPositive().transform(Into(options.parquet.row_group_bytes));
  }
  if (name == "write.target-file-size-bytes") {
    return property.AsPositive().transform(Into(options.target_file_bytes));
  }
  if (name == "write.data.path") return property.AsFolder().transform(Into(options.data_folder));
  if (name == "write.metadata.path") {
    return property.AsFolder().transform(Into(options.metadata_folder));
  }
  if (name == "write.metadata.metrics.default") {
    return property.AsMetricsMode().transform(Into(options.default_metrics));
  }
  if (name.starts_with(kColumnMetrics)) {
    const std::string column(name.substr(kColumnMetrics.size()));
    return property.AsMetricsMode().transform(Into(options.column_metrics[column]));
  }
  if (name == "write.metadata.previous-versions-max") {
    return property.AsPositive().transform(Into(options.previous_versions));
  }
  if (name == kDeleteAfterCommit) {
    return property.AsBoolean().transform(Into(options.delete_previous_versions));
  }
  return (name == "write.format.default" || name == "write.delete.format.default") &&
         Lowercase(property.value) == "parquet";
}

Result<bool> Apply(const Property& property, HistoryOptions& options) {
  const std::string_view name = property.name;
  if (name == "history.expire.min-snapshots-to-keep") {
    return property.AsPositive().transform(Into(options.min_snapshots));
  }
  if (name == "history.expire.max-snapshot-age-ms") {
    return property.AsCount().transform(Into(options.max_snapshot_age_millis));
  }
  if (name == "history.expire.max-ref-age-ms") {
    return property.AsCount().transform(Into(options.max_ref_age_millis));
  }
  if (name == "gc.enabled") return property.AsBoolean().transform(Into(options.removes_files));
  return false;
}

/// Whether it is about the SQL statements of other engines, and so asks nothing of weir.
Result<bool> IsForOthers(const Property& property) {
  const auto is_any = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::contains(names, property.name);
  };
  if (is_any({"write.delete.mode", "write.update.mode", "write.merge.mode"})) {
    WEIR_TRY(property.CheckEither("copy-on-write", "merge-on-read"));
    return true;
  }
  if (is_any({"write.delete.isolation-level", "write.update.isolation-level",
              "write.merge.isolation-level"})) {
    WEIR_TRY(property.CheckEither("serializable", "snapshot"));
    return true;
  }
  return false;
}

/// Iceberg ignores the level of a codec that has none.
Status SettleLevel(ParquetOptions& options) {
  static const std::map<ParquetCodec, std::pair<int, int>> ranges = {
      {ParquetCodec::kZstd, {-7, 22}},
      {ParquetCodec::kGzip, {1, 9}},
      {ParquetCodec::kBrotli, {0, 11}}};
  if (!ranges.contains(options.codec)) options.compression_level.reset();
  if (!options.compression_level) return {};
  const auto [lowest, highest] = ranges.at(options.codec);
  if (*options.compression_level >= lowest && *options.compression_level <= highest) return {};
  return Property{"write.parquet.compression-level", std::to_string(*options.compression_level)}
      .Expected(fmt::format("a level of its codec, from {} to {}", lowest, highest));
}

}  // namespace

Result<WriteOptions> ReadWriteOptions(const Properties& properties, const std::string& location) {
  WriteOptions options{.data_folder = location + "/data",
                       .metadata_folder = location + "/metadata"};
  for (const auto& [name, value] : properties) WEIR_TRY(Apply({name, value}, options));
  WEIR_TRY(SettleLevel(options.parquet));
  return options;
}

Result<HistoryOptions> ReadHistoryOptions(const Properties& properties) {
  HistoryOptions options;
  for (const auto& [name, value] : properties) {
    WEIR_TRY(Apply({name, ReadableValue(name, value)}, options));
  }
  return options;
}

Result<Properties> CheckRequestedProperties(Properties properties) {
  if (const auto version = properties.extract("format-version");
      version && ParseInt64(version.mapped()) != kFormatVersion) {
    return NotSupported(
        fmt::format("the table property 'format-version' is '{}', which is not supported",
                    Printable(version.mapped(), 80)),
        "set it to 2, or remove it");
  }
  WriteOptions options;
  for (const auto& [name, value] : properties) {
    WEIR_ASSIGN(const bool is_for_writing, Apply({name, value}, options));
    WEIR_ASSIGN(const bool is_for_others, IsForOthers({name, value}));
    if (!is_for_writing && !is_for_others && name.starts_with("write.")) {
      return NotSupported(
          fmt::format("the table property '{}' = '{}' is not supported", Printable(name),
                      Printable(value, 80)),
          "remove it; docs/iceberg.md and docs/upkeep.md list those that weir takes");
    }
  }
  WEIR_TRY(SettleLevel(options.parquet));
  return properties;
}

Properties NewTableProperties(Properties requested) {
  requested.emplace("write.parquet.compression-codec", "zstd");
  // Each version lists every snapshot, so a stream's old versions would soon outweigh its rows.
  requested.emplace(kDeleteAfterCommit, "true");
  return requested;
}

Status CheckLocation(std::string_view location) {
  WEIR_TRY(CheckUri(location));
  const std::optional<std::string> path = LocalPath(location);
  if (!path && location.find_first_of("#?") != std::string_view::npos) {
    return BadSetting(
        fmt::format("the location '{}' has a # or a ?, at which other engines cut a key short",
                    Printable(location)),
        "use a database, a table and a location without either");
  }
  if (!path || path->starts_with('/')) return {};
  return BadSetting(fmt::format("the location '{}' is relative", Printable(location)),
                    "write an absolute path, which means the same to every reader");
}

}  // namespace weir::iceberg
