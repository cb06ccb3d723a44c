#include "weir/base/utf16.h"

#include <algorithm>
#include <array>
#include <cstdint>

namespace weir {
namespace {

using namespace std::string_view_literals;

std::uint32_t UnitAt(std::string_view bytes, std::size_t at, std::endian order) {
  const std::size_t high = order == std::endian::little ? 1 : 0;
  return (static_cast<unsigned char>(bytes[at + high]) * 256U) +
         static_cast<unsigned char>(bytes[at + 1 - high]);
}

void AppendUtf8(std::uint32_t character, std::string& text) {
  constexpr std::array<std::uint32_t, 3> kLongerFrom = {0x80, 0x800, 0x10000};
  constexpr std::array<std::uint32_t, 4> kLeads = {0x00, 0xC0, 0xE0, 0xF0};
  auto following = static_cast<std::size_t>(std::ranges::upper_bound(kLongerFrom, character) -
                                            kLongerFrom.begin());
  text += static_cast<char>(kLeads[following] | (character >> (6 * following)));
  while (following-- > 0) {
    text += static_cast<char>(0x80U | ((character >> (6 * following)) & 0x3FU));
  }
}

}  // namespace

std::optional<std::endian> Utf16OrderByMark(std::string_view head) {
  if (head.starts_with("\xFE\xFF")) return std::endian::big;
  if (head.starts_with("\xFF\xFE") && head.substr(2, 2) != "\0\0"sv) return std::endian::little;
  return std::nullopt;
}

std::optional<std::endian> Utf16OrderByZeros(std::string_view head, std::size_t characters) {
  if (head.size() < 2 * characters) return std::nullopt;
  const std::endian order = head.starts_with('\0') ? std::endian::big : std::endian::little;
  for (std::size_t index = 0; index < characters; ++index) {
    const std::uint32_t unit = UnitAt(head, 2 * index, order);
    if (unit == 0 || unit > 0x7F) return std::nullopt;
  }
  return order;
}

std::size_t AppendFromUtf16(std::string_view bytes, std::endian order, bool last,
                            std::string& text) {
  std::size_t at = 0;
  for (; at + 2 <= bytes.size(); at += 2) {
    std::uint32_t character = UnitAt(bytes, at, order);
    if ((character & 0xFC00U) == 0xD800) {
      if (at + 4 > bytes.size()) break;
      if (const std::uint32_t low = UnitAt(bytes, at + 2, order); (low & 0xFC00U) == 0xDC00) {
        at += 2;
        character = 0x10000 + ((character & 0x3FFU) << 10U) + (low & 0x3FFU);
      }
    }
    AppendUtf8(character, text);
  }
  if (!last || at == bytes.size()) return at;
  text += '\xFF';
  return bytes.size();
}

}  // namespace weir
