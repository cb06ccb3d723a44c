#pragma once

#include <string>

namespace weir {

/// The file of the authorities that TLS trusts: SSL_CERT_FILE, or else the system's, or else empty.
/// A library's own default is a path on the machine where weir was built.
std::string CertificateBundle();

}  // namespace weir
