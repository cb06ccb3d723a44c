#include "weir/export/flink/digest.h"

#include <openssl/sha.h>

#include <array>

#include "weir/base/text.h"

namespace weir::flink {

std::string Sha256Hex(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), hash.data());
  return ToHex(std::string(hash.begin(), hash.end()));
}

}  // namespace weir::flink
