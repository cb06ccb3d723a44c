#include "weir/iceberg/rest_catalog.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "weir/base/log.h"
#include "weir/base/text.h"
#include "weir/iceberg/catalog_properties.h"
#include "weir/iceberg/errors.h"
#include "weir/iceberg/json.h"
#include "weir/iceberg/rest_client.h"
#include "weir/iceberg/rest_requests.h"
#include "weir/iceberg/vended_keys.h"
#include "weir/storage/local.h"

namespace weir::iceberg {
namespace {

constexpr int kNoContent = 204;
constexpr int kNotFound = 404;
constexpr int kConflict = 409;
/// The catalog has just answered, and one that is new takes long to write its first table.
constexpr HttpDeadlines kCreateDeadlines{.silence = std::chrono::seconds(30)};

constexpr const char* kLoadNamespace = "GET /v1/{prefix}/namespaces/{namespace}";
constexpr const char* kCreateNamespace = "POST /v1/{prefix}/namespaces";
constexpr const char* kLoadTable = "GET /v1/{prefix}/namespaces/{namespace}/tables/{table}";
constexpr const char* kCreateTable = "POST /v1/{prefix}/namespaces/{namespace}/tables";
constexpr const char* kCommit = "POST /v1/{prefix}/namespaces/{namespace}/tables/{table}";

std::string Named(const TableName& name) {
  return Printable(fmt::format("table {}.{}", name.database, name.table));
}

/// An HTTP client resolves `.` and `..` in a URL, however they are escaped, and a catalog makes a
/// table's folders from its names.
Status CheckName(const TableName& name) {
  const auto is_sound = [](std::string_view text) {
    const auto is_odd = [](std::string_view part) { return part.empty() || IsDots(part); };
    return !text.contains('\0') && std::ranges::none_of(Split(text, '/'), is_odd);
  };
  const auto refuse = [](std::string_view role, std::string_view text, std::string hint) {
    return BadSetting(fmt::format("a REST catalog cannot have the {} '{}'", role, Printable(text)),
                      std::move(hint));
  };
  if (!std::ranges::all_of(Split(name.database, '.'), is_sound)) {
    return refuse("database", name.database,
                  "write a name on both sides of each dot and slash, and no NUL");
  }
  if (is_sound(name.table)) return {};
  return refuse("table", name.table, "use a name without a slash or a NUL, other than . and ..");
}

/// What the catalog last said about reaching one table.
struct Access {
  std::string token;
  /// What `store` was made with.
  Properties settings;
  /// Null unless the catalog vends them.
  std::shared_ptr<VendedKeys> keys;
  std::shared_ptr<FileStore> store;
};

class RestCatalog final : public Catalog {
 public:
  RestCatalog(const std::string& uri, const std::string& warehouse, const Properties& properties)
      : client_(std::make_shared<RestClient>(uri, warehouse, properties)) {}

  Result<std::optional<Table>> Load(const TableName& name) override {
    WEIR_TRY(CheckName(name));
    const std::string action = "load " + Named(name);
    WEIR_TRY(Require(kLoadTable, action));
    const RestRequest request{.url = TableUrl(name), .yields_table = true};
    WEIR_ASSIGN(const HttpResponse response, client_->Send(request));
    if (response.status == kNotFound) return std::nullopt;
    if (!response.succeeded()) return client_->Refusal(response, action);
    return ReadTable(name, response);
  }

  Result<Table> LoadOrCreate(const TableName& name, const NewTable& wanted) override {
    WEIR_ASSIGN(std::optional<Table> table, Load(name));
    if (table) return *std::move(table);
    const std::string action = "create " + Named(name);
    WEIR_TRY(Require(kCreateTable, action));
    WEIR_TRY(EnsureNamespace(name.database));
    RestRequest request{.url = client_->NamespaceUrl(name.database) + "/tables",
                        .deadlines = kCreateDeadlines,
                        .yields_table = true};
    WEIR_ASSIGN(request.body, WriteJson(CreateRequest(name, wanted)));
    WEIR_ASSIGN(const HttpResponse response, client_->Send(request));
    if (response.succeeded()) return ReadTable(name, response);
    // Not every catalog answers the loser of a race with 409.
    WEIR_ASSIGN(table, Load(name));
    if (table) return *std::move(table);
    return client_->Refusal(response, action);
  }

  Result<bool> Commit(const TableName& name, const Table& base,
                      const TableUpdate& update) override {
    const std::string action = "commit to " + Named(name);
    WEIR_TRY(Require(kCommit, action));
    RestRequest request{.url = TableUrl(name)};
    request.token = access_[request.url].token;
    WEIR_ASSIGN(request.body, ReadJson(Named(name), [&] {
                  return WriteJson(CommitRequest(base.metadata, update));
                }));
    WEIR_ASSIGN(HttpResponse response, client_->Send(request));
    if (RefusesToken(response) && !request.token.empty()) {
      WEIR_TRY(Load(name));
      request.token = access_[request.url].token;
      WEIR_ASSIGN(response, client_->Send(request));
    }
    if (response.status == kConflict) return false;
    if (!response.succeeded()) return client_->Refusal(response, action);
    // A gateway may answer 200 with a page or an error of its own.
    if (response.status == kNoContent || response.body.contains("\"metadata")) return true;
    return Fail(ErrorKind::kUnavailable, "catalog-unavailable",
                fmt::format("cannot {}: {} answered {} without the table", action, client_->name(),
                            response.status),
                "look at what stands between weir and the catalog");
  }

 private:
  Status Require(const char* endpoint, std::string_view action) {
    WEIR_TRY(client_->Configure());
    if (client_->Serves(endpoint)) return {};
    return Fail(ErrorKind::kExternal, "catalog-refused",
                fmt::format("cannot {}: {} does not list the endpoint {}", action, client_->name(),
                            endpoint),
                "use a catalog, or an address of it, that takes writes");
  }

  [[nodiscard]] std::string TableUrl(const TableName& name) const {
    return client_->NamespaceUrl(name.database) + "/tables/" + PercentEncode(name.table);
  }

  /// False also if the catalog has no way to say.
  Result<bool> NamespaceExists(std::string_view database) {
    if (!client_->Serves(kLoadNamespace)) return false;
    const RestRequest request{.url = client_->NamespaceUrl(database)};
    WEIR_ASSIGN(const HttpResponse response, client_->Send(request));
    if (response.succeeded() || response.status == kNotFound) return response.succeeded();
    return client_->Refusal(response, "load namespace " + Printable(database));
  }

  Status EnsureNamespace(std::string_view database) {
    if (!client_->Serves(kCreateNamespace)) return {};
    WEIR_ASSIGN(bool exists, NamespaceExists(database));
    if (exists) return {};
    if (database.contains('.')) WEIR_TRY(EnsureNamespace(database.substr(0, database.rfind('.'))));
    const Json body = {{"namespace", Split(database, '.')}, {"properties", Json::object()}};
    RestRequest request{.url = client_->NamespacesUrl()};
    WEIR_ASSIGN(request.body, WriteJson(body));
    WEIR_ASSIGN(const HttpResponse response, client_->Send(request));
    if (response.succeeded() || response.status == kConflict) return {};
    WEIR_ASSIGN(exists, NamespaceExists(database));
    if (exists) return {};
    return client_->Refusal(response, "create namespace " + Printable(database));
  }

  Result<Table> ReadTable(const TableName& name, const HttpResponse& response) {
    const std::string what = "the answer of " + client_->name();
    // The parser's own error would quote the text, which may hold keys.
    Json answer = Json::parse(response.body, nullptr, /*allow_exceptions=*/false);
    if (!answer.is_object()) return Damaged(what, "it is not a JSON object");
    return ReadJson(what, [&]() -> Result<Table> {
      Table table{.metadata_file = MemberOr<std::string>(answer, "metadata-location")};
      WEIR_ASSIGN(table.metadata, ReadTableMetadata(std::move(answer.at("metadata")), Named(name)));
      const Properties config = TableConfig(answer, table.metadata.location);
      WarnOfRemoteSigning(name, config);
      table.store = UpdateAccess(name, config, table.metadata.location);
      return table;
    });
  }

  void WarnOfRemoteSigning(const TableName& name, const Properties& config) {
    const std::string flag = "s3.remote-signing-enabled";
    const Properties all = Overlay(client_->properties(), config);
    const bool has_other_way = KeysIn(all, "s3.") || client_->own_properties().contains(flag);
    if (FlagOf(all, flag) != true || has_other_way || std::exchange(has_warned_, true)) return;
    Log(LogLevel::kWarning,
        fmt::format("{} asks for remote signing for {}, which is not supported, so weir signs with "
                    "the keys of the AWS chain; set '{}' to false if that is meant",
                    client_->name(), Named(name), flag));
  }

  /// The store stays, with its connections, while only the vended keys change.
  std::shared_ptr<FileStore> UpdateAccess(const TableName& name, const Properties& config,
                                          const std::string& location) {
    Access& access = access_[TableUrl(name)];
    access.token = ValueOf(config, "token");
    Properties settings = StoragePropertiesIn(Overlay(client_->properties(), config));
    const bool is_vended = KeysIn(config, "s3.").has_value();
    if (is_vended) {
      for (const char* key : {"s3.access-key-id", "s3.secret-access-key", "s3.session-token"}) {
        settings.erase(key);
      }
    }
    if (!access.store || settings != access.settings || is_vended != (access.keys != nullptr)) {
      access.keys = is_vended ? std::make_shared<VendedKeys>(client_, TableUrl(name)) : nullptr;
      access.store = MakeFileStore(settings, access.keys);
      access.settings = std::move(settings);
    }
    if (is_vended) access.keys->Replace(config, location);
    return access.store;
  }

  std::shared_ptr<RestClient> client_;
  /// By the table's URL.
  std::map<std::string, Access> access_;
  bool has_warned_ = false;
};

}  // namespace

Result<std::unique_ptr<Catalog>> MakeRestCatalog(const std::string& uri,
                                                 const std::string& warehouse,
                                                 const Properties& properties) {
  RegisterSecrets(properties);
  WEIR_TRY(CheckRestProperties(properties));
  WEIR_TRY(CheckAuthProperties(properties));
  if (!IsHttpUri(uri)) {
    return BadSetting(
        fmt::format("the REST catalog's uri is '{}'", Printable(WithoutUserInfo(uri))),
        "write it as http://HOST:PORT or https://HOST:PORT, or pass --warehouse DIR");
  }
  return std::make_unique<RestCatalog>(uri, warehouse, properties);
}

}  // namespace weir::iceberg
