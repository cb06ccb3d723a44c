#include "weir/infer/sampler_maps.h"

#include <algorithm>
#include <bit>

#include "weir/base/datetime.h"
#include "weir/document/regex.h"

namespace weir::sampler {
namespace {

std::int64_t Appearances(const Shape& member) { return member.values + member.nulls; }

bool KeysLookLikeData(const Shape& object) {
  // A number, date or address; a UUID or hash; an email address; a URL.
  static const Regex data(
      R"(\A(?:[-+]?\d[-\d.:/ ]*+|[[:xdigit:]-]{16,}+|[^@\s]++@[^@\s.]++\.\S++|\w++://.*+)\z)");
  // `iso3166` has digits too, but does not come and go.
  static const Regex serial(R"(\d\D*+\d\D*+\d)");
  const std::int64_t count = std::ranges::count_if(object.children, [&](const Shape& member) {
    return data.Matches(member.key) || ParseTimestamp(member.key) ||
           (2 * Appearances(member) <= object.values && serial.Matches(member.key));
  });
  return 3 * count > 2 * std::ssize(object.children);
}

std::int64_t MemberAppearances(const Shape& object) {
  std::int64_t count = 0;
  for (const Shape& member : object.children) count += Appearances(member);
  return count;
}

/// Whether there are `least` keys, and most are new where they appear.
bool KeysSeldomRecur(const Shape& object, std::int64_t least) {
  const std::int64_t keys = std::ssize(object.children);
  return object.values >= 3 && keys >= least && 2 * MemberAppearances(object) < 3 * keys;
}

bool KeysVary(const Shape& object) {
  constexpr std::int64_t kFewKeys = 6;
  constexpr std::int64_t kManyKeys = 10;
  const std::int64_t keys = std::ssize(object.children);
  return KeysSeldomRecur(object, kFewKeys) ||
         (keys >= kManyKeys && 3 * MemberAppearances(object) <= keys * object.values);
}

bool MembersAreAlike(const Shape& object) {
  const Shape merged = object.MergedMembers();
  if (merged.is_json || std::popcount(merged.kinds) > 1) return false;
  if (!merged.is_struct()) return true;
  const auto width = [](const Shape& member) { return member.children.size(); };
  const std::size_t widest = width(*std::ranges::max_element(object.children, {}, width));
  return width(merged) <= 2 * widest || KeysLookLikeData(merged) || KeysSeldomRecur(merged, 0);
}

/// Empty for a struct.
std::string_view WhyMap(const Shape& object) {
  // So many that no type of value speaks for a struct.
  constexpr std::int64_t kEndlessKeys = 50;
  if (object.children.empty()) return "always empty in the sample";
  if (KeysLookLikeData(object)) return "its keys look like data";
  if (KeysSeldomRecur(object, kEndlessKeys) || (KeysVary(object) && MembersAreAlike(object))) {
    return "its keys vary";
  }
  return {};
}

}  // namespace

void FindMaps(Shape& shape) {
  if (shape.is_struct()) {
    if (const std::string_view why = WhyMap(shape); !why.empty()) shape.Fold(why);
  }
  for (Shape& child : shape.children) FindMaps(child);
}

}  // namespace weir::sampler
