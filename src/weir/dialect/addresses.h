#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "weir/dialect/settings_reader.h"
#include "weir/document/node.h"
#include "weir/model/pipeline.h"

// The settings that say where something is, which the dialects spell alike.

namespace weir {

inline constexpr std::string_view kWarehouseHint =
    "--warehouse DIR writes a local Iceberg table instead";

/// The `topic` that `kafka` must have.
std::string ReadTopic(SettingsReader& reader, const Node& kafka, bool needed);

/// The `start` in `kafka`. `group_key` is the setting to name if it lacks a group.
std::optional<Start> ReadKafkaStart(SettingsReader& reader, const Node& kafka, bool has_group,
                                    std::string_view group_key);

/// Nothing if `registry` is absent. `default_url` serves where it has no `url`.
std::optional<RegistrySpec> ReadRegistry(SettingsReader& reader, const Node& registry, bool needed,
                                         const std::string& default_url = {});

bool IsOnS3(std::string_view path);
/// Of a catalog's properties.
void KeepS3Properties(Properties& properties);
/// `text`, which `node` gave, as a local path seen from the current folder, or as one on S3.
std::string ResolveFilePath(SettingsReader& reader, const Node& node, const std::string& text);

}  // namespace weir
