#pragma once

#include <map>
#include <memory>
#include <string>

#include "weir/base/result.h"
#include "weir/storage/file_store.h"

namespace weir {

/// Does nothing the second time.
Status StartAwsSdk();

/// A store for `s3://` and `s3a://` alone, which starts the AWS SDK. `keys` may be null.
Result<std::unique_ptr<FileStore>> MakeS3Store(const std::map<std::string, std::string>& properties,
                                               const std::shared_ptr<RenewableKeys>& keys);

/// Stops the AWS SDK, if it was started.
void ShutDownS3();

}  // namespace weir
