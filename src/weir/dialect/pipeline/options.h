#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "weir/dialect/settings_reader.h"
#include "weir/document/node.h"

namespace weir::pipeline_file {

/// `rawString`, `raw_string` and `RawString` all give `rawstring`.
std::string Unspelled(std::string_view name);

/// The member that `key` names in any of those spellings. Absent if it is null, which is how other
/// programs write an option that is not set.
const Node& Option(const Node& object, std::string_view key);

/// Reports each member of `object` that is none of `keys`, or is a second spelling of one.
void CheckOptions(SettingsReader& reader, const Node& object, Keys keys);

/// False if `node` is absent.
bool ReadFlag(SettingsReader& reader, const Node& node);

/// One of several kinds of thing, with its options.
struct Tagged {
  /// As `kinds` spells it.
  std::string_view kind;
  /// Holds the options.
  const Node* options = nullptr;
};

/// Reads `{ KIND: OPTIONS }`, `{ tag: KIND, OPTIONS... }` or a bare `KIND`.
std::optional<Tagged> ReadTagged(SettingsReader& reader, const Node& node, std::string_view tag,
                                 Keys kinds);

}  // namespace weir::pipeline_file
