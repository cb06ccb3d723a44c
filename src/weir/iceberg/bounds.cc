#include "weir/iceberg/bounds.h"

#include <bit>
#include <cstdint>

namespace weir::iceberg {
namespace {

bool StartsCodePoint(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

std::uint32_t PopCodePoint(std::string& text) {
  std::uint32_t code_point = 0;
  for (unsigned shift = 0; !text.empty(); shift += 6) {
    const auto byte = static_cast<unsigned char>(text.back());
    text.pop_back();
    // What follows a byte's leading ones is payload.
    code_point |= (byte & (0xFFU >> static_cast<unsigned>(std::countl_one(byte)))) << shift;
    if (StartsCodePoint(static_cast<char>(byte))) break;
  }
  return code_point;
}

void PushCodePoint(std::string& text, std::uint32_t code_point) {
  if (code_point < 0x80) {
    text += static_cast<char>(code_point);
    return;
  }
  const unsigned trailing = 1 + (code_point >= 0x800 ? 1 : 0) + (code_point >= 0x10000 ? 1 : 0);
  text += static_cast<char>((0xFF80U >> trailing) | (code_point >> (6 * trailing)));
  for (unsigned left = trailing; left > 0; --left) {
    text += static_cast<char>(0x80U | ((code_point >> (6 * (left - 1))) & 0x3FU));
  }
}

}  // namespace

std::string_view FirstCodePoints(std::string_view text, std::size_t count) {
  std::size_t end = 0;
  for (std::size_t seen = 0; end < text.size(); ++end) {
    if (StartsCodePoint(text[end]) && seen++ == count) break;
  }
  return text.substr(0, end);
}

std::string_view WithoutSignExtension(std::string_view bytes) {
  while (bytes.size() > 1 && bytes[0] == (static_cast<signed char>(bytes[1]) < 0 ? '\xFF' : '\0')) {
    bytes.remove_prefix(1);
  }
  return bytes;
}

std::string LowerStringBound(std::string_view text, std::size_t length) {
  return std::string(FirstCodePoints(text, length));
}

std::optional<std::string> UpperStringBound(std::string_view text, std::size_t length) {
  constexpr std::uint32_t kFirstSurrogate = 0xD800;
  constexpr std::uint32_t kAfterSurrogates = 0xE000;
  constexpr std::uint32_t kLastCodePoint = 0x10FFFF;
  std::string bound = LowerStringBound(text, length);
  if (bound.size() == text.size()) return bound;
  while (!bound.empty()) {
    const std::uint32_t next = PopCodePoint(bound) + 1;
    if (next > kLastCodePoint) continue;
    PushCodePoint(bound, next == kFirstSurrogate ? kAfterSurrogates : next);
    return bound;
  }
  return std::nullopt;
}

std::optional<std::string> UpperBinaryBound(std::string_view bytes, std::size_t length) {
  if (bytes.size() <= length) return std::string(bytes);
  const std::size_t last = bytes.substr(0, length).find_last_not_of('\xFF');
  if (last == std::string_view::npos) return std::nullopt;
  std::string bound(bytes.substr(0, last + 1));
  bound.back() = static_cast<char>(static_cast<unsigned char>(bound.back()) + 1);
  return bound;
}

}  // namespace weir::iceberg
