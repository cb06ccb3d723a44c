#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "weir/model/pipeline.h"
#include "weir/plan/diff/settings.h"

namespace weir::diff {

inline constexpr Ruling kClientOnly = Compatible("it concerns only how weir connects");
inline constexpr Ruling kPaceOnly = Compatible("the same rows land, at another pace or cost");

/// Adds the settings below one path. An empty or absent value is no setting.
class SettingList {
 public:
  SettingList(Settings& settings, Location location)
      : settings_(&settings), common_{.location = std::move(location)} {}

  /// The list for the paths that begin with `name`.
  [[nodiscard]] SettingList In(const std::string& name) const;
  /// The same list, for settings that matter only while the one called `name` stays.
  [[nodiscard]] SettingList PartOf(const std::string& name) const;
  /// The same list, with another ruling for a setting that only one file has.
  [[nodiscard]] SettingList IfOneSided(Ruling ruling) const;

  void Add(const std::string& name, std::string value, Ruling ruling) const;
  void AddNumber(const std::string& name, std::optional<std::int64_t> value, Ruling ruling) const;
  void AddFlag(const std::string& name, bool value, Ruling ruling) const;
  void AddAll(const std::string& name, const Properties& properties, Ruling ruling) const;
  /// `bootstrap_servers`, in any order.
  void AddServers(const std::string& servers, Ruling ruling) const;
  /// A value too long to show, by its hash.
  void AddHash(const std::string& name, const std::string& value, Ruling ruling) const;

  void AddRegistry(const std::optional<RegistrySpec>& registry, Ruling if_moved) const;
  /// All but the servers.
  void AddFlussClient(const FlussSettings& client) const;
  /// `format` and its options. `ruling` is for those that change how a message is read, and
  /// `for_schema` for a schema of the format's own.
  void AddFormat(const Format& format, Ruling ruling, Ruling for_schema) const;

 private:
  Settings* settings_;
  std::string prefix_;
  Setting common_;
};

}  // namespace weir::diff
