#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "weir/base/http.h"
#include "weir/base/result.h"

namespace weir::iceberg {

/// A catalog or a token server, which is left alone for as long as its Retry-After asks. One thread
/// at a time uses it.
class RestServer {
 public:
  /// `role` is "catalog" or "token server".
  RestServer(std::string_view role, std::string_view uri);

  /// Waits out a short pause, and sends again what is known to have changed nothing. During a long
  /// pause it fails with kUnavailable, so that the caller stays free to stop.
  [[nodiscard]] Result<HttpResponse> Send(const HttpRequest& request);

  /// "the catalog at <uri>".
  [[nodiscard]] const std::string& name() const { return name_; }
  /// "<name> answered 403: <its reason>".
  [[nodiscard]] std::string Answered(const HttpResponse& response) const;

 private:
  std::string name_;
  HttpClient http_;
  std::chrono::steady_clock::time_point paused_until_;
};

/// `uri` without a user's name and password, for people.
std::string WithoutUserInfo(std::string_view uri);

bool IsHttpUri(std::string_view uri);

}  // namespace weir::iceberg
