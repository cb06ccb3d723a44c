#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "weir/base/result.h"
#include "weir/fluss/value_view.h"

// Fluss's binary forms of a row. Each function appends to `out`.

namespace weir::fluss {

/// `table.kv.format`.
enum class RowFormat : std::uint8_t { kCompacted, kIndexed };

Result<RowFormat> RowFormatOf(const Table& table);

/// In an indexed row, a CHAR(n) holds n bytes at most. A BINARY(n) holds n exactly.
void AppendRow(RowFormat format, std::span<const ValueView> columns, std::int64_t row,
               std::string& out);

/// One value, which is not null, as a compacted row holds it.
void AppendCompacted(const ValueView& column, std::int64_t row, std::string& out);

/// The `chosen` columns, which are scalars, as Paimon's binary row of an insert.
void AppendPaimonRow(std::span<const ValueView> columns, std::span<const int> chosen,
                     std::int64_t row, std::string& out);

}  // namespace weir::fluss
