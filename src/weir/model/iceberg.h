#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "weir/base/diagnostic.h"

namespace weir {

enum class CatalogKind : std::uint8_t { kHadoop, kRest };

enum class TransformKind : std::uint8_t {
  kIdentity,
  kBucket,
  kTruncate,
  kYear,
  kMonth,
  kDay,
  kHour,
  kVoid,
  /// One that another engine gave a table, and weir cannot apply.
  kUnknown,
};

struct PartitionTransform {
  TransformKind kind = TransformKind::kIdentity;
  /// The number of buckets, or the width.
  int parameter = 0;

  bool operator==(const PartitionTransform&) const = default;
};

/// One field of the partition spec that a file asks for.
struct PartitionTerm {
  /// An output column, or a field within its structs: `customer.country`.
  std::string column;
  PartitionTransform transform;
  /// Empty for the name that Iceberg gives by default.
  std::string name;
  Location location;
};

/// How a keyed table is told that a row is gone.
enum class DeleteMode : std::uint8_t { kPosition, kEquality };

/// What is absent is left to the table's properties, and then to weir's defaults.
struct UpkeepSpec {
  /// Whether `weir run` does it. If absent, it does on a table that weir created.
  std::optional<bool> enabled;
  std::optional<bool> compacts;
  std::optional<std::int64_t> target_file_bytes;
  std::optional<std::chrono::milliseconds> max_snapshot_age;
  std::optional<std::int64_t> min_snapshots;

  bool operator==(const UpkeepSpec&) const = default;
};

struct IcebergSinkSpec {
  /// Glue is a REST catalog, with the address and the properties that reach it.
  CatalogKind catalog = CatalogKind::kRest;
  std::string uri;
  /// Hadoop: a local folder. REST: what the catalog calls the warehouse; may be empty.
  std::string warehouse;
  std::string database;
  std::string table;
  /// Where a new table's files go; empty leaves it to the catalog.
  std::string location;
  /// The catalog chooses none, so that a table cannot be created without `location`.
  bool needs_location = false;
  /// Both by Iceberg's names.
  std::map<std::string, std::string> table_properties;
  std::map<std::string, std::string> catalog_properties;
  /// Whether a table that is not there is created, rather than an error.
  bool creates_table = true;
  /// Whether a table's schema is changed to fit, where Iceberg allows that.
  bool evolves = true;
  /// If absent, a table keeps the spec that it has, and a new one has no partitions.
  std::optional<std::vector<PartitionTerm>> partitions;
  DeleteMode deletes = DeleteMode::kPosition;
  UpkeepSpec upkeep;
};

}  // namespace weir
