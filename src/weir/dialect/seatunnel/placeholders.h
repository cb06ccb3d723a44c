#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "weir/dialect/seatunnel/plugin.h"
#include "weir/document/node.h"

namespace weir::seatunnel {

inline constexpr std::array<std::string_view, 8> kPlaceholders = {
    "database_name",   "schema_name", "table_name", "schema_full_name",
    "table_full_name", "primary_key", "unique_key", "field_names"};

/// A sink's `block` as it is for `table`, whose `columns` may be unknown. A list of names that the
/// table does not have stays as it was written, unless it has a default.
Node ResolvePlaceholders(Node block, const SourceTable& table,
                         std::span<const std::string> columns);

/// Whether the table's names would take `path` out of the folder that it spells: by `..`, or by
/// making it absolute.
bool LeavesFolder(const std::string& path, const SourceTable& table,
                  std::span<const std::string> columns);

}  // namespace weir::seatunnel
