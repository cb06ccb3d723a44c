#pragma once

#include <string>
#include <string_view>

#include "weir/base/datetime.h"
#include "weir/columnar/number.h"
#include "weir/format/avro/schema.h"

// Writing values whose encoding depends on their type. Each says whether the type holds the value.

namespace weir::avro {

/// As a decimal at the type's scale, on bytes or on a fixed; or at any scale, as a variable one.
bool AppendDecimal(const Node& type, Int128 unscaled, int scale, std::string& out);

/// As a date, a time or a timestamp, which must have all of its digits.
bool AppendCount(const Node& type, Instant instant, std::string& out);

/// As a string, bytes, a fixed, or the symbol of an enum.
bool AppendSized(const Node& type, std::string_view bytes, std::string& out);

}  // namespace weir::avro
