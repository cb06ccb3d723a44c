#include "weir/storage/s3_keys.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/result.h>
#include <aws/core/auth/AWSCredentialsProviderChain.h>

#include <cstdint>
#include <utility>

#include "weir/base/secrets.h"
#include "weir/storage/s3_store.h"

namespace weir {
namespace {

class Provider final : public Aws::Auth::AWSCredentialsProvider {
 public:
  explicit Provider(std::shared_ptr<RenewableKeys> keys) : keys_(std::move(keys)) {}

  Aws::Auth::AWSCredentials GetAWSCredentials() override {
    const AwsKeys keys = keys_->Current();
    return {keys.id, keys.secret, keys.session_token};
  }

 private:
  std::shared_ptr<RenewableKeys> keys_;
};

class FileWithKeys final : public arrow::io::RandomAccessFile {
 public:
  FileWithKeys(std::shared_ptr<RenewableKeys> keys, std::shared_ptr<RandomAccessFile> file)
      : keys_(std::move(keys)), file_(std::move(file)) {}

  arrow::Status Close() override { return file_->Close(); }
  [[nodiscard]] bool closed() const override { return file_->closed(); }
  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return file_->Tell(); }
  arrow::Status Seek(std::int64_t position) override { return file_->Seek(position); }
  arrow::Result<std::int64_t> GetSize() override { return file_->GetSize(); }

  arrow::Result<std::int64_t> Read(std::int64_t size, void* out) override {
    return Explained(file_->Read(size, out));
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t size) override {
    return Explained(file_->Read(size));
  }

  using RandomAccessFile::ReadAt;
  arrow::Result<std::int64_t> ReadAt(std::int64_t position, std::int64_t size,
                                     bool allow_short_read, void* out) override {
    return Explained(file_->ReadAt(position, size, allow_short_read, out));
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> ReadAt(std::int64_t position, std::int64_t size,
                                                       bool allow_short_read) override {
    return Explained(file_->ReadAt(position, size, allow_short_read));
  }

 private:
  template <typename T>
  arrow::Result<T> Explained(arrow::Result<T> result) {
    const std::optional<Error> failure = result.ok() ? std::nullopt : keys_->Failure();
    if (!failure) return result;
    // In the words by which IsS3Outage() knows one.
    const bool is_outage = failure->kind == ErrorKind::kUnavailable;
    return arrow::Status::IOError(
        is_outage ? "AWS Error SERVICE_UNAVAILABLE" : result.status().message(), "; ",
        failure->message);
  }

  std::shared_ptr<RenewableKeys> keys_;
  std::shared_ptr<RandomAccessFile> file_;
};

}  // namespace

std::shared_ptr<Aws::Auth::AWSCredentialsProvider> ProviderOf(std::shared_ptr<RenewableKeys> keys) {
  return std::make_shared<Provider>(std::move(keys));
}

std::shared_ptr<arrow::io::RandomAccessFile> WithOutagesOf(
    std::shared_ptr<RenewableKeys> keys, std::shared_ptr<arrow::io::RandomAccessFile> file) {
  return std::make_shared<FileWithKeys>(std::move(keys), std::move(file));
}

Result<std::optional<AwsKeys>> AwsChain::Keys() {
  if (!provider_) {
    WEIR_TRY(StartAwsSdk());
    provider_ = std::make_shared<Aws::Auth::DefaultAWSCredentialsProviderChain>();
  }
  const Aws::Auth::AWSCredentials found = provider_->GetAWSCredentials();
  if (found.IsEmpty()) return std::nullopt;
  AwsKeys keys{.id = found.GetAWSAccessKeyId(),
               .secret = found.GetAWSSecretKey(),
               .session_token = found.GetSessionToken()};
  RegisterPassingSecret(keys.secret);
  RegisterPassingSecret(keys.session_token);
  return keys;
}

}  // namespace weir
