#include "weir/format/avro/binary.h"

#include <limits>

#include "weir/format/binary_numbers.h"

namespace weir::avro {

void AppendLong(std::int64_t value, std::string& out) { AppendVarint(ToZigZag(value), out); }

void AppendBytes(std::string_view value, std::string& out) {
  AppendLong(std::ssize(value), out);
  out += value;
}

bool Decoder::Boolean() {
  const std::string_view byte = Fixed(1);
  if (byte == "\1") return true;
  if (!byte.starts_with('\0')) Fail("a boolean is neither 0 nor 1");
  return false;
}

std::int64_t Decoder::LongOfSeveralBytes() {
  constexpr unsigned kLastShift = 63;
  std::uint64_t zigzag = 0;
  const char* next = next_;
  for (unsigned shift = 0; next != end_; shift += 7) {
    const std::uint64_t byte = static_cast<unsigned char>(*next++);
    if (shift == kLastShift && byte > 1) return Fail("a number has more than 64 bits");
    zigzag |= (byte & 0x7FU) << shift;
    if (byte < 0x80) {
      next_ = next;
      return FromZigZag(zigzag);
    }
  }
  return Fail(kCutShort);
}

// A negative count is followed by the block's size in bytes.
std::int64_t Decoder::CountOfSizedBlock(std::int64_t negated) {
  if (negated == std::numeric_limits<std::int64_t>::min() || Long() < 0) {
    Fail("a length is negative");
  }
  return failed() ? 0 : -negated;
}

std::int32_t Decoder::Fail(std::string_view problem) {
  if (!failed()) problem_ = problem;
  next_ = end_;
  return 0;
}

}  // namespace weir::avro
