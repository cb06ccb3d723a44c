#include "weir/cli/presentation/excerpt.h"

#include <algorithm>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "weir/base/inert.h"
#include "weir/base/secrets.h"
#include "weir/base/text.h"
#include "weir/base/utf16.h"
#include "weir/cli/presentation/table.h"

namespace weir::cli {
namespace {

constexpr std::size_t kWindow = 110;
constexpr std::size_t kBeforeCaret = 70;

bool MentionsSecret(std::string_view line) {
  std::string words(line);
  std::ranges::replace(words, '_', '-');
  std::ranges::replace_if(
      words, [](char c) { return std::string_view("\t\r\"':=,[]{}").contains(c); }, ' ');
  return std::ranges::any_of(Split(words, ' '), NamesSecret);
}

bool HasUrlCredentials(std::string_view line) {
  const std::size_t scheme_end = line.find("://");
  return scheme_end != std::string_view::npos && line.substr(scheme_end).contains('@');
}

std::size_t Indent(std::string_view line) { return line.find_first_not_of(" \t"); }

/// Whether the last of `lines` goes on with the value of a secret setting above it.
bool ContinuesSecret(std::span<const std::string_view> lines) {
  std::size_t indent = Indent(lines.back());
  bool adjacent = true;
  for (const std::string_view above : lines | std::views::reverse | std::views::drop(1)) {
    const std::string_view content = Trim(above);
    if (content.empty()) continue;
    const bool left_open = std::string_view(":|>-\\").contains(content.back()) ||
                           std::ranges::count(content, '"') % 2 == 1 ||
                           std::ranges::count(content, '\'') % 2 == 1;
    const bool encloses = Indent(above) < indent;
    if ((encloses || (adjacent && left_open)) && MentionsSecret(above)) return true;
    indent = std::min(indent, Indent(above));
    adjacent = false;
  }
  return false;
}

bool MayHoldSecret(std::span<const std::string_view> lines) {
  const std::string_view line = lines.back();
  return MentionsSecret(line) || HasUrlCredentials(line) || MaskSecrets(line) != line ||
         ContinuesSecret(lines);
}

/// The offset of the first byte after `count` characters.
std::size_t SkipCharacters(std::string_view text, std::size_t count) {
  for (std::size_t offset = 0; offset < text.size(); ++offset) {
    const bool starts_character = (static_cast<unsigned char>(text[offset]) & 0xC0U) != 0x80U;
    if (starts_character && count-- == 0) return offset;
  }
  return text.size();
}

}  // namespace

std::optional<Excerpt> CutExcerpt(std::string_view file, int line, int column) {
  if (file.starts_with(kByteOrderMark)) file.remove_prefix(kByteOrderMark.size());
  std::vector<std::string_view> lines = Split(file, '\n');
  if (line < 1 || std::cmp_greater(line, lines.size())) return std::nullopt;
  lines.resize(line);
  if (Trim(lines.back()).empty() || MayHoldSecret(lines)) return std::nullopt;

  std::string_view text = lines.back();
  if (text.ends_with('\r')) text.remove_suffix(1);
  const auto caret = static_cast<std::size_t>(std::max(column, 1) - 1);
  const bool fits = SkipCharacters(text, kWindow) == text.size();
  const std::size_t skipped = fits || caret < kBeforeCaret ? 0 : caret - kBeforeCaret;
  text.remove_prefix(SkipCharacters(text, skipped));
  const std::string opening = skipped == 0 ? "" : "...";
  const std::string before = LogText(text.substr(0, SkipCharacters(text, caret - skipped)));
  return Excerpt{.text = opening + LogText(text, kWindow),
                 .caret_indent = DisplayWidth(opening + before)};
}

}  // namespace weir::cli
