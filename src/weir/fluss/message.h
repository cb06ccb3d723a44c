#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "weir/format/protobuf/wire.h"

// Protobuf messages by field number, with the few types that Fluss's protocol uses.

namespace weir::fluss {

class MessageWriter {
 public:
  MessageWriter& Int(std::uint32_t number, std::int64_t value);
  MessageWriter& Bytes(std::uint32_t number, std::string_view bytes);
  MessageWriter& Nested(std::uint32_t number, const MessageWriter& inner);
  /// Adds `bytes` to `inner` as its field `last`, and so copies them only once.
  MessageWriter& Nested(std::uint32_t number, MessageWriter inner, std::uint32_t last,
                        std::string_view bytes);

  template <typename Integers>
  MessageWriter& Packed(std::uint32_t number, const Integers& values) {
    std::string packed;
    for (const std::int64_t value : values) {
      AppendVarint(static_cast<std::uint64_t>(value), packed);
    }
    return packed.empty() ? *this : Bytes(number, packed);
  }

  void Reserve(std::size_t bytes) { out_.reserve(bytes); }
  [[nodiscard]] std::string Take() { return std::move(out_); }

 private:
  void BeginBytes(std::uint32_t number, std::size_t size);

  std::string out_;
};

/// A view of a message. What is malformed, or required and absent, reads as a default and sets
/// `damaged`, so that a decoder checks once, at its end.
class MessageReader {
 public:
  MessageReader(std::string_view bytes, bool& damaged) : bytes_(bytes), damaged_(&damaged) {}

  [[nodiscard]] std::optional<std::int64_t> OptionalInt(std::uint32_t number) const;
  [[nodiscard]] std::int64_t Int(std::uint32_t number) const;
  [[nodiscard]] std::int32_t Int32(std::uint32_t number) const;
  /// Empty if absent.
  [[nodiscard]] std::string_view Bytes(std::uint32_t number) const;
  [[nodiscard]] std::string Text(std::uint32_t number) const { return std::string(Bytes(number)); }
  /// Of a repeated field or an optional one.
  [[nodiscard]] std::vector<MessageReader> Nested(std::uint32_t number) const;

 private:
  template <typename Visit>
  void ForEach(protobuf::Tag wanted, Visit visit) const;

  std::string_view bytes_;
  bool* damaged_;
};

}  // namespace weir::fluss
