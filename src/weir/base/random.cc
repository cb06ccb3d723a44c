#include "weir/base/random.h"

#include <array>
#include <bit>
#include <random>

#include "weir/base/repeatable.h"
#include "weir/base/text.h"

namespace weir {

std::uint64_t RandomBits() {
  if (Repeatable* repeatable = Repeatable::Current()) return repeatable->NextBits();
  thread_local std::random_device device("/dev/urandom");
  return std::uniform_int_distribution<std::uint64_t>()(device);
}

std::string NewUuid() {
  auto bytes = std::bit_cast<std::array<char, 16>>(std::array{RandomBits(), RandomBits()});
  bytes[6] = static_cast<char>((bytes[6] & 0x0F) | 0x40);
  bytes[8] = static_cast<char>((bytes[8] & 0x3F) | 0x80);
  return FormatUuid({bytes.data(), bytes.size()});
}

std::string FormatUuid(std::string_view bytes) {
  std::string text = ToHex(bytes);
  for (const std::size_t dash : {8, 13, 18, 23}) text.insert(dash, 1, '-');
  return text;
}

}  // namespace weir
