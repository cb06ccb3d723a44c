#pragma once

#include <string>
#include <string_view>

namespace weir::flink {

std::string Sha256Hex(std::string_view bytes);

}  // namespace weir::flink
