#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace weir::avro {

/// Also an int, the index of a union's branch, and the count before a block of items.
void AppendLong(std::int64_t value, std::string& out);
/// Also a string.
void AppendBytes(std::string_view value, std::string& out);

/// Collects values in Avro's binary encoding.
class Encoder {
 public:
  void Boolean(bool value) { bytes_ += static_cast<char>(value); }
  void Long(std::int64_t value) { AppendLong(value, bytes_); }
  void Bytes(std::string_view value) { AppendBytes(value, bytes_); }
  void Encoded(std::string_view values) { bytes_ += values; }

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

/// Reads values in Avro's binary encoding. After a malformed one every read yields zero or nothing,
/// so that a caller asks failed() once, at the end of a record.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes = {})
      : next_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  bool Boolean();

  std::int64_t Long() {
    if (next_ != end_ && (*next_ & 0x80) == 0) [[likely]] {
      const std::int64_t zigzag = static_cast<unsigned char>(*next_++);
      return (zigzag >> 1) ^ -(zigzag & 1);
    }
    return LongOfSeveralBytes();
  }

  std::int32_t Int() {
    const std::int64_t value = Long();
    if (value != static_cast<std::int32_t>(value)) return Fail("an int has more than 32 bits");
    return static_cast<std::int32_t>(value);
  }

  /// The index of a union's branch or of an enum's symbol, of which there is at least one.
  std::size_t Index(std::size_t count) {
    const auto index = static_cast<std::size_t>(Long());
    return index < count ? index : Fail("the index of a union or an enum is out of range");
  }

  template <typename T>
  T Floating() {
    T value = 0;
    const std::string_view bytes = Fixed(sizeof(T));
    if (!bytes.empty()) std::memcpy(&value, bytes.data(), sizeof(T));
    return value;
  }

  std::string_view Bytes() {
    const std::int64_t size = Long();
    return Fixed(size >= 0 ? size : Fail("a length is negative"));
  }

  std::string_view Fixed(std::size_t size) {
    if (size > remaining()) [[unlikely]] {
      size = Fail(kCutShort);
    }
    next_ += size;
    return {next_ - size, size};
  }

  /// The count of the items in an array's or a map's next block; 0 after the last.
  std::int64_t BlockCount() {
    const std::int64_t count = Long();
    return count >= 0 ? count : CountOfSizedBlock(count);
  }

  /// Keeps the first `problem`, which is a literal. Returns the zero that a failed read yields.
  [[gnu::cold]] std::int32_t Fail(std::string_view problem);

  [[nodiscard]] bool failed() const { return !problem_.empty(); }
  [[nodiscard]] std::string_view problem() const { return problem_; }
  /// It failed only for want of more bytes.
  [[nodiscard]] bool cut_short() const { return problem_ == kCutShort; }
  [[nodiscard]] std::size_t remaining() const { return end_ - next_; }
  [[nodiscard]] std::string_view rest() const { return {next_, end_}; }

 private:
  static constexpr std::string_view kCutShort = "it is cut off";

  std::int64_t LongOfSeveralBytes();
  std::int64_t CountOfSizedBlock(std::int64_t negated);

  const char* next_;
  const char* end_;
  std::string_view problem_;
};

}  // namespace weir::avro
