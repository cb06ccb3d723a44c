#pragma once

#include <optional>
#include <string>

#include "weir/base/http.h"
#include "weir/base/result.h"
#include "weir/iceberg/metadata.h"
#include "weir/iceberg/rest_oauth.h"
#include "weir/storage/s3_keys.h"

namespace weir::iceberg {

/// Refuses a property of authentication that is wrong, incomplete or without effect.
Status CheckAuthProperties(const Properties& properties);

/// Proves to a REST catalog who is asking. One thread at a time uses it.
class RestAuth {
 public:
  /// `properties` are the user's own, and have passed the check.
  RestAuth(const std::string& catalog_uri, const Properties& properties);

  /// Adds a token or a password, unless the request has the header already, and a signature.
  [[nodiscard]] Status Authorize(HttpRequest& request);
  /// Called when the catalog has refused the token. Returns whether another is to be had.
  bool Renew();
  /// Takes the token that the catalog's configuration gives.
  void UseToken(std::string token);

  /// What to check after a 401, 403 or 419.
  [[nodiscard]] std::string Hint(int status) const;
  [[nodiscard]] bool has_credentials() const;

 private:
  Result<std::string> Authorization();
  Result<AwsKeys> SigningKeys();

  std::string token_;
  std::string basic_;
  std::optional<OAuthTokens> oauth_;
  /// Without keys if they are the chain's.
  std::optional<AwsSigning> signing_;
  AwsChain chain_;
  bool chain_had_keys_ = false;
};

}  // namespace weir::iceberg
