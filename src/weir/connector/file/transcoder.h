#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace weir::file {

/// When a text is taken for UTF-16.
enum class Utf16 : std::uint8_t {
  kNever,
  kByMark,
  /// For a format in which NUL cannot stand.
  kByMarkOrZeros,
};

/// Tells a text's encoding by its beginning, and gives it in UTF-8, however it is cut into parts.
class Transcoder {
 public:
  explicit Transcoder(Utf16 utf16 = Utf16::kNever) : utf16_(utf16) {}

  /// Appends to `text` all that can be told by now. An empty part is the end.
  void Append(std::string_view part, std::string& text);

  [[nodiscard]] bool is_utf16() const { return order_.has_value(); }
  /// Whether the parts to come may go around it.
  [[nodiscard]] bool is_idle() const { return utf16_ == Utf16::kNever && !order_; }

 private:
  /// kNever once the text's beginning has been seen.
  Utf16 utf16_;
  std::optional<std::endian> order_;
  /// Too few bytes to tell the encoding by, or a part of a character.
  std::string undecoded_;
};

}  // namespace weir::file
