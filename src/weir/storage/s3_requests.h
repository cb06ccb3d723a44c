#pragma once

#include <cstdint>
#include <expected>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "weir/base/result.h"
#include "weir/storage/file_store.h"

namespace arrow::fs {
struct S3Options;
}

namespace Aws::S3 {  // NOLINT(readability-identifier-naming): the SDK's name.
class S3Client;
}

namespace weir {

enum class S3Fault : std::uint8_t { kMissing, kOutage, kRefusal };

/// The requests for which Arrow's file system will not do: it has no conditional write, and leaves
/// an empty object for the folder of each that it removes. Arrow must have started the SDK.
class S3Requests {
 public:
  /// `keys` are those behind `options`, or null.
  S3Requests(const arrow::fs::S3Options& options, const std::string& region,
             std::shared_ptr<RenewableKeys> keys);

  [[nodiscard]] Result<std::vector<ListedFile>> List(const std::string& folder,
                                                     ListDepth depth) const;
  [[nodiscard]] Result<bool> PutIfAbsent(const std::string& uri, std::string_view bytes) const;
  [[nodiscard]] Status Copy(const std::string& from, const std::string& to) const;
  [[nodiscard]] Status Delete(const std::string& uri) const;

  /// "cannot <action> <uri> at <endpoint>: <reason>". A refusal is blamed on keys that could not
  /// be renewed, if there are such.
  [[nodiscard]] std::unexpected<Error> Failure(S3Fault fault, std::string_view action,
                                               std::string_view uri, std::string_view reason) const;

 private:
  template <typename Outcome>
  [[nodiscard]] Status Check(const Outcome& outcome, std::string_view action,
                             std::string_view uri) const;

  std::string endpoint_;
  std::shared_ptr<Aws::S3::S3Client> client_;
  std::shared_ptr<RenewableKeys> keys_;
};

}  // namespace weir
