#pragma once

#include <cstdint>
#include <string>

#include "weir/connector/iceberg/key_hash.h"
#include "weir/iceberg/partition.h"

namespace weir {

/// What a position delete must know of a data file.
struct RowFile {
  std::string uri;
  iceberg::Partition partition;
};

/// A row of one of a list of files; by default, none.
struct RowPlace {
  static constexpr std::uint32_t kNoFile = (1U << 28U) - 1;

  static RowPlace Of(std::size_t file, std::int64_t position) {
    return {.file = file, .position = static_cast<std::uint64_t>(position)};
  }

  std::uint64_t file : 28 = kNoFile;
  std::uint64_t position : 36 = 0;

  [[nodiscard]] bool exists() const { return file != kNoFile; }
  bool operator==(const RowPlace&) const = default;
};

struct KeyedRow {
  KeyHash key;
  RowPlace row;
};

}  // namespace weir
