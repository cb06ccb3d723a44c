#include "weir/registry/registry.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <set>
#include <thread>
#include <utility>

#include "weir/base/backoff.h"
#include "weir/base/base64.h"
#include "weir/base/exact_json.h"
#include "weir/base/http.h"
#include "weir/base/secrets.h"
#include "weir/base/text.h"

namespace weir::registry {
namespace {

using Clock = std::chrono::steady_clock;
using Json = nlohmann::json;
using SchemaPointer = std::shared_ptr<const StoredSchema>;

constexpr std::array<std::string_view, 3> kKindNames = {"AVRO", "PROTOBUF", "JSON"};

/// The registry's own codes for a subject, a version and a schema that are not there. A bare 404 is
/// more likely a wrong address, and must not make good records look bad.
bool SaysNotFound(const Json& body) {
  const Json code = body.is_object() ? body.value("error_code", Json()) : Json();
  return code == 40401 || code == 40402 || code == 40403;
}

/// An Avro type may go by the last part of its name. A false match only adds a needless reference.
bool Mentions(SchemaKind kind, std::string_view text, std::string_view name) {
  if (kind != SchemaKind::kAvro) return text.contains(name);
  return text.contains(fmt::format("{}\"", name.substr(name.rfind('.') + 1)));
}

/// The `user:password` of a URL; empty if it has none.
std::string_view UserInfo(std::string_view url) {
  url.remove_prefix(url.contains("://") ? url.find("://") + 3 : 0);
  return url.contains('@') ? url.substr(0, url.rfind('@')) : std::string_view();
}

std::string Authorization(const Address& address) {
  if (!address.token.empty()) return "Bearer " + address.token;
  if (address.username.empty()) return {};
  const std::string encoded = EncodeBase64(address.username + ":" + address.password);
  RegisterSecret(encoded);
  return "Basic " + encoded;
}

Result<std::string> SubjectPath(const std::string& subject) {
  // Even escaped, these two are steps to libcurl and to servers, and would lead to another
  // resource.
  if (subject == "." || subject == "..") {
    return Fail(ErrorKind::kInvalid, "bad-setting",
                fmt::format("no URL of a registry can name the subject '{}'", subject),
                "use another name");
  }
  return "/subjects/" + PercentEncode(subject);
}

class HttpRegistry final : public Registry {
 public:
  explicit HttpRegistry(const Address& address)
      : url_(address.url.substr(0, address.url.find_last_not_of('/') + 1)),
        name_("the schema registry at " + Printable(url_)),
        authorization_(Authorization(address)),
        http_(name_, address.ca_file) {}

  Status Probe() override {
    // Reading a schema is the one thing that every consumer is allowed, and none has the id 0.
    return Guarded([&]() -> Status {
      const std::string path = "/schemas/ids/0";
      WEIR_ASSIGN(const HttpResponse response, Send(path, std::nullopt));
      // Where rights go by subject, a schema that has none is forbidden, or hidden by a proxy.
      if (response.status == 403 || response.status == 404) return {};
      WEIR_TRY(Interpret(path, response));
      return {};
    });
  }

  Result<SchemaPointer> Find(std::int32_t id) override {
    return Remembered(fmt::format("/schemas/ids/{}", id), id);
  }

  Result<SchemaPointer> FindLatest(const std::string& subject) override {
    WEIR_ASSIGN(const std::string path, SubjectPath(subject));
    return Remembered(path + "/versions/latest", 0);
  }

  Result<std::int32_t> Register(const std::string& subject, const StoredSchema& schema) override {
    return Guarded([&]() -> Result<std::int32_t> {
      const auto key = std::pair(subject, schema.text);
      if (registered_.contains(key)) return registered_.at(key);
      Json references = Json::array();
      for (const Reference& reference : schema.references) {
        const Json body = Submission(schema.kind, reference.text, references);
        WEIR_ASSIGN(const Json stored, Ensure(reference.name, body));
        references.push_back({{"name", reference.name},
                              {"subject", reference.name},
                              {"version", stored.at("version")}});
      }
      WEIR_ASSIGN(const Json stored,
                  Ensure(subject, Submission(schema.kind, schema.text, references)));
      return registered_[key] = stored.at("id").get<Exact<std::int32_t>>();
    });
  }

 private:
  /// Names only the references that the text mentions, as the makers' own clients do.
  static Json Submission(SchemaKind kind, const std::string& text, const Json& references) {
    Json body = {{"schemaType", kKindNames[static_cast<std::size_t>(kind)]}, {"schema", text}};
    for (const Json& reference : references) {
      if (Mentions(kind, text, reference.at("name").get_ref<const std::string&>())) {
        body["references"].push_back(reference);
      }
    }
    return body;
  }

  /// Looks first, so that a user who may not register can still write with a schema that is there.
  Result<Json> Ensure(const std::string& subject, const Json& submission) {
    WEIR_ASSIGN(const std::string path, SubjectPath(subject));
    WEIR_ASSIGN(Json stored, Ask(path, submission.dump()));
    if (!stored.is_null()) return stored;
    WEIR_TRY(Ask(path + "/versions", submission.dump()));
    // Only a look-up tells the version. Another replica may answer it, and lag a little.
    Backoff backoff(std::chrono::milliseconds(50), std::chrono::seconds(1));
    for (int attempt = 0; attempt < 6; ++attempt) {
      WEIR_ASSIGN(stored, Ask(path, submission.dump()));
      if (!stored.is_null()) return stored;
      std::this_thread::sleep_for(backoff.NextPause());
    }
    return Unexpected(fmt::format("subject '{}' lacks the schema that it has just taken", subject));
  }

  Result<SchemaPointer> Remembered(const std::string& path, std::int32_t id) {
    return Guarded([&]() -> Result<SchemaPointer> {
      if (schemas_.contains(path)) return schemas_.at(path);
      WEIR_ASSIGN(const Json answer, Ask(path));
      // A miss is not kept: the schema may be registered, or reach this replica, a moment later.
      if (answer.is_null()) return nullptr;
      const auto* const kind = std::ranges::find(kKindNames, answer.value("schemaType", "AVRO"));
      if (kind == kKindNames.end()) return Unexpected("a schema is of an unknown type");
      StoredSchema schema{.id = answer.value("id", Exact(id)),
                          .kind = static_cast<SchemaKind>(kind - kKindNames.begin()),
                          .text = answer.at("schema").get<std::string>()};
      if (schema.kind == SchemaKind::kProtobuf) {
        // Printing may reorder nested messages, which message indexes count.
        WEIR_ASSIGN(const Json serialized, Ask(path + "?format=serialized"));
        schema.text = serialized.at("schema").get<std::string>();
      }
      std::set<std::string> seen;
      WEIR_TRY(AddReferences(answer, seen, schema.references));
      return schemas_[path] = std::make_shared<StoredSchema>(std::move(schema));
    });
  }

  Status AddReferences(const Json& importer, std::set<std::string>& seen,
                       std::vector<Reference>& references) {
    constexpr std::size_t kMostReferences = 1000;
    for (const Json& reference : importer.value("references", Json::array())) {
      const auto name = reference.at("name").get<std::string>();
      if (!seen.insert(name).second) continue;
      if (seen.size() > kMostReferences) return Unexpected("a schema has too many references");
      const Result<std::string> path = SubjectPath(reference.at("subject"));
      if (!path) return Unexpected(path.error().message);
      WEIR_ASSIGN(const Json answer,
                  Ask(fmt::format("{}/versions/{}?deleted=true", *path,
                                  reference.at("version").get<Exact<std::int32_t>>().value)));
      if (answer.is_null()) return Unexpected(fmt::format("the reference '{}' is missing", name));
      WEIR_TRY(AddReferences(answer, seen, references));
      references.push_back({.name = name, .text = answer.at("schema").get<std::string>()});
    }
    return {};
  }

  /// Null if the registry has no such thing.
  Result<Json> Ask(const std::string& path, std::optional<std::string> body = {}) {
    WEIR_ASSIGN(const HttpResponse response, Send(path, std::move(body)));
    return Interpret(path, response);
  }

  Result<HttpResponse> Send(const std::string& path, std::optional<std::string> body) {
    // Threads that queued behind a failed request share its fate, rather than each wait in turn.
    if (outage_ && outage_at_ > called_at_) return std::unexpected(*outage_);
    constexpr const char* kMediaType = "application/vnd.schemaregistry.v1+json";
    HttpRequest request{.url = url_ + path,
                        .headers = {{"Accept", kMediaType}, {"Content-Type", kMediaType}},
                        .body = std::move(body)};
    if (!authorization_.empty()) request.headers["Authorization"] = authorization_;
    Result<HttpResponse> response = http_.Send(request);
    if (response) return response;
    if (response.error().code == "http-untrusted") {
      response.error().hint = "set the registry's ca_file to the certificate of its authority";
    }
    outage_ = response.error();
    outage_at_ = Clock::now();
    return response;
  }

  [[nodiscard]] Result<Json> Interpret(const std::string& path,
                                       const HttpResponse& response) const {
    Json answer = Json::parse(response.body, nullptr, /*allow_exceptions=*/false);
    if (response.succeeded()) {
      if (!answer.is_object()) return Unexpected("it is not a JSON object");
      return answer;
    }
    if (response.status == 404 && SaysNotFound(answer)) return Json();
    const bool explains = answer.is_object() && answer["message"].is_string();
    // Masked before it is cut short, which could leave a part of a secret.
    const std::string cause =
        MaskSecrets(explains ? answer["message"].get<std::string>() : response.body);
    const std::string said = fmt::format("{} answered {} to {}: {}", name_, response.status, path,
                                         Printable(cause, 400));
    if (response.is_outage()) return Fail(ErrorKind::kUnavailable, "registry-failed", said);
    if (response.status == 401 || response.status == 403) {
      return Fail(ErrorKind::kExternal, "registry-denied", said,
                  "check the registry's username and password, or its token");
    }
    if (response.status == 409 || response.status == 422) {
      return Fail(
          ErrorKind::kInvalid, "registry-refused", said,
          "make the output compatible with the subject's schemas, or name one with schemaId");
    }
    return Fail(ErrorKind::kExternal, "registry-failed", said, "check the registry's url");
  }

  [[nodiscard]] std::unexpected<Error> Unexpected(std::string_view what) const {
    return Fail(
        ErrorKind::kExternal, "registry-failed",
        fmt::format("{} gave an answer that cannot be used: {}", name_, Printable(what, 200)),
        "check the registry's url");
  }

  template <typename Work>
  std::invoke_result_t<Work> Guarded(const Work& work) {
    const Clock::time_point now = Clock::now();
    const std::scoped_lock lock(mutex_);
    called_at_ = now;
    try {
      return work();
    } catch (const Json::exception& error) {
      return Unexpected(error.what());
    }
  }

  std::string url_;
  std::string name_;
  std::string authorization_;
  std::mutex mutex_;
  HttpClient http_;
  /// When the call that holds the lock began to wait for it.
  Clock::time_point called_at_;
  std::optional<Error> outage_;
  Clock::time_point outage_at_;
  std::map<std::string, SchemaPointer> schemas_;
  std::map<std::pair<std::string, std::string>, std::int32_t> registered_;
};

}  // namespace

Result<std::shared_ptr<Registry>> MakeRegistry(const Address& address) {
  for (const std::string_view secret : {UserInfo(address.url), std::string_view(address.password),
                                        std::string_view(address.token)}) {
    RegisterSecret(secret);
  }
  if (address.token.find_first_of("\r\n") != std::string::npos) {
    return Fail(ErrorKind::kInvalid, "bad-setting", "the registry's token has a line break",
                "remove it; a token that is read from a file often ends in one");
  }
  if (!address.url.starts_with("http://") && !address.url.starts_with("https://")) {
    return Fail(ErrorKind::kInvalid, "bad-setting",
                fmt::format("the registry's url '{}' is not HTTP or HTTPS", Printable(address.url)),
                "write it like https://registry.internal:8081");
  }
  return std::make_shared<HttpRegistry>(address);
}

}  // namespace weir::registry
