#include "weir/storage/s3_requests.h"

#include <arrow/filesystem/s3fs.h>
#include <aws/core/client/DefaultRetryStrategy.h>
#include <aws/s3/S3Client.h>
#include <aws/s3/model/CopyObjectRequest.h>
#include <aws/s3/model/DeleteObjectRequest.h>
#include <aws/s3/model/ListObjectsV2Request.h>
#include <aws/s3/model/PutObjectRequest.h>
#include <fmt/format.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "weir/base/text.h"
#include "weir/storage/local.h"
#include "weir/storage/s3_keys.h"

namespace weir {
namespace {

using Aws::Http::HttpResponseCode;

struct Object {
  explicit Object(std::string_view uri) {
    uri = uri.substr(uri.find("://") + 3);
    bucket = uri.substr(0, uri.find('/'));
    key = uri.substr(std::min(uri.size(), bucket.size() + 1));
  }

  std::string bucket;
  std::string key;
};

/// Makes the decisions of the strategy that Arrow's clients have.
class SharedRetries final : public Aws::Client::DefaultRetryStrategy {
 public:
  explicit SharedRetries(std::shared_ptr<arrow::fs::S3RetryStrategy> strategy)
      : strategy_(std::move(strategy)) {}

  [[nodiscard]] bool ShouldRetry(const Aws::Client::AWSError<Aws::Client::CoreErrors>& error,
                                 std::int64_t attempted_retries) const override {
    return strategy_->ShouldRetry({.error_type = static_cast<int>(error.GetErrorType()),
                                   .message = error.GetMessage(),
                                   .exception_name = error.GetExceptionName(),
                                   .should_retry = error.ShouldRetry()},
                                  attempted_retries);
  }

 private:
  std::shared_ptr<arrow::fs::S3RetryStrategy> strategy_;
};

Aws::S3::S3ClientConfiguration Configure(const arrow::fs::S3Options& options,
                                         const std::string& region) {
  Aws::S3::S3ClientConfiguration config(
      Aws::Client::ClientConfigurationInitValues{.shouldDisableIMDS = true});
  config.region = region;
  config.scheme = options.scheme == "http" ? Aws::Http::Scheme::HTTP : Aws::Http::Scheme::HTTPS;
  config.endpointOverride = options.endpoint_override;
  config.caFile = options.tls_ca_file_path;
  config.useVirtualAddressing =
      options.endpoint_override.empty() || options.force_virtual_addressing;
  config.connectTimeoutMs = static_cast<std::int64_t>(options.connect_timeout * 1000);
  config.requestTimeoutMs = static_cast<std::int64_t>(options.request_timeout * 1000);
  config.retryStrategy = std::make_shared<SharedRetries>(options.retry_strategy);
  // Many stores other than AWS know nothing of checksums in trailers.
  config.checksumConfig.requestChecksumCalculation =
      Aws::Client::RequestChecksumCalculation::WHEN_REQUIRED;
  return config;
}

S3Fault FaultOf(const Aws::S3::S3Error& error) {
  if (error.GetErrorType() == Aws::S3::S3Errors::NO_SUCH_KEY) return S3Fault::kMissing;
  // A conflict is a conditional write that met another one under way.
  const bool passing = error.ShouldRetry() || error.GetResponseCode() == HttpResponseCode::CONFLICT;
  return passing ? S3Fault::kOutage : S3Fault::kRefusal;
}

}  // namespace

S3Requests::S3Requests(const arrow::fs::S3Options& options, const std::string& region,
                       std::shared_ptr<RenewableKeys> keys)
    : endpoint_(options.endpoint_override.empty()
                    ? "AWS S3 in " + region
                    : fmt::format("{}://{}", options.scheme, options.endpoint_override)),
      client_(std::make_shared<Aws::S3::S3Client>(options.credentials_provider, nullptr,
                                                  Configure(options, region))),
      keys_(std::move(keys)) {}

template <typename Outcome>
Status S3Requests::Check(const Outcome& outcome, std::string_view action,
                         std::string_view uri) const {
  if (outcome.IsSuccess()) return {};
  const Aws::S3::S3Error& error = outcome.GetError();
  return Failure(FaultOf(error), action, uri,
                 Trim(fmt::format("{} {}", error.GetExceptionName(), error.GetMessage())));
}

Result<std::vector<ListedFile>> S3Requests::List(const std::string& folder, ListDepth depth) const {
  Object prefix(folder);
  if (!prefix.key.empty() && !prefix.key.ends_with('/')) prefix.key += '/';
  Aws::S3::Model::ListObjectsV2Request request;
  request.WithBucket(prefix.bucket).WithPrefix(prefix.key);
  if (depth == ListDepth::kOneLevel) request.SetDelimiter("/");
  std::vector<ListedFile> files;
  while (true) {
    const auto page = client_->ListObjectsV2(request);
    WEIR_TRY(Check(page, "list", folder));
    for (const Aws::S3::Model::Object& object : page.GetResult().GetContents()) {
      const std::string& key = object.GetKey();
      if (key.ends_with('/') || !key.starts_with(prefix.key)) continue;
      files.push_back({.name = key.substr(prefix.key.size()),
                       .size = object.GetSize(),
                       .modified_millis = object.GetLastModified().Millis()});
    }
    if (!page.GetResult().GetIsTruncated()) return files;
    request.SetContinuationToken(page.GetResult().GetNextContinuationToken());
  }
}

Result<bool> S3Requests::PutIfAbsent(const std::string& uri, std::string_view bytes) const {
  const Object object(uri);
  Aws::S3::Model::PutObjectRequest request;
  request.WithBucket(object.bucket).WithKey(object.key).WithIfNoneMatch("*");
  request.SetBody(std::make_shared<std::stringstream>(std::string(bytes)));
  const auto outcome = client_->PutObject(request);
  if (outcome.IsSuccess()) return true;
  const HttpResponseCode code = outcome.GetError().GetResponseCode();
  if (code == HttpResponseCode::PRECONDITION_FAILED) return false;
  return std::unexpected(Check(outcome, "create", uri).error());
}

Status S3Requests::Copy(const std::string& from, const std::string& to) const {
  const Object source(from);
  const Object target(to);
  Aws::S3::Model::CopyObjectRequest request;
  request.WithBucket(target.bucket).WithKey(target.key);
  request.SetCopySource(source.bucket + "/" + source.key);
  return Check(client_->CopyObject(request), "copy", from);
}

Status S3Requests::Delete(const std::string& uri) const {
  const Object object(uri);
  Aws::S3::Model::DeleteObjectRequest request;
  request.WithBucket(object.bucket).WithKey(object.key);
  const Status removed = Check(client_->DeleteObject(request), "remove", uri);
  return !removed && removed.error().code == kFileMissing ? Status() : removed;
}

std::unexpected<Error> S3Requests::Failure(S3Fault fault, std::string_view action,
                                           std::string_view uri, std::string_view reason) const {
  std::string message =
      Printable(fmt::format("cannot {} {} at {}: {}", action, uri, endpoint_, reason));
  if (fault == S3Fault::kMissing) {
    return Fail(ErrorKind::kExternal, std::string(kFileMissing), std::move(message));
  }
  if (fault == S3Fault::kOutage) {
    return Fail(ErrorKind::kUnavailable, "s3-unavailable", std::move(message),
                "check s3.endpoint, and that the store is up");
  }
  if (std::optional<Error> renewal = keys_ ? keys_->Failure() : std::nullopt) {
    renewal->message = fmt::format("{}; {}", message, renewal->message);
    return std::unexpected(*std::move(renewal));
  }
  return Fail(ErrorKind::kExternal, "s3-refused", std::move(message),
              "check the bucket, its region, and the keys and what they are allowed");
}

}  // namespace weir
