#include "weir/iceberg/manifest_schemas.h"

#include <string_view>
#include <utility>

#include "weir/iceberg/json.h"
#include "weir/iceberg/partition_tuple.h"

namespace weir::iceberg {
namespace {

Json Required(int id, std::string_view name, Json type) {
  return {{"field-id", id}, {"name", name}, {"type", std::move(type)}};
}

Json Optional(int id, std::string_view name, Json type) {
  Json field = Required(id, name, Json::array({"null", std::move(type)}));
  field["default"] = nullptr;
  return field;
}

Json Record(std::string_view name, Json::array_t fields) {
  return {{"type", "record"}, {"name", name}, {"fields", std::move(fields)}};
}

Json List(int element_id, Json element) {
  return {{"type", "array"}, {"element-id", element_id}, {"items", std::move(element)}};
}

/// Avro's own maps have only strings for keys.
Json MapByFieldId(int key_id, int value_id, std::string_view value_type) {
  return {
      {"type", "array"},
      {"logicalType", "map"},
      {"items", Record(fmt::format("k{}_v{}", key_id, value_id),
                       {Required(key_id, "key", "int"), Required(value_id, "value", value_type)})}};
}

/// Stands for the one part that depends on the spec.
constexpr std::string_view kTuple = "TUPLE";

Json EntrySchema() {
  const Json data_file = Record(
      "r2",
      {Required(134, "content", "int"), Required(100, "file_path", "string"),
       Required(101, "file_format", "string"), Required(102, "partition", kTuple),
       Required(103, "record_count", "long"), Required(104, "file_size_in_bytes", "long"),
       Optional(108, "column_sizes", MapByFieldId(117, 118, "long")),
       Optional(109, "value_counts", MapByFieldId(119, 120, "long")),
       Optional(110, "null_value_counts", MapByFieldId(121, 122, "long")),
       Optional(137, "nan_value_counts", MapByFieldId(138, 139, "long")),
       Optional(125, "lower_bounds", MapByFieldId(126, 127, "bytes")),
       Optional(128, "upper_bounds", MapByFieldId(129, 130, "bytes")),
       Optional(131, "key_metadata", "bytes"), Optional(132, "split_offsets", List(133, "long")),
       Optional(135, "equality_ids", List(136, "int")), Optional(140, "sort_order_id", "int"),
       Optional(143, "referenced_data_file", "string")});
  return Record("manifest_entry",
                {Required(0, "status", "int"), Optional(1, "snapshot_id", "long"),
                 Optional(3, "sequence_number", "long"),
                 Optional(4, "file_sequence_number", "long"), Required(2, "data_file", data_file)});
}

Json ListSchema() {
  const Json summary = Record(
      "r508", {Required(509, "contains_null", "boolean"), Optional(518, "contains_nan", "boolean"),
               Optional(510, "lower_bound", "bytes"), Optional(511, "upper_bound", "bytes")});
  return Record(
      "manifest_file",
      {Required(500, "manifest_path", "string"), Required(501, "manifest_length", "long"),
       Required(502, "partition_spec_id", "int"), Required(517, "content", "int"),
       Required(515, "sequence_number", "long"), Required(516, "min_sequence_number", "long"),
       Required(503, "added_snapshot_id", "long"), Required(504, "added_files_count", "int"),
       Required(505, "existing_files_count", "int"), Required(506, "deleted_files_count", "int"),
       Required(512, "added_rows_count", "long"), Required(513, "existing_rows_count", "long"),
       Required(514, "deleted_rows_count", "long"), Optional(507, "partitions", List(508, summary)),
       Optional(519, "key_metadata", "bytes")});
}

}  // namespace

Result<std::string> ManifestSchema(const PartitionSpec& spec) {
  static const std::string common = EntrySchema().dump();
  WEIR_ASSIGN(const std::string tuple, WriteJson(TupleSchema(spec)));
  const std::string quoted = Json(kTuple).dump();
  return std::string(common).replace(common.find(quoted), quoted.size(), tuple);
}

const std::string& ManifestListSchema() {
  static const std::string schema = ListSchema().dump();
  return schema;
}

}  // namespace weir::iceberg
