#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

// The answers of Flink and kubectl, read by JSON Pointer so that one of another shape is empty and
// throws nothing.

namespace weir::deploy {

inline const nlohmann::json& JsonAt(const nlohmann::json& answer, std::string_view pointer) {
  static const nlohmann::json kNothing;
  const nlohmann::json::json_pointer path{std::string(pointer)};
  return answer.contains(path) ? answer.at(path) : kNothing;
}

inline std::string TextAt(const nlohmann::json& answer, std::string_view pointer) {
  const nlohmann::json& value = JsonAt(answer, pointer);
  return value.is_string() ? value.get<std::string>() : std::string();
}

inline std::int64_t NumberAt(const nlohmann::json& answer, std::string_view pointer) {
  const nlohmann::json& value = JsonAt(answer, pointer);
  return value.is_number_integer() ? value.get<std::int64_t>() : 0;
}

}  // namespace weir::deploy
