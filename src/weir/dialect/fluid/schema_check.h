#pragma once

#include <span>

#include "weir/dialect/settings_reader.h"
#include "weir/document/node.h"

namespace weir::fluid {

/// Validates a contract against the JSON Schema of its version, and blames the nodes at fault.
/// False if weir does not know that version.
bool CheckAgainstSchema(SettingsReader& reader, const Node& contract);

/// The same for a part of another kind of file, against the `definition` in the newest schema.
/// `way` goes from the file's root to that part, which may be absent.
void CheckAgainstDefinition(SettingsReader& reader, std::span<const Node* const> way,
                            Keys definition, const Node* exempt = nullptr);

}  // namespace weir::fluid
