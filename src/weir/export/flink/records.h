#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "weir/plan/plan.h"

namespace weir::flink {

enum class KeyReading : std::uint8_t {
  /// No output reads the key.
  kNone,
  kRaw,
  /// Its JSON is read raw and taken apart in SQL, so that a record with no key is kept.
  kJsonText,
  /// Flink's JSON or Avro format reads it, and drops a record that has no key.
  kFormat,
};

/// A scalar of the source that some output needs.
struct UsedScalar {
  const Field* field = nullptr;
  std::string path;
  bool is_avro = false;
  /// It is in an array or map that is read whole, where SQL can only apply a bare CAST to it.
  bool is_enclosed = false;
};

/// How Flink's formats are asked to read a record. Points into its plan.
struct Records {
  /// One for each of Plan::source, alike in shape, with the names and types that the formats get.
  /// Where a format would change a value in silence, that is a type which SQL then converts.
  Schema wire;
  KeyReading key_reading = KeyReading::kNone;
  /// The column that has the raw key.
  std::string key_name;
  /// Those of Plan::source that come from the key, and that some output needs.
  std::vector<int> key_columns;
  /// A name that no column has.
  std::string event_time_name;
  std::vector<UsedScalar> used;
};

Records PlanRecords(const Plan& plan);

/// Whether that one of Plan::source comes from the record's key.
bool IsKeyColumn(const Plan& plan, int column);

/// The Kafka table's columns, but for its event time.
std::vector<std::string> DeclareColumns(const Plan& plan, const Records& records);
Properties FormatOptions(const Plan& plan, const Records& records);

}  // namespace weir::flink
