#include "weir/iceberg/metadata.h"

#include <gtest/gtest.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "support/matchers.h"

namespace weir::iceberg {
namespace {

Result<TableMetadata> ReadWith(const char* member, const nlohmann::json& value) {
  auto document =
      nlohmann::json::parse(std::ifstream("tests/fixtures/iceberg-positions-v1.metadata.json"));
  document[member] = value;
  return ReadTableMetadata(document, "a table");
}

TEST(TableMetadata, ANumberFromWhichNoWriterCanCountOnIsRefused) {
  EXPECT_THAT(ReadWith("last-column-id", 2'147'483'447), IsOk());
  for (const char* member : {"last-column-id", "last-partition-id"}) {
    EXPECT_THAT(ReadWith(member, 2'147'483'448), FailsWith("table-damaged", "too high"));
    EXPECT_THAT(ReadWith(member, 4'294'967'297), FailsWith("table-damaged", "32 bits"));
  }
  EXPECT_THAT(ReadWith("last-sequence-number", INT64_MAX), FailsWith("table-damaged", "too high"));
}

TEST(TableMetadata, ASnapshotWhoseAgeWouldOverflowIsRefused) {
  const nlohmann::json snapshot = {
      {"snapshot-id", 400}, {"timestamp-ms", INT64_MIN}, {"manifest-list", "list.avro"}};
  EXPECT_THAT(ReadWith("snapshots", nlohmann::json::array({snapshot})),
              FailsWith("table-damaged", "1970"));
}

}  // namespace
}  // namespace weir::iceberg
