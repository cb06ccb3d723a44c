#pragma once

#include <arrow/io/type_fwd.h>

#include <memory>
#include <optional>

#include "weir/base/aws_keys.h"
#include "weir/base/result.h"

namespace Aws::Auth {  // NOLINT(readability-identifier-naming): the SDK's name.
class AWSCredentialsProvider;
}

namespace weir {

/// Keys that are replaced while a store uses them. Any thread may call it.
class RenewableKeys {
 public:
  virtual ~RenewableKeys() = default;

  /// Those with which to sign the next request.
  virtual AwsKeys Current() = 0;
  /// Called when S3 has refused a request. Returns whether to send it again.
  virtual bool Renew() = 0;
  /// Why the last renewal failed, if it did.
  virtual std::optional<Error> Failure() = 0;
};

std::shared_ptr<Aws::Auth::AWSCredentialsProvider> ProviderOf(std::shared_ptr<RenewableKeys> keys);

/// `file`, whose failed reads tell of a failed renewal, and count as an outage if that was one.
std::shared_ptr<arrow::io::RandomAccessFile> WithOutagesOf(
    std::shared_ptr<RenewableKeys> keys, std::shared_ptr<arrow::io::RandomAccessFile> file);

/// The keys that AWS's own tools would use, which the SDK renews.
class AwsChain {
 public:
  /// Nothing if there are none. The first call starts the SDK.
  [[nodiscard]] Result<std::optional<AwsKeys>> Keys();

 private:
  std::shared_ptr<Aws::Auth::AWSCredentialsProvider> provider_;
};

}  // namespace weir
