#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "weir/base/aws_keys.h"
#include "weir/base/result.h"

namespace cpr {
class Session;
}

namespace weir {

struct HttpDeadlines {
  /// For the next byte, so that a dead server is named soon and a long answer may still arrive.
  std::chrono::milliseconds silence = std::chrono::seconds(7);
  std::chrono::milliseconds whole = std::chrono::minutes(2);
};

/// What AWS's Signature Version 4 is made of.
struct AwsSigning {
  std::string service;
  std::string region;
  AwsKeys keys;
};

struct HeaderNameOrder {
  bool operator()(const std::string& left, const std::string& right) const;
};
/// Names that differ only in case are the same.
using HttpHeaders = std::map<std::string, std::string, HeaderNameOrder>;

struct HttpRequest {
  std::string url;
  HttpHeaders headers;
  /// With a body the request is a POST, and without one a GET.
  std::optional<std::string> body;
  HttpDeadlines deadlines;
  /// The signature is the header Authorization, so `headers` must not have that.
  std::optional<AwsSigning> signing;
  /// Makes it a DELETE instead.
  bool deletes = false;
};

struct HttpResponse {
  int status = 0;
  std::string body;
  /// What the header Retry-After asks for; zero without one.
  std::chrono::seconds retry_after{0};

  [[nodiscard]] bool succeeded() const { return status >= 200 && status < 300; }
  /// The server says that the same request may work later.
  [[nodiscard]] bool is_outage() const { return status == 408 || status == 429 || status >= 500; }
};

/// Keeps its connections open between requests. One thread uses it. It follows no redirect, which
/// would hand the headers' secrets to another host.
class HttpClient {
 public:
  /// `server` names the other side in messages: "the catalog at http://localhost:8181".
  /// `ca_file`, if it is given, takes the place of the system's certificates.
  explicit HttpClient(std::string server, const std::string& ca_file = {});
  ~HttpClient();

  /// Any status is a response. Fails with kUnavailable if there was none, in which case the server
  /// may still have acted on the request.
  [[nodiscard]] Result<HttpResponse> Send(const HttpRequest& request);

 private:
  std::string server_;
  std::unique_ptr<cpr::Session> session_;
};

/// Whether both are URLs, with the same scheme, host and port.
bool IsSameOrigin(const std::string& left, const std::string& right);

/// Escapes all but the unreserved characters of RFC 3986.
std::string PercentEncode(std::string_view text);

}  // namespace weir
