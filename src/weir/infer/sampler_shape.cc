#include "weir/infer/sampler_shape.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace weir::sampler {
namespace {

constexpr std::string_view kTooLarge = "too many fields to list";

/// A path in `source_names` repeats the names above it, which `path_bytes` counts.
std::int64_t WeightBelow(const Shape& shape, int depth, std::int64_t path_bytes) {
  std::int64_t weight = 0;
  for (const Shape& child : shape.children) {
    weight += Weight(child.key, depth) + path_bytes +
              WeightBelow(child, depth + 1, path_bytes + std::ssize(child.key));
  }
  return weight;
}

void FoldWiderThan(Shape& shape, std::size_t width) {
  if (shape.is_struct() && shape.children.size() > width) shape.Fold(kTooLarge);
  for (Shape& child : shape.children) FoldWiderThan(child, width);
}

void GiveUpIfMixed(Shape& shape) {
  if (!shape.is_json && (shape.kinds & (kArray | kObject)) != 0 &&
      !std::has_single_bit(shape.kinds)) {
    shape.GiveUp({});
  }
}

}  // namespace

bool Shape::Note(Kind kind) {
  ++values;
  kinds |= kind;
  GiveUpIfMixed(*this);
  return !is_json;
}

void Shape::GiveUp(std::string_view why) {
  is_json = true;
  reason = why;
  children = std::vector<Shape>();
  positions.clear();
}

Shape* Shape::Find(std::string_view wanted) {
  const auto found = positions.find(wanted);
  return found == positions.end() ? nullptr : &children[found->second];
}

Shape& Shape::AddMember(std::string_view new_key) {
  positions.emplace(new_key, children.size());
  children.emplace_back().key = new_key;
  return children.back();
}

Shape& Shape::Inner() { return children.empty() ? children.emplace_back() : children.front(); }

void Shape::Merge(const Shape& other) {
  values += other.values;
  nulls += other.nulls;
  kinds |= other.kinds;
  repeated |= other.repeated;
  numbers.Merge(other.numbers);
  texts.Merge(other.texts);
  if (other.is_json && !is_json) GiveUp(other.reason);
  GiveUpIfMixed(*this);
  if (is_json) return;
  if (other.is_map && !is_map) Fold(other.reason);
  for (const Shape& child : other.children) {
    Shape* const same = is_struct() ? Find(child.key) : &Inner();
    (same == nullptr ? AddMember(child.key) : *same).Merge(child);
  }
}

Shape Shape::MergedMembers() const {
  Shape merged;
  for (const Shape& member : children) merged.Merge(member);
  return merged;
}

void Shape::Fold(std::string_view why) {
  Shape merged = MergedMembers();
  children = std::vector<Shape>();
  positions.clear();
  Inner() = std::move(merged);
  is_map = true;
  reason = why;
}

std::int64_t Weight(std::string_view key, int depth) {
  // A contract lists a field twice, indented, and may have a remark and a source name for it.
  constexpr std::int64_t kLeast = 400;
  constexpr std::int64_t kPerLevel = 40;
  constexpr std::int64_t kPerKeyByte = 8;
  return kLeast + (kPerLevel * depth) + (kPerKeyByte * std::ssize(key));
}

std::int64_t Shrink(Shape& record, std::int64_t limit) {
  constexpr std::size_t kWidest = 512;
  std::int64_t weight = WeightBelow(record, 0, 0);
  for (std::size_t width = kWidest; width > 0 && weight > limit; width /= 2) {
    for (Shape& column : record.children) FoldWiderThan(column, width);
    weight = WeightBelow(record, 0, 0);
  }
  for (auto column = record.children.rbegin(); weight > limit && column != record.children.rend();
       ++column) {
    if (column->children.empty()) continue;
    weight -= WeightBelow(*column, 1, std::ssize(column->key));
    column->GiveUp(kTooLarge);
  }
  return weight;
}

}  // namespace weir::sampler
