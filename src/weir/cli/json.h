#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weir::cli {

/// JSON as text, so that rows can go in as they were encoded, with their decimals exact. Strings
/// have their secrets masked.
class Json {
 public:
  using Members = std::vector<std::pair<std::string, Json>>;

  // NOLINTBEGIN(google-explicit-constructor): values are listed bare.
  Json() = default;
  Json(const std::string& text);
  Json(const char* text) : Json(std::string(text)) {}
  Json(bool value);
  Json(std::int64_t number);
  Json(double number);
  template <typename T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}
  // NOLINTEND(google-explicit-constructor)

  static Json Object(const Members& members);
  static Json Array(std::span<const Json> elements);
  static Json Strings(std::span<const std::string> elements);
  /// Null if `text` is empty.
  static Json StringOrNull(const std::string& text);
  /// For a text that holds no secret, in which masking would garble a name that spells one.
  static Json Unmasked(std::string_view text);
  /// `text` is JSON already, and is not masked.
  static Json Raw(std::string text);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_ = "null";
};

}  // namespace weir::cli
