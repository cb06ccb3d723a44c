#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/model/type.h"

namespace weir::iceberg {

/// Iceberg's name of a stored type: "decimal(18, 2)", "timestamptz", "struct".
std::string TypeName(const Type& type);

/// Gives every field an id, counting from 1, and returns the last.
int AssignFieldIds(Schema& fields);

/// The fields must have ids. Those up to `last_stored_id` are a table's own, in which a binary with
/// a `max_length` is `fixed[N]`.
nlohmann::json SchemaToJson(const Schema& fields, int schema_id, int last_stored_id = 0);

/// The field with this id, after the structs that hold it. Empty if there is none, or it is within
/// a list or a map.
std::vector<const Field*> PathToField(const Schema& fields, int id);

/// `fixed[N]` is a binary with a `max_length`, and a type that the model lacks is kUnsupported.
/// Throws nlohmann::json::exception if a member is missing or has the wrong type.
Result<Schema> SchemaFromJson(const nlohmann::json& json);

}  // namespace weir::iceberg
