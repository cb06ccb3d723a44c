#include "weir/base/inert.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdint>

#include "weir/base/text.h"

namespace weir {
namespace {

/// `character` is well-formed UTF-8.
std::uint32_t CodePoint(std::string_view character) {
  const auto lead = static_cast<unsigned char>(character[0]);
  std::uint32_t code = lead & (0x7FU >> std::countl_one(lead));
  for (const char byte : character.substr(1)) code = (code << 6U) | (byte & 0x3FU);
  return code;
}

bool Acts(std::uint32_t code) {
  const bool is_control = code < 0x20 || (code >= 0x7F && code < 0xA0);
  const bool ends_line = code == 0x2028 || code == 0x2029;
  const bool reorders = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return (is_control && code != '\n' && code != '\t') || ends_line || reorders;
}

}  // namespace

std::string Inert(std::string_view text) {
  std::string inert;
  while (!text.empty()) {
    const int length = std::max(std::countl_one(static_cast<unsigned char>(text[0])), 1);
    std::string_view character = text.substr(0, length);
    if (!IsUtf8(character)) {
      character = text.substr(0, 1);
      inert += Printable(character);
    } else if (const std::uint32_t code = CodePoint(character); Acts(code)) {
      inert += fmt::format("\\u{:04x}", code);
    } else {
      inert += character;
    }
    text.remove_prefix(character.size());
  }
  return inert;
}

std::string InertLine(std::string_view text, std::size_t max_characters) {
  return Inert(Printable(text, max_characters));
}

std::string LogText(std::string_view text, std::size_t max_characters) {
  std::string line = InertLine(text, max_characters);
  for (auto at = line.find("##["); at != std::string::npos; at = line.find("##[", at)) {
    line.replace(at + 2, 1, "\\x5b");
  }
  return line;
}

std::string LogPath(std::string_view path) {
  // The runner skips blanks of any script first.
  const auto* const start = std::ranges::find_if(path, [](char c) { return c > ' ' && c <= '~'; });
  return (std::string_view(start, path.end()).starts_with("::") ? "./" : "") + LogText(path);
}

}  // namespace weir
