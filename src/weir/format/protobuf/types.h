#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "weir/base/result.h"
#include "weir/format/protobuf/wire.h"

// What a Protobuf schema says, as plain data.

namespace weir::protobuf {

/// Numbered as in descriptor.proto.
enum class Kind : std::uint8_t {
  kDouble = 1,
  kFloat,
  kInt64,
  kUInt64,
  kInt32,
  kFixed64,
  kFixed32,
  kBool,
  kString,
  kGroup,
  kMessage,
  kBytes,
  kUInt32,
  kEnum,
  kSFixed32,
  kSFixed64,
  kSInt32,
  kSInt64,
};

/// What a message stands for, if it is more than its fields.
enum class Meaning : std::uint8_t {
  kPlain,
  /// Its one field: Google's wrappers, and the boxes of a derived message.
  kWrapper,
  /// Its one field too, which holds JSON values: Struct and ListValue.
  kJsonContainer,
  kJsonValue,
  kAny,
  // From here on, each stands for a scalar.
  kTimestamp,
  kDuration,
  kFieldMask,
  kDate,
  kTimeOfDay,
  /// Google's is text, and Confluent's an unscaled number.
  kTextDecimal,
  kBinaryDecimal,
};

/// How the name of a box begins: a message that holds a null or a list where Protobuf has none.
inline constexpr std::string_view kBoxPrefix = "Boxed_";

struct EnumType {
  struct Symbol {
    std::int32_t number = 0;
    std::string name;
  };

  std::string name;
  /// By number, and aliases in the order of their declaration.
  std::vector<Symbol> symbols;
  /// It holds no other numbers, as in proto2.
  bool closed = false;

  [[nodiscard]] const Symbol* Find(std::int32_t number) const;
  [[nodiscard]] const Symbol* Find(std::string_view symbol) const;
  [[nodiscard]] bool is_json_null() const { return name == "google.protobuf.NullValue"; }
};

struct MessageType;

/// A field of a message.
struct Member {
  std::string name;
  std::string json_name;
  /// With the wire type of a single value.
  Tag tag;
  Kind kind = Kind::kString;
  /// Its place in MessageType::members, and in the order of declaration.
  int index = 0;
  int declared_index = 0;
  /// Which oneof of its message it belongs to, or -1.
  int oneof = -1;
  bool repeated = false;
  bool packed = false;
  bool required = false;
  /// Whether being unset differs from holding the default.
  bool has_presence = false;
  const MessageType* message = nullptr;
  const EnumType* enumeration = nullptr;
  /// A decimal's digits, where Confluent's field option gives them.
  std::optional<int> precision;
  std::optional<int> scale;
  /// The comment before it in its file, or else the one after it.
  std::string comment;

  [[nodiscard]] bool is_map() const;
  [[nodiscard]] bool is_integer() const;
  [[nodiscard]] bool is_floating() const { return kind == Kind::kDouble || kind == Kind::kFloat; }
  [[nodiscard]] bool is_packable() const {
    return repeated && tag.wire != Wire::kLength && tag.wire != Wire::kGroup;
  }
  [[nodiscard]] Meaning meaning() const;
};

struct MessageType {
  /// Fully qualified.
  std::string name;
  std::string file;
  /// By number.
  std::vector<Member> members;
  int oneof_count = 0;
  bool is_map_entry = false;
  Meaning meaning = Meaning::kPlain;
  std::vector<const MessageType*> nested;
  /// Its place in its file, as Confluent's wire format gives it.
  std::vector<int> indexes;

  [[nodiscard]] const Member* Find(std::uint32_t number) const {
    // Most messages count their fields from 1.
    if (number <= members.size() && members[number - 1].tag.number == number) [[likely]] {
      return &members[number - 1];
    }
    return Search(number);
  }
  /// By its name, or else by its JSON name.
  [[nodiscard]] const Member* Find(std::string_view member) const;
  /// "shop.Order has no field 'idd' (did you mean 'id'?)"
  [[nodiscard]] std::string ExplainMissing(std::string_view member) const;

 private:
  [[nodiscard]] const Member* Search(std::uint32_t number) const;
};

/// The types of a `.proto` file and its imports, or of a descriptor set. They point to each other.
struct TypeSet {
  struct File {
    std::string name;
    std::vector<std::string> imports;
    std::vector<const MessageType*> messages;
    /// Printed as a `.proto` file.
    std::string text;
    /// Readers have it, so it is no reference in a registry.
    bool built_in = false;
  };

  std::deque<MessageType> messages;
  std::deque<EnumType> enums;
  /// Each after its imports.
  std::vector<File> files;

  [[nodiscard]] const MessageType* Find(std::string_view name) const;
  [[nodiscard]] const File& FileNamed(std::string_view name) const;
  /// The message that `messageName` names; if that is empty, the only one there is.
  [[nodiscard]] Result<const MessageType*> Choose(std::string_view name) const;
};

/// The top-level messages of the files that no other imports.
std::vector<const MessageType*> Outermost(const TypeSet& types);
/// Follows Confluent's message indexes, and takes them from the front of `bytes`. Null if they
/// select nothing.
const MessageType* TakeIndexes(const TypeSet::File& file, std::string_view& bytes);

Wire WireOf(Kind kind);
/// By its name, if its fields are those that the name promises.
Meaning MeaningOf(const MessageType& type);

/// As a `.proto` file has it: `int32`, `shop.Item`.
std::string TypeName(const Member& member);
/// With its label: `repeated int32`, `map<string, shop.Item>`.
std::string ToString(const Member& member);

inline bool Member::is_map() const { return message != nullptr && message->is_map_entry; }
inline Meaning Member::meaning() const {
  return message == nullptr ? Meaning::kPlain : message->meaning;
}

}  // namespace weir::protobuf
