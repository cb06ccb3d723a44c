#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "weir/iceberg/renewal.h"
#include "weir/iceberg/rest_client.h"
#include "weir/storage/s3_keys.h"

namespace weir::iceberg {

/// The `config` of a catalog's answer, and over it the credentials whose prefix fits `location`
/// best. Throws as reading JSON does.
Properties TableConfig(const nlohmann::json& answer, const std::string& location);

/// The S3 keys that a catalog hands out for one table. Whichever thread finds them stale asks for
/// new ones, so they outlast the catalog object and its thread.
class VendedKeys final : public RenewableKeys {
 public:
  VendedKeys(std::shared_ptr<RestClient> client, std::string table_url);

  /// Takes those of a table that was just loaded. `config` has keys.
  void Replace(Properties config, std::string location);

  AwsKeys Current() override;
  bool Renew() override;
  std::optional<Error> Failure() override;

 private:
  using Clock = std::chrono::steady_clock;

  /// These are called with the mutex held.
  void Take(Properties config);
  void Refresh();
  Result<Properties> FetchConfig();
  Result<Properties> Ask(const RestRequest& request);

  const std::shared_ptr<RestClient> client_;
  const std::string table_url_;

  std::mutex mutex_;
  Properties config_;
  std::string location_;
  WallTime expiry_ = WallTime::max();
  WallTime renewal_ = WallTime::max();
  /// When the last renewal ended, well or not.
  Clock::time_point refreshed_;
  std::optional<Error> failure_;
};

}  // namespace weir::iceberg
