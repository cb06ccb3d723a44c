#include "weir/storage/s3_store.h"

#include <arrow/buffer.h>
#include <arrow/filesystem/s3fs.h>
#include <arrow/io/interfaces.h>
#include <arrow/util/io_util.h>
#include <aws/core/client/CoreErrors.h>
#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <functional>
#include <initializer_list>
#include <mutex>
#include <tuple>
#include <utility>

#include "weir/base/arrow_status.h"
#include "weir/base/certificates.h"
#include "weir/base/secrets.h"
#include "weir/base/text.h"
#include "weir/storage/local.h"
#include "weir/storage/s3_keys.h"
#include "weir/storage/s3_requests.h"

namespace weir {
namespace {

using Settings = std::map<std::string, std::string>;
using Client = std::shared_ptr<arrow::fs::S3FileSystem>;
using Names = std::initializer_list<const char*>;

constexpr double kConnectSeconds = 4;
constexpr double kReadSilenceSeconds = 7;
/// curl averages its speed, so after an upload it takes six more seconds to notice a silence.
constexpr double kWriteSilenceSeconds = 3;

/// Serializes starting and stopping the SDK, as Arrow demands.
std::mutex sdk_mutex;

bool MayBlameKeys(const arrow::fs::S3RetryStrategy::AWSErrorDetail& error) {
  using Aws::Client::CoreErrors;
  constexpr std::array<std::string_view, 5> kNames = {
      "ExpiredToken", "InvalidToken", "TokenRefreshRequired", "InvalidAccessKeyId", "AccessDenied"};
  if (!error.exception_name.empty()) return std::ranges::contains(kNames, error.exception_name);
  // The answer to HEAD has no body that could name the error.
  const auto type = static_cast<CoreErrors>(error.error_type);
  return type == CoreErrors::ACCESS_DENIED || type == CoreErrors::UNKNOWN;
}

/// Retries what fails fast, and with new keys what was refused. A timeout goes to the caller at
/// once, who can say that it is stalled.
class QuickRetries final : public arrow::fs::S3RetryStrategy {
 public:
  explicit QuickRetries(std::shared_ptr<RenewableKeys> keys) : keys_(std::move(keys)) {}

  bool ShouldRetry(const AWSErrorDetail& error, std::int64_t attempted_retries) override {
    if (attempted_retries >= 2) return false;
    if (error.should_retry) return !error.message.contains("curlCode: 28");
    return keys_ && MayBlameKeys(error) && keys_->Renew();
  }

  std::int64_t CalculateDelayBeforeNextRetry(const AWSErrorDetail& /*error*/,
                                             std::int64_t attempted_retries) override {
    return 100 * (attempted_retries + 1);
  }

 private:
  std::shared_ptr<RenewableKeys> keys_;
};

/// The first of these properties that is set, or else the first of these environment variables.
std::string Setting(const Settings& settings, Names properties, Names variables = {}) {
  for (const char* name : properties) {
    const auto found = settings.find(name);
    if (found != settings.end() && !found->second.empty()) return found->second;
  }
  for (const char* name : variables) {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any.
    if (value != nullptr && *value != '\0') return value;
  }
  return {};
}

std::unexpected<Error> BadSetting(std::string message, std::string hint) {
  return Fail(ErrorKind::kInvalid, "s3-settings", std::move(message), std::move(hint));
}

Status SetCredentials(const Settings& settings, arrow::fs::S3Options& options) {
  const std::string key = Setting(settings, {"s3.access-key-id"});
  const std::string secret = Setting(settings, {"s3.secret-access-key"});
  const std::string token = Setting(settings, {"s3.session-token"});
  if (key.empty() && secret.empty() && token.empty()) {
    options.ConfigureDefaultCredentials();
    return {};
  }
  if (key.empty() || secret.empty()) {
    return BadSetting("the S3 keys are incomplete",
                      "set both s3.access-key-id and s3.secret-access-key, or neither");
  }
  RegisterSecret(secret);
  if (!token.empty()) RegisterSecret(token);
  options.ConfigureAccessKey(key, secret, token);
  return {};
}

Status SetAddress(const Settings& settings, arrow::fs::S3Options& options) {
  const std::string path_style = Lowercase(Setting(settings, {"s3.path-style-access"}));
  if (!path_style.empty() && path_style != "true" && path_style != "false") {
    return BadSetting(fmt::format("s3.path-style-access is '{}'", Printable(path_style)),
                      "use true or false");
  }
  options.force_virtual_addressing = path_style == "false";
  options.region =
      Setting(settings, {"s3.region", "client.region"}, {"AWS_REGION", "AWS_DEFAULT_REGION"});
  std::string endpoint =
      Setting(settings, {"s3.endpoint"}, {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"});
  if (endpoint.empty() && path_style != "true") return {};

  if (options.region.empty()) options.region = "us-east-1";
  // Arrow puts the bucket in the path only where it is given an endpoint.
  if (endpoint.empty()) endpoint = fmt::format("s3.{}.amazonaws.com", options.region);
  if (const std::size_t end = endpoint.find("://"); end != std::string::npos) {
    options.scheme = Lowercase(endpoint.substr(0, end));
    if (options.scheme != "http" && options.scheme != "https") {
      return BadSetting(fmt::format("the S3 endpoint '{}' is not HTTP", Printable(endpoint)),
                        "begin s3.endpoint with https:// or http://");
    }
    endpoint.erase(0, end + 3);
  }
  while (endpoint.ends_with('/')) endpoint.pop_back();
  options.endpoint_override = std::move(endpoint);
  return {};
}

Result<Client> MakeClient(arrow::fs::S3Options options, double silence_seconds) {
  options.request_timeout = silence_seconds;
  return FromArrow(arrow::fs::S3FileSystem::Make(options), "start the S3 client");
}

/// `bucket/key`.
std::string ObjectPath(const std::string& uri) { return uri.substr(uri.find("://") + 3); }

class S3Store final : public FileStore {
 public:
  S3Store(Client reads, Client writes, std::shared_ptr<RenewableKeys> keys)
      : reads_(std::move(reads)),
        writes_(std::move(writes)),
        keys_(std::move(keys)),
        requests_(reads_->options(), reads_->region(), keys_) {}

  Result<std::string> Read(const std::string& uri) override {
    WEIR_ASSIGN(const auto file, Open(uri));
    const auto buffer = file->Read(file->GetSize().ValueOr(0));
    WEIR_TRY(Check(buffer.status(), "read", uri));
    return (*buffer)->ToString();
  }

  Result<std::shared_ptr<arrow::io::RandomAccessFile>> Open(const std::string& uri) override {
    auto file = reads_->OpenInputFile(ObjectPath(uri));
    WEIR_TRY(Check(file.status(), "read", uri));
    return keys_ ? WithOutagesOf(keys_, *file) : *file;
  }

  Status Write(const std::string& uri, std::string_view bytes) override {
    return Put(uri, [&](const Append& append) { return append(bytes); });
  }

  Status Upload(const std::string& local_path, const std::string& uri) override {
    WEIR_ASSIGN(const LocalFile file, LocalFile::Open(local_path, O_RDONLY));
    return Put(uri, [&](const Append& append) { return file.ReadBlocks(append); });
  }

  Result<std::vector<ListedFile>> List(const std::string& folder, ListDepth depth) override {
    return requests_.List(folder, depth);
  }

  Result<bool> CreateIfAbsent(const std::string& uri, std::string_view bytes) override {
    return requests_.PutIfAbsent(uri, bytes);
  }

  Status Move(const std::string& from, const std::string& to) override {
    const Status copied = requests_.Copy(from, to);
    if (copied) return Remove(from);
    // Stores differ in how they say that the source is missing.
    if (copied.error().kind != ErrorKind::kUnavailable) WEIR_TRY(Open(from));
    return copied;
  }

  Status Remove(const std::string& uri) override { return requests_.Delete(uri); }

 private:
  using Append = std::function<Status(std::string_view)>;

  Status Put(const std::string& uri, const std::function<Status(const Append&)>& produce) {
    const auto opened = writes_->OpenOutputStream(ObjectPath(uri));
    WEIR_TRY(Check(opened.status(), "write", uri));
    arrow::io::OutputStream& stream = **opened;
    Status written =
        produce([&](std::string_view bytes) { return Check(stream.Write(bytes), "write", uri); });
    if (written) return Check(stream.Close(), "write", uri);
    // Left open, the stream would complete the object with the part that it has.
    std::ignore = stream.Abort();
    return written;
  }

  [[nodiscard]] Status Check(const arrow::Status& status, std::string_view action,
                             const std::string& uri) const {
    if (status.ok()) return {};
    S3Fault fault = IsS3Outage(status.message()) ? S3Fault::kOutage : S3Fault::kRefusal;
    if (arrow::internal::ErrnoFromStatus(status) == ENOENT) fault = S3Fault::kMissing;
    return requests_.Failure(fault, action, uri, status.message());
  }

  Client reads_;
  Client writes_;
  std::shared_ptr<RenewableKeys> keys_;
  S3Requests requests_;
};

}  // namespace

Status StartAwsSdk() {
  const std::scoped_lock lock(sdk_mutex);
  if (arrow::fs::IsS3Initialized()) return {};
  return FromArrow(arrow::fs::InitializeS3(
                       {.log_level = arrow::fs::S3LogLevel::Off, .install_sigpipe_handler = true}),
                   "start the S3 client");
}

Result<std::unique_ptr<FileStore>> MakeS3Store(const Settings& properties,
                                               const std::shared_ptr<RenewableKeys>& keys) {
  WEIR_TRY(StartAwsSdk());
  const std::scoped_lock lock(sdk_mutex);
  arrow::fs::S3Options options;
  WEIR_TRY(SetAddress(properties, options));
  if (keys) {
    options.credentials_provider = ProviderOf(keys);
    options.credentials_kind = arrow::fs::S3CredentialsKind::Explicit;
  } else {
    WEIR_TRY(SetCredentials(properties, options));
  }
  options.tls_ca_file_path = CertificateBundle();
  options.connect_timeout = kConnectSeconds;
  options.retry_strategy = std::make_shared<QuickRetries>(keys);
  // One part in memory at a time, and one request for a small object.
  options.background_writes = false;
  options.allow_delayed_open = true;
  WEIR_ASSIGN(Client reads, MakeClient(options, kReadSilenceSeconds));
  WEIR_ASSIGN(Client writes, MakeClient(options, kWriteSilenceSeconds));
  return std::make_unique<S3Store>(std::move(reads), std::move(writes), keys);
}

void ShutDownS3() {
  const std::scoped_lock lock(sdk_mutex);
  if (arrow::fs::IsS3Initialized()) std::ignore = arrow::fs::FinalizeS3();
}

}  // namespace weir
