#include "weir/document/pointer.h"

#include <charconv>
#include <span>
#include <string>
#include <vector>

#include "weir/base/text.h"
#include "weir/document/regex.h"

namespace weir {
namespace {

std::string Unescape(std::string_view step) {
  static const Regex escape("~[01]|%[0-9A-Fa-f]{2}");
  std::string name;
  std::string_view::iterator copied = step.begin();
  for (const Regex::Match& match : escape.FindAll(step)) {
    const std::string_view code = match[0];
    unsigned char character = code == "~0" ? '~' : '/';
    if (code.starts_with('%')) std::from_chars(code.begin() + 1, code.end(), character, 16);
    name.append(copied, code.begin()).push_back(static_cast<char>(character));
    copied = code.end();
  }
  return name.append(copied, step.end());
}

}  // namespace

const Node& FollowPointer(const Node& root, std::string_view pointer) {
  static const Node absent;
  const std::vector<std::string_view> steps = Split(pointer, '/');
  if (!steps[0].empty()) return absent;
  const Node* target = &root;
  for (const std::string_view step : std::span(steps).subspan(1)) {
    const auto index = static_cast<std::size_t>(ParseInt64(step).value_or(-1));
    const std::span<const Node> items = target->items();
    target = index < items.size() ? &items[index] : &(*target)[Unescape(step)];
  }
  return *target;
}

}  // namespace weir
