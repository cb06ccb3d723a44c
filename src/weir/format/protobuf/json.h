#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "weir/format/json/tokens.h"
#include "weir/format/protobuf/scan.h"
#include "weir/format/protobuf/types.h"
#include "weir/format/trail.h"

// Protobuf's mapping to JSON, with the fields' own names and with 64-bit integers as numbers.

namespace weir::protobuf {

/// Whether a message's JSON is a string. Those of `google.type` and Confluent's are objects.
constexpr bool IsJsonString(Meaning meaning) {
  return meaning == Meaning::kTimestamp || meaning == Meaning::kDuration ||
         meaning == Meaning::kFieldMask;
}

/// Whether a message's JSON is that of its one field.
constexpr bool IsJsonOfItsField(Meaning meaning) {
  return meaning == Meaning::kWrapper || meaning == Meaning::kJsonContainer;
}

/// Whether an Any holds such a message under the key `value`, rather than beside `@type`.
constexpr bool HasOwnJson(Meaning meaning) {
  return IsJsonString(meaning) || IsJsonOfItsField(meaning) || meaning == Meaning::kJsonValue ||
         meaning == Meaning::kAny;
}

/// The type that an Any's URL names; null if the schema lacks it.
inline const MessageType* FindByUrl(const TypeSet& types, std::string_view url) {
  return types.Find(url.substr(url.rfind('/') + 1));
}

/// Protobuf to JSON. Each call appends to text().
class JsonPrinter {
 public:
  JsonPrinter(const TypeSet& types, Trail& trail) : types_(&types), trail_(&trail) {}

  [[nodiscard]] std::string& text() { return text_; }

  bool PrintMessage(const MessageType& type, std::string_view bytes);
  /// All of a field of a message that was scanned.
  bool PrintField(const Member& member, Scan& scan);
  bool PrintValue(const Member& member, Value value);

 private:
  bool PrintScanned(const MessageType& type, Scan& scan);
  bool PrintMembers(const MessageType& type, Scan& scan);
  bool PrintAny(const Scan& scan);
  bool PrintMap(const Member& member, Scan& scan);
  bool PrintString(std::string_view text);
  void PrintFloating(Kind kind, std::uint64_t bits);
  /// A comma, unless an object or array has just begun.
  void Separate();
  /// Calls `print` with a scan that no level above is using.
  template <typename Print>
  bool Descend(const Print& print);

  const TypeSet* types_;
  Trail* trail_;
  std::string text_;
  std::string scratch_;
  std::deque<Scan> scans_;
  std::size_t depth_ = 0;
};

/// JSON to Protobuf. It also takes fields' JSON names, and numbers in quotes.
class JsonParser {
 public:
  JsonParser(const TypeSet& types, Trail& trail) : types_(&types), trail_(&trail) {}

  /// Comes before each call of those below, which append that JSON value to `out`. `depth` is how
  /// many messages will enclose it.
  bool Open(std::string_view json, int depth);
  bool PutMessage(const MessageType& type, std::string& out);
  /// All of a field, with its tags.
  bool PutWhole(const Member& member, std::string& out);
  /// One bare value.
  bool PutValue(const Member& member, std::string& out);

 private:
  bool PutBody(const MessageType& type, std::string& out);
  bool PutMembers(const MessageType& type, bool in_any, std::string& out);
  bool PutAny(const MessageType& any, std::string& out);
  bool PutJsonValue(const MessageType& type, std::string& out);
  bool PutList(const Member& member, std::string& out);
  bool PutMap(const Member& member, std::string& out);
  bool TakeString(std::string& text);
  bool Expect(char first, std::string_view what);
  /// Whether the next value is a null that stands for an unset field.
  [[nodiscard]] bool IsAbsent(const Member& member) const;
  /// Passes each key of an object to `take`, which moves past its value.
  template <typename Take>
  bool ForEachKey(const Take& take);
  /// Calls `put` one message deeper, unless readers would refuse that.
  template <typename Put>
  bool Descend(const Put& put);

  const TypeSet* types_;
  Trail* trail_;
  json::Tokens tokens_;
  std::vector<json::Tokens::Mark> overridden_keys_;
  std::string scratch_;
  int depth_ = 0;
};

}  // namespace weir::protobuf
