#pragma once

#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "weir/base/http.h"
#include "weir/base/result.h"
#include "weir/iceberg/metadata.h"
#include "weir/iceberg/rest_auth.h"
#include "weir/iceberg/rest_server.h"

namespace weir::iceberg {

struct RestRequest {
  std::string url;
  /// JSON. With it the request is a POST, and without it a GET.
  std::optional<std::string> body;
  HttpDeadlines deadlines;
  /// A table's own, in place of the catalog's.
  std::string token;
  /// The answer has a table, with which the catalog may hand out keys to its files.
  bool yields_table = false;
};

/// Whether the catalog has refused the token, and so has not acted on the request.
inline bool RefusesToken(const HttpResponse& response) {
  return response.status == 401 || response.status == 419;
}

/// The requests of one client of a REST catalog. Once it is configured, any thread may use it.
class RestClient {
 public:
  RestClient(std::string_view uri, std::string warehouse, Properties properties);

  /// Fetches the catalog's configuration, unless it has that. All else needs it.
  [[nodiscard]] Status Configure();

  /// Any status is a response. Sent once more, with a new token, if the catalog's has expired.
  [[nodiscard]] Result<HttpResponse> Send(const RestRequest& request);

  [[nodiscard]] std::string NamespacesUrl() const;
  /// For a database whose levels are parted by dots.
  [[nodiscard]] std::string NamespaceUrl(std::string_view database) const;
  /// The URL of an endpoint that the catalog has named; nothing if it is on another host.
  [[nodiscard]] std::optional<std::string> Resolve(const std::string& endpoint) const;
  /// `endpoint` is as in the specification: "POST /v1/{prefix}/namespaces".
  [[nodiscard]] bool Serves(const std::string& endpoint) const;

  /// The failure that `response` stands for. `action` completes "cannot ...".
  [[nodiscard]] std::unexpected<Error> Refusal(const HttpResponse& response,
                                               std::string_view action) const;
  /// "the catalog at <uri>".
  [[nodiscard]] const std::string& name() const { return server_.name(); }

  [[nodiscard]] const Properties& own_properties() const { return own_; }
  /// The catalog's defaults, the client's own, and the catalog's overrides.
  [[nodiscard]] const Properties& properties() const { return properties_; }

 private:
  void MoveTo(const std::string& uri);
  Result<HttpResponse> SendWithRenewal(const RestRequest& request, bool asks_for_keys);
  Result<HttpResponse> SendOnce(const RestRequest& request, bool asks_for_keys);

  std::string uri_;
  std::string warehouse_;
  Properties own_;
  Properties properties_;
  /// Empty if the catalog lists none: it then has all that weir needs.
  std::set<std::string> endpoints_;
  bool configured_ = false;

  /// Held throughout a request, for the members below.
  std::mutex mutex_;
  RestServer server_;
  RestAuth auth_;
  /// Whether the catalog answers a request for keys; unknown until it has yielded a table.
  std::optional<bool> may_ask_for_keys_;
};

}  // namespace weir::iceberg
