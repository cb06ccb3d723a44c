#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "weir/plan/diff/change.h"

namespace weir::diff {

/// One value of a file, in a spelling that every way to write it shares, and what it means if the
/// value changes.
struct Setting {
  std::string value;
  Ruling ruling;
  /// In the place of `ruling`, where only one of the files has the setting.
  std::optional<Ruling> if_one_sided;
  /// The path of a setting whose change makes this one's not worth telling, as a format's does
  /// for its options.
  std::string part_of;
  /// `value` lists servers. If two lists share one, they are of one cluster.
  bool lists_servers = false;
  Location location;
  bool has_own_location = false;
};

/// By path.
using Settings = std::map<std::string, Setting>;

/// A value whose path hints at a secret is given as `***`.
std::vector<Change> CompareSettings(const Settings& before, const Settings& after);

}  // namespace weir::diff
