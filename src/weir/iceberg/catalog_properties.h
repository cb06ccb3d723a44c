#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "weir/base/aws_keys.h"
#include "weir/base/http.h"
#include "weir/base/result.h"
#include "weir/iceberg/metadata.h"

namespace weir::iceberg {

/// Tells a catalog by which means its client can reach a table's files.
inline constexpr const char* kDelegationHeader = "X-Iceberg-Access-Delegation";

/// These two refuse, by name, a catalog property that would have no effect.
Status CheckHadoopProperties(const Properties& properties);
Status CheckRestProperties(const Properties& properties);

/// Keeps the values of those that are secrets out of every message.
void RegisterSecrets(const Properties& properties);

/// The members of an object that a server sent, but for nulls. Registers the secrets among them.
Properties PropertiesIn(const nlohmann::json& object);

/// Both, with the values of `upper`. S3's keys come from one of them alone.
Properties Overlay(Properties lower, Properties upper);

std::string ValueOf(const Properties& properties, const std::string& name,
                    const std::string& fallback = {});
/// Nothing unless it is true or false.
std::optional<bool> FlagOf(const Properties& properties, const std::string& name);
/// Those of `<prefix>access-key-id` and its kin, unless the id or the secret is missing.
std::optional<AwsKeys> KeysIn(const Properties& properties, const std::string& prefix);
/// Each `header.<Name>`.
HttpHeaders HeadersIn(const Properties& properties);
/// Those that say how to reach S3.
Properties StoragePropertiesIn(const Properties& properties);

}  // namespace weir::iceberg
