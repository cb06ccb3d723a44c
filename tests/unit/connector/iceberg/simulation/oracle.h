#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/iceberg/catalog.h"

namespace weir::simulation {

inline constexpr std::array kPipelines = {"first", "second"};

struct Row {
  std::int64_t id = 0;
  std::int64_t region = 0;
  /// No two events have the same.
  std::int64_t serial = 0;

  auto operator<=>(const Row&) const = default;
};

struct Event {
  Row row;
  bool deletes = false;
};

/// The input of each pipeline, and what the table must hold of it.
class Oracle {
 public:
  Oracle(std::uint64_t seed, bool is_keyed) : random_(seed), is_keyed_(is_keyed) {}

  /// An input has no end, and is the same whenever it is read.
  Event EventAt(const std::string& pipeline, std::int64_t offset);
  /// How much of its input the table holds.
  std::int64_t Landed(const std::string& pipeline) { return landed_[pipeline]; }

  /// How many of its commits have landed, with rows or without.
  int Commits(const std::string& pipeline) { return commits_[pipeline]; }

  /// Applies the events up to the positions that the update stores.
  void NoteLanding(const iceberg::TableUpdate& update);

  /// Every file of every snapshot is there and whole, and the totals of its summary are right.
  [[nodiscard]] Status CheckFiles(const iceberg::Table& table);
  [[nodiscard]] Status CheckRows(const iceberg::Table& table) const;

 private:
  using Sizes = std::map<std::string, std::int64_t>;

  Result<Sizes> FilesOf(const iceberg::Table& table, const iceberg::Snapshot& snapshot);

  std::mt19937_64 random_;
  bool is_keyed_;
  std::int64_t last_serial_ = 0;
  std::map<std::string, std::vector<Event>> inputs_;
  std::map<std::string, std::int64_t> landed_;
  std::map<std::string, int> commits_;
  /// By id, or by serial if there is no key.
  std::map<std::int64_t, Row> rows_;
  Status history_;
  /// By manifest list.
  std::map<std::string, Sizes> files_;
};

std::unexpected<Error> Violation(std::string message);

}  // namespace weir::simulation
