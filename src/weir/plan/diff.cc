#include "weir/plan/diff.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "weir/plan/diff/output.h"

namespace weir::diff {
namespace {

std::string IdOf(const Outline& outline) { return outline.plan ? outline.plan->pipeline.id : ""; }

/// What two outputs must share to be taken for one.
struct Likeness {
  bool name = false;
  bool id = false;
  bool place = false;

  [[nodiscard]] bool Holds(const Outline& left, const Outline& right) const {
    return (!name || left.sink.name == right.sink.name) && (!id || IdOf(left) == IdOf(right)) &&
           (!place || (left.place == right.place && !left.place.empty()));
  }
};

/// For each of `after`, what it was; null if it is new.
std::vector<const Outline*> Match(std::span<const Outline> before, std::span<const Outline> after) {
  if (before.size() == 1 && after.size() == 1) return {before.data()};
  constexpr std::array<Likeness, 5> kStrongestFirst = {{{.name = true, .id = true, .place = true},
                                                        {.name = true, .id = true},
                                                        {.name = true, .place = true},
                                                        {.name = true},
                                                        {.place = true}}};
  std::vector<const Outline*> unmatched;
  for (const Outline& outline : before) unmatched.push_back(&outline);
  std::vector<const Outline*> matches(after.size());
  for (const Likeness& likeness : kStrongestFirst) {
    for (std::size_t i = 0; i < after.size(); ++i) {
      if (matches[i] != nullptr) continue;
      const auto found = std::ranges::find_if(
          unmatched, [&](const Outline* old) { return likeness.Holds(*old, after[i]); });
      if (found == unmatched.end()) continue;
      matches[i] = *found;
      unmatched.erase(found);
    }
  }
  return matches;
}

/// `output`, or `pipeline` if the other file has the output, with other pipelines.
std::string PathOfUnmatched(const Outline& outline, std::span<const Outline> others) {
  const auto is_same = [&](const Outline& other) {
    return Likeness{.name = true, .place = true}.Holds(outline, other);
  };
  return std::ranges::any_of(others, is_same) ? "pipeline" : "output";
}

}  // namespace

Outline OutlineOf(Plan plan, const PathSpelling& as_written) {
  Outline outline{.sink = plan.pipeline.sink,
                  .place = PlaceOf(plan.pipeline.sink, as_written),
                  .settings = SettingsOf(plan.pipeline, as_written)};
  outline.plan = std::move(plan);
  return outline;
}

std::vector<Change> Compare(std::span<const Outline> before, std::span<const Outline> after) {
  std::vector<Change> changes;
  const auto add = [&](const Outline& outline, Change change) {
    change.output = outline.sink.name;
    change.pipeline = IdOf(outline);
    if (change.location.file.empty()) change.location = outline.sink.location;
    changes.push_back(std::move(change));
  };
  const auto title = [](const Outline& outline, const std::string& path) {
    if (path == "pipeline") return IdOf(outline);
    return outline.place.empty() ? outline.sink.name : outline.place;
  };
  const std::vector<const Outline*> matches = Match(before, after);
  for (const Outline& old : before) {
    if (std::ranges::contains(matches, &old)) continue;
    const std::string path = PathOfUnmatched(old, after);
    add(old, ValueChange(path, title(old, path), {},
                         Breaking("its readers get no more of its rows"), old.sink.location));
  }
  for (std::size_t i = 0; i < after.size(); ++i) {
    const Outline& now = after[i];
    if (matches[i] != nullptr) {
      for (Change& change : CompareOutput(*matches[i], now)) add(now, std::move(change));
      continue;
    }
    const std::string path = PathOfUnmatched(now, before);
    add(now, ValueChange(path, {}, title(now, path),
                         Compatible(path == "output" ? "it has no readers yet"
                                                     : "the output gets more rows of its shape"),
                         now.sink.location));
  }
  return changes;
}

}  // namespace weir::diff
