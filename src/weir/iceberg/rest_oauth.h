#pragma once

#include <string>

#include "weir/base/result.h"
#include "weir/iceberg/metadata.h"
#include "weir/iceberg/renewal.h"
#include "weir/iceberg/rest_server.h"

namespace weir::iceberg {

/// Access tokens by OAuth2's client credentials grant. One thread at a time uses it.
class OAuthTokens {
 public:
  /// `properties` are the user's own, so that no catalog can say where the secret goes.
  OAuthTokens(const std::string& catalog_uri, const Properties& properties);

  /// Fetches one if there is none, or if it is about to expire.
  [[nodiscard]] Result<std::string> Token();
  /// Forgets the token. Returns false, and keeps it, if it may not be renewed.
  bool Discard();

 private:
  Status Fetch();

  HttpRequest request_;
  RestServer server_;
  bool renews_;
  std::string token_;
  WallTime expiry_ = WallTime::max();
  WallTime renewal_ = WallTime::max();
};

}  // namespace weir::iceberg
