#include "weir/base/http.h"

#include <cpr/session.h>
#include <curl/curl.h>
#include <fmt/format.h>

#include <cstdint>
#include <utility>

#include "weir/base/certificates.h"
#include "weir/base/text.h"
#include "weir/base/units.h"

namespace weir {
namespace {

using Clock = std::chrono::steady_clock;

cpr::ProgressCallback AbortWhenSilentFor(std::chrono::milliseconds silence) {
  return {[silence, moved = std::int64_t{0}, last_heard = Clock::now()](
              auto /*to_receive*/, auto received, auto /*to_send*/, auto sent, auto) mutable {
    if (std::exchange(moved, received + sent) != received + sent) last_heard = Clock::now();
    return Clock::now() - last_heard < silence;
  }};
}

std::unexpected<Error> NoResponse(const cpr::Error& error, std::string_view server,
                                  const HttpDeadlines& deadlines) {
  const std::string reason = error.code == cpr::ErrorCode::ABORTED_BY_CALLBACK
                                 ? "no answer for " + FormatDuration(deadlines.silence)
                                 : Printable(error.message);
  std::string message = fmt::format("cannot reach {}: {}", server, reason);
  switch (error.code) {
    case cpr::ErrorCode::PEER_FAILED_VERIFICATION:
    case cpr::ErrorCode::SSL_CACERT_BADFILE:
      return Fail(ErrorKind::kExternal, "http-untrusted", std::move(message),
                  "set SSL_CERT_FILE to a file with the certificate of the server's authority");
    case cpr::ErrorCode::URL_MALFORMAT:
    case cpr::ErrorCode::UNSUPPORTED_PROTOCOL:
      return Fail(ErrorKind::kInvalid, "http-address", std::move(message),
                  "write the address as http://HOST:PORT or https://HOST:PORT");
    default:
      return Fail(ErrorKind::kUnavailable, "http-unreachable", std::move(message),
                  "check the address, and that the server is running");
  }
}

/// Also undoes what an earlier request has set.
void SetSigning(CURL* handle, const std::optional<AwsSigning>& signing) {
  const std::string scope =
      signing ? fmt::format("aws:amz:{}:{}", signing->region, signing->service) : "";
  curl_easy_setopt(handle, CURLOPT_AWS_SIGV4, signing ? scope.c_str() : nullptr);
  curl_easy_setopt(handle, CURLOPT_USERNAME, signing ? signing->keys.id.c_str() : nullptr);
  curl_easy_setopt(handle, CURLOPT_PASSWORD, signing ? signing->keys.secret.c_str() : nullptr);
  curl_easy_setopt(handle, CURLOPT_HTTPAUTH, signing ? CURLAUTH_AWS_SIGV4 : CURLAUTH_BASIC);
}

Result<cpr::Header> HeadersOf(const HttpRequest& request, std::string_view server) {
  cpr::Header headers(request.headers.begin(), request.headers.end());
  if (request.signing && !request.signing->keys.session_token.empty()) {
    headers["X-Amz-Security-Token"] = request.signing->keys.session_token;
  }
  for (const auto& [name, value] : headers) {
    if ((name + value).find_first_of("\r\n") == std::string::npos) continue;
    return Fail(ErrorKind::kInvalid, "bad-setting",
                fmt::format("the header '{}' for {} has a line break", Printable(name), server),
                "remove it; a value read from a file often ends in one");
  }
  return headers;
}

cpr::Response Perform(cpr::Session& session, const HttpRequest& request) {
  if (request.deletes) return session.Delete();
  return request.body ? session.Post() : session.Get();
}

/// As libcurl reads the URL, since that decides where a request goes.
std::optional<std::string> OriginOf(const std::string& url) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) return std::nullopt;
  std::string origin;
  for (const CURLUPart part : {CURLUPART_SCHEME, CURLUPART_HOST, CURLUPART_PORT}) {
    char* text = nullptr;
    if (curl_url_get(parsed.get(), part, &text, CURLU_DEFAULT_PORT) != CURLUE_OK) {
      return std::nullopt;
    }
    origin += Lowercase(text) + " ";
    curl_free(text);
  }
  return origin;
}

}  // namespace

bool HeaderNameOrder::operator()(const std::string& left, const std::string& right) const {
  return Lowercase(left) < Lowercase(right);
}

HttpClient::HttpClient(std::string server, const std::string& ca_file)
    : server_(std::move(server)), session_(std::make_unique<cpr::Session>()) {
  session_->SetRedirect(cpr::Redirect(false));
  session_->SetUserAgent("weir");
  CURL* handle = session_->GetCurlHolder()->handle;
  curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
  // Otherwise giving up waits for a name lookup that hangs.
  curl_easy_setopt(handle, CURLOPT_QUICK_EXIT, 1L);
  const std::string bundle = ca_file.empty() ? CertificateBundle() : ca_file;
  if (!bundle.empty()) curl_easy_setopt(handle, CURLOPT_CAINFO, bundle.c_str());
}

HttpClient::~HttpClient() = default;

Result<HttpResponse> HttpClient::Send(const HttpRequest& request) {
  WEIR_ASSIGN(const cpr::Header headers, HeadersOf(request, server_));
  CURL* handle = session_->GetCurlHolder()->handle;
  session_->SetUrl(request.url);
  session_->SetHeader(headers);
  SetSigning(handle, request.signing);
  session_->SetTimeout(request.deadlines.whole);
  session_->SetProgressCallback(AbortWhenSilentFor(request.deadlines.silence));
  session_->RemoveContent();
  if (request.body) session_->SetBody(cpr::Body(*request.body));
  cpr::Response response = Perform(*session_, request);
  if (response.error) return NoResponse(response.error, server_, request.deadlines);
  curl_off_t retry_after = 0;
  curl_easy_getinfo(handle, CURLINFO_RETRY_AFTER, &retry_after);
  return HttpResponse{.status = static_cast<int>(response.status_code),
                      .body = std::move(response.text),
                      .retry_after = std::chrono::seconds(retry_after)};
}

bool IsSameOrigin(const std::string& left, const std::string& right) {
  const std::optional<std::string> origin = OriginOf(left);
  return origin && origin == OriginOf(right);
}

std::string PercentEncode(std::string_view text) {
  constexpr std::string_view kUnreserved =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~";
  std::string encoded;
  for (const char byte : text) {
    if (kUnreserved.contains(byte)) {
      encoded += byte;
    } else {
      encoded += fmt::format("%{:02X}", static_cast<unsigned char>(byte));
    }
  }
  return encoded;
}

}  // namespace weir
