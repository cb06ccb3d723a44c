#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "weir/base/short_bytes.h"
#include "weir/columnar/builder.h"
#include "weir/format/json/connect_schema.h"
#include "weir/format/json/logical.h"
#include "weir/model/format.h"

namespace weir::json {

/// How a column takes a value, decided once for the schema.
enum class Step : std::uint8_t {
  kString,
  kNumber,
  kText,
  kBoolean,
  kJson,
  kStruct,
  kList,
  kMap,
  kLogical,
};

/// A column and those inside it, compiled for the decoder. It must stay where it is.
struct Node {
  /// `described` is what the records' Connect schema says of this value, or null.
  Node(ColumnBuilder& builder, const JsonFormat& format, Envelope envelope,
       const ConnectType* described);

  /// The field with this key, or null. Producers keep their order, so `guess` is mostly right, or
  /// else is a field that this record leaves out.
  Node* Find(std::string_view wanted, Node*& guess) const {
    if (guess != nullptr) {
      if (SameBytes(guess->key, wanted)) return guess;
      Node* const next = guess->next_guess;
      if (next != nullptr && SameBytes(next->key, wanted)) return next;
    }
    if ((key_lengths & LengthBit(wanted)) == 0) return nullptr;
    Node* const found = Search(wanted);
    return found == nullptr ? nullptr : guess = found;
  }

  [[nodiscard]] Node* Search(std::string_view wanted) const;

  static std::uint64_t LengthBit(std::string_view key) {
    return std::uint64_t{1} << (key.size() % 64);
  }

  ColumnBuilder* column;
  Step step = Step::kText;
  std::string key;
  /// In quotes, with its colon; or what no text has, if it would need an escape.
  std::string written_key;
  /// A string of no more bytes is within the column's length.
  std::size_t sure_bytes = SIZE_MAX;
  std::vector<Node> children;
  /// The children, at or after the place of their key's hash.
  std::vector<Node*> by_key;
  std::uint64_t key_lengths = 0;
  /// The declared field that came first in this struct, and the one after this field, last time.
  Node* first_guess = nullptr;
  Node* next_guess = nullptr;
  Logical logical;
};

}  // namespace weir::json
