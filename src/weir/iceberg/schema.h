#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "weir/base/result.h"
#include "weir/model/type.h"

namespace weir::iceberg {

/// Iceberg's name of a stored type: "decimal(18, 2)", "timestamptz", "struct".
std::string TypeName(const Type& type);

/// Gives every field an id, counting from 1, and returns the last.
int AssignFieldIds(Schema& fields);

/// The fields must have ids.
nlohmann::json SchemaToJson(const Schema& fields, int schema_id);

/// `fixed[N]` is a binary with a `max_length`, and a type that the model lacks is kUnsupported.
/// Throws nlohmann::json::exception if a member is missing or has the wrong type.
Result<Schema> SchemaFromJson(const nlohmann::json& json);

}  // namespace weir::iceberg
