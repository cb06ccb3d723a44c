#include "weir/format/json/node.h"

#include <algorithm>
#include <bit>

#include "weir/base/hash_bytes.h"

namespace weir::json {
namespace {

Step StepFor(const Type& type) {
  switch (type.kind) {
    case TypeKind::kString: return Step::kString;
    case TypeKind::kBoolean: return Step::kBoolean;
    case TypeKind::kJson: return Step::kJson;
    case TypeKind::kStruct: return Step::kStruct;
    case TypeKind::kList: return Step::kList;
    case TypeKind::kMap: return Step::kMap;
    default: return type.is_numeric() ? Step::kNumber : Step::kText;
  }
}

const std::string& KeyOf(const Field& field) {
  return field.source_name ? *field.source_name : field.name;
}

std::string Written(const std::string& key) {
  const bool needs_escape = std::ranges::any_of(
      key, [](unsigned char byte) { return byte < ' ' || byte == '"' || byte == '\\'; });
  return needs_escape ? "\xFF" : '"' + key + "\":";
}

const ConnectType* Inside(const ConnectType* outer, const Type& type, const Field& child) {
  if (outer == nullptr) return nullptr;
  const auto found = outer->children.find(type.kind == TypeKind::kStruct ? KeyOf(child) : "");
  return found == outer->children.end() ? nullptr : &found->second;
}

}  // namespace

Node::Node(ColumnBuilder& builder, const JsonFormat& format, Envelope envelope,
           const ConnectType* described)
    : column(&builder), key(KeyOf(builder.field())), written_key(Written(key)) {
  const Type& type = builder.type();
  if (type.max_length > 0) sure_bytes = type.max_length;
  logical = described != nullptr && Concerns(described->logical, type)
                ? described->logical
                : ReadAs(builder.field(), format, envelope);
  step = logical.kind == Logical::Kind::kNone ? StepFor(type) : Step::kLogical;
  children.reserve(builder.children().size());
  for (ColumnBuilder& child : builder.children()) {
    children.emplace_back(child, format, envelope, Inside(described, type, child.field()));
  }
  if (children.empty()) return;
  by_key.resize(std::bit_ceil(4 * children.size()));
  const std::size_t mask = by_key.size() - 1;
  for (Node& child : children) {
    std::size_t at = HashBytes(child.key) & mask;
    while (by_key[at] != nullptr) at = (at + 1) & mask;
    by_key[at] = &child;
    key_lengths |= LengthBit(child.key);
  }
}

Node* Node::Search(std::string_view wanted) const {
  const std::size_t mask = by_key.size() - 1;
  std::size_t at = HashBytes(wanted) & mask;
  while (by_key[at] != nullptr && !SameBytes(by_key[at]->key, wanted)) at = (at + 1) & mask;
  return by_key[at];
}

}  // namespace weir::json
