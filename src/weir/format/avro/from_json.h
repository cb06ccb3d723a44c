#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "weir/base/result.h"
#include "weir/format/avro/schema.h"
#include "weir/format/json/tokens.h"
#include "weir/format/trail.h"

namespace weir::avro {

/// Encodes JSON as datums. It changes no value, and drops no key.
class FromJson {
 public:
  /// From JSON as the decoder writes it: bytes as base64, logical types as text, unions unwrapped.
  Status Append(const Node& type, std::string_view json, std::string& out);

  /// What a field holds where it is not given: its default. Fails if it has no valid one.
  static Status AppendDefault(const Node::Child& field, std::string& out, int depth = 0);
  /// The same, or else a null if its type has one.
  static Status AppendAbsent(const Node::Child& field, std::string& out, int depth = 0);

 private:
  struct Member {
    std::string key;
    json::Tokens::Mark value = nullptr;
    bool used = false;
  };

  // Each of these moves past one value, and returns whether the type holds it.
  bool Write(const Node& type, int depth);
  bool WriteUnion(const Node& type, int depth);
  bool WriteRecord(const Node& type, int depth);
  bool WriteArray(const Node& type, int depth);
  bool WriteMap(const Node& type, int depth);
  bool WriteScalar(const Node& type);
  bool WriteNumber(const Node& type, std::string_view digits);
  bool WriteString(const Node& type, std::string_view text);

  bool WriteAbsent(const Node::Child& field, int depth);
  /// Moves past an object. Of repeated keys it lists the last.
  bool TakeMembers(std::vector<Member>& members);
  bool Refuse(const Node& type, json::Tokens::Mark start);

  /// A default follows the specification: a character for each byte, and no logical types.
  bool is_default_ = false;
  int first_depth_ = 0;
  /// Unions within unions could be tried without end.
  std::int64_t attempts_left_ = 0;
  json::Tokens tokens_;
  std::string* out_ = nullptr;
  /// Where in it the datum begins.
  std::size_t first_byte_ = 0;
  std::string text_;
  Trail trail_;
};

}  // namespace weir::avro
