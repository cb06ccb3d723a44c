#pragma once

#include <chrono>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "weir/base/http.h"
#include "weir/base/result.h"
#include "weir/model/pipeline.h"

namespace weir::deploy {

/// The code of a statement that Flink has refused. The error's message is the root cause alone.
inline constexpr const char* kFlinkRefused = "flink-refused";

/// Refuses all but a plain http or https URL, without repeating one that may hold a secret.
Status CheckGatewayUrl(const std::string& url);

/// Whether a name that Flink gave can be a part of a URL's path, where no escape keeps `..` a name.
inline bool IsUrlName(const std::string& name) {
  return !name.empty() && name != "." && name != "..";
}

/// A session of Flink's SQL Gateway, opened when it is first needed. One thread uses it.
class Gateway {
 public:
  using Rows = std::vector<std::vector<std::string>>;

  /// `url` has passed CheckGatewayUrl(). Each session starts with `settings`.
  Gateway(const std::string& url, Properties settings);
  Gateway(const Gateway&) = delete;
  Gateway& operator=(const Gateway&) = delete;
  ~Gateway() { CloseSession(); }

  /// Runs a statement to its end, with `options` for it alone. After kUnavailable it may have run,
  /// and the session may be a new one.
  [[nodiscard]] Result<Rows> Execute(const std::string& statement, const Properties& options = {},
                                     std::chrono::milliseconds patience = std::chrono::minutes(5));

  /// The session's settings, with those that the gateway adds.
  [[nodiscard]] Result<Properties> ReadConfiguration();

  /// Forgets what was defined. Jobs go on.
  void CloseSession();

  [[nodiscard]] const std::string& url() const { return url_; }
  /// "the gateway at http://localhost:8083".
  [[nodiscard]] const std::string& name() const { return name_; }
  /// Flink's stack trace for the latest call, if that was refused.
  [[nodiscard]] const std::string& trace() const { return trace_; }

 private:
  Status OpenSession();
  Result<nlohmann::json> Send(HttpRequest request);
  Result<Rows> FetchRows(const std::string& operation_url, std::chrono::milliseconds patience);
  [[nodiscard]] std::unexpected<Error> NoGateway(const std::string& reason) const;

  std::string url_;
  std::string name_;
  Properties settings_;
  HttpClient http_;
  /// Empty without a session.
  std::string session_url_;
  std::string trace_;
};

}  // namespace weir::deploy
