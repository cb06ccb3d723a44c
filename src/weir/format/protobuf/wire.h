#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "weir/format/binary_numbers.h"

// Protobuf's encoding, as far as it needs no schema.

namespace weir::protobuf {

/// How deeply messages may nest, as in Google's parsers.
inline constexpr int kMaxDepth = 100;

enum class Wire : std::uint8_t { kVarint, kFixed64, kLength, kGroup, kGroupEnd, kFixed32 };

/// A field's value as it was written. The one with nothing set is the default of every type.
struct Value {
  std::uint64_t bits = 0;
  /// What follows a length, or lies within a group.
  std::string_view bytes;
};

struct Tag {
  std::uint32_t number = 0;
  Wire wire = Wire::kVarint;
};

/// A cursor over encoded bytes. A read that fails says why in problem().
class WireReader {
 public:
  explicit WireReader(std::string_view bytes) : at_(bytes.begin()), end_(bytes.end()) {}

  [[nodiscard]] bool at_end() const { return at_ == end_; }
  [[nodiscard]] std::string_view rest() const { return {at_, end_}; }
  [[nodiscard]] std::string_view problem() const { return problem_; }

  bool ReadVarint(std::uint64_t& value) {
    if (at_ != end_ && static_cast<unsigned char>(*at_) < 0x80) [[likely]] {
      value = static_cast<unsigned char>(*at_++);
      return true;
    }
    value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      if (at_end()) return Refuse(kCutOff);
      const std::uint64_t byte = static_cast<unsigned char>(*at_++);
      value |= (byte & 0x7FU) << shift;
      if (byte < 0x80) return shift < 63 || byte <= 1 || Refuse(kTooWide);
    }
    return Refuse(kTooWide);
  }

  bool ReadDelimited(std::string_view& bytes) {
    std::uint64_t length = 0;
    if (!ReadVarint(length)) return false;
    if (length > rest().size()) return Refuse("a length goes past the end, as if it were cut off");
    bytes = {at_, length};
    at_ += length;
    return true;
  }

  bool ReadTag(Tag& tag) {
    std::uint64_t bits = 0;
    if (!ReadVarint(bits)) return false;
    if (bits < 8 || bits > UINT32_MAX) return Refuse("a field's number is out of range");
    tag = {static_cast<std::uint32_t>(bits >> 3U), static_cast<Wire>(bits & 7U)};
    return true;
  }

  bool ReadValue(Tag tag, Value& value) {
    if (tag.wire == Wire::kLength) return ReadDelimited(value.bytes);
    if (tag.wire == Wire::kVarint) return ReadVarint(value.bits);
    return ReadRareValue(tag, value, 0);
  }

 private:
  static constexpr std::string_view kCutOff = "it is cut off";
  static constexpr std::string_view kTooWide = "a varint has more than 64 bits";

  bool ReadRareValue(Tag tag, Value& value, int depth) {
    switch (tag.wire) {
      case Wire::kFixed64: return ReadFixed<std::uint64_t>(value.bits);
      case Wire::kFixed32: return ReadFixed<std::uint32_t>(value.bits);
      case Wire::kGroup: return ReadGroup(tag.number, value.bytes, depth);
      case Wire::kGroupEnd: return Refuse("a group ends that was not begun");
      default: return Refuse("a field has an unknown wire type");
    }
  }

  template <typename Word>
  bool ReadFixed(std::uint64_t& bits) {
    if (rest().size() < sizeof(Word)) return Refuse(kCutOff);
    Word word = 0;
    std::memcpy(&word, at_, sizeof(Word));
    at_ += sizeof(Word);
    bits = word;
    return true;
  }

  bool ReadGroup(std::uint32_t number, std::string_view& bytes, int depth) {
    if (depth == kMaxDepth) return Refuse("groups are nested too deeply");
    const char* const start = at_;
    Tag tag;
    Value inner;
    do {
      bytes = {start, at_};
      if (!ReadTag(tag)) return false;
      if (tag.wire == Wire::kGroupEnd && tag.number == number) return true;
    } while (tag.wire == Wire::kGroup ? ReadGroup(tag.number, inner.bytes, depth + 1)
                                      : ReadValue(tag, inner));
    return false;
  }

  bool Refuse(std::string_view problem) {
    problem_ = problem;
    return false;
  }

  const char* at_;
  const char* end_;
  std::string_view problem_;
};

inline void AppendTag(Tag tag, std::string& out) {
  AppendVarint((tag.number << 3U) | static_cast<unsigned>(tag.wire), out);
}

/// Leaves room for the length of what is appended next. Returns what EndLength needs.
inline std::size_t BeginLength(std::string& out) {
  out += '\0';
  return out.size();
}

inline void EndLength(std::size_t start, std::string& out) {
  const std::size_t length = out.size() - start;
  if (length < 0x80) {
    out[start - 1] = static_cast<char>(length);
    return;
  }
  std::string prefix;
  AppendVarint(length, prefix);
  out.replace(start - 1, 1, prefix);
}

}  // namespace weir::protobuf
