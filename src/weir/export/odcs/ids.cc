#include "weir/export/odcs/ids.h"

#include <openssl/sha.h>

#include <array>
#include <cstddef>
#include <string_view>

#include "weir/base/random.h"
#include "weir/document/emit.h"

namespace weir::odcs {

std::string StableId(std::span<const std::string> path) {
  constexpr std::size_t kUuidBytes = 16;
  // RFC 9562's namespace for URLs.
  std::string seed("\x6b\xa7\xb8\x11\x9d\xad\x11\xd1\x80\xb4\x00\xc0\x4f\xd4\x30\xc8", kUuidBytes);
  seed += R"(["streamt-odcs-v1")";
  for (const std::string& name : path) seed += ',' + JsonLiteral(name);
  seed += ']';

  std::array<unsigned char, SHA_DIGEST_LENGTH> hash{};
  SHA1(reinterpret_cast<const unsigned char*>(seed.data()), seed.size(), hash.data());
  hash[6] = (hash[6] & 0x0FU) | 0x50U;
  hash[8] = (hash[8] & 0x3FU) | 0x80U;
  return FormatUuid({reinterpret_cast<const char*>(hash.data()), kUuidBytes});
}

}  // namespace weir::odcs
