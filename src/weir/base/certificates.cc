#include "weir/base/certificates.h"

#include <array>
#include <cstdlib>
#include <filesystem>

namespace weir {

std::string CertificateBundle() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing changes the environment.
  const char* chosen = std::getenv("SSL_CERT_FILE");
  if (chosen != nullptr && *chosen != '\0') return chosen;
  constexpr std::array kSystemBundles = {"/etc/ssl/certs/ca-certificates.crt",
                                         "/etc/pki/tls/certs/ca-bundle.crt",
                                         "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};
  for (const char* bundle : kSystemBundles) {
    std::error_code ignored;
    if (std::filesystem::exists(bundle, ignored)) return bundle;
  }
  return {};
}

}  // namespace weir
