#include "weir/infer/identifiers.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "weir/base/text.h"

namespace weir {
namespace {

/// Before a suffix that makes it unique. A key may be a whole sentence.
constexpr std::size_t kLongestMadeName = 64;

bool IsDigit(char32_t c) { return c >= '0' && c <= '9'; }

bool IsNameCharacter(char32_t c) {
  return IsDigit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

bool IsName(std::string_view key) {
  return !key.empty() && !IsDigit(key[0]) && std::ranges::all_of(key, IsNameCharacter);
}

/// Takes the first character of `text`, which is not empty. A stray byte stands for itself.
char32_t TakeCharacter(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t length = std::countl_one(lead);
  if (length < 2 || !IsUtf8(text.substr(0, length))) {
    text.remove_prefix(1);
    return lead;
  }
  char32_t code = lead & (0xFFU >> length);
  for (const char byte : text.substr(1, length - 1)) code = (code << 6U) | (byte & 0x3FU);
  text.remove_prefix(length);
  return code;
}

/// A letter of Latin-1 without its accent; empty for any other character.
std::string_view PlainLetter(char32_t c) {
  constexpr char32_t kFirst = 0xC0;
  static const std::vector<std::string_view> letters = Split(
      "A,A,A,A,A,A,AE,C,E,E,E,E,I,I,I,I,D,N,O,O,O,O,O,,O,U,U,U,U,Y,Th,ss,"
      "a,a,a,a,a,a,ae,c,e,e,e,e,i,i,i,i,d,n,o,o,o,o,o,,o,u,u,u,u,y,th,y",
      ',');
  return c >= kFirst && c - kFirst < letters.size() ? letters[c - kFirst] : "";
}

/// The key's words, joined by `_`. A character of another script is a word, spelt by its number.
std::string MakeName(std::string_view key) {
  std::string name;
  bool starts_word = false;
  const auto append = [&](std::string_view text) {
    if (std::exchange(starts_word, false) && !name.empty() && !name.ends_with('_')) name += '_';
    name += text;
  };
  while (!key.empty() && name.size() < kLongestMadeName) {
    const char32_t c = TakeCharacter(key);
    if (IsNameCharacter(c)) {
      append(std::string(1, static_cast<char>(c)));
    } else if (const std::string_view letter = PlainLetter(c); !letter.empty()) {
      append(letter);
    } else {
      starts_word = true;
      if (c > 0xFF) append(fmt::format("u{:04x}", static_cast<std::uint32_t>(c)));
      starts_word = true;
    }
  }
  if (name.empty()) return "field";
  return IsDigit(name[0]) ? "_" + name : name;
}

}  // namespace

std::vector<std::string> Identifiers(std::span<const std::string> keys) {
  std::vector<std::string> names(keys.size());
  std::set<std::string> taken;
  const auto take = [&](const std::string& name) { return taken.insert(Lowercase(name)).second; };
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (IsName(keys[i]) && take(keys[i])) names[i] = keys[i];
  }
  std::map<std::string, int> last_suffixes;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (!names[i].empty()) continue;
    const std::string stem = MakeName(keys[i]);
    int& suffix = last_suffixes.try_emplace(Lowercase(stem), 1).first->second;
    names[i] = stem;
    while (!take(names[i])) names[i] = fmt::format("{}_{}", stem, ++suffix);
  }
  return names;
}

void NameAsIdentifiers(Schema& fields) {
  std::vector<std::string> names = Identifiers(FieldNames(fields));
  for (std::size_t i = 0; i < fields.size(); ++i) {
    Field& field = fields[i];
    if (names[i] != field.name && !field.source_name) field.source_name = field.name;
    field.name = std::move(names[i]);
    NameAsIdentifiers(field.type.children);
  }
}

}  // namespace weir
