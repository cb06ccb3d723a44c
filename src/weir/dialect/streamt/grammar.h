#pragma once

#include "weir/document/node.h"

namespace weir::streamt {

/// The named shapes of streamt's files. An object lists its keys, and a list the choices of a word.
///
/// A key's shape is another's name, or `text`, `filled` (text that is not blank), `flag`,
/// `integer`, `number` or `anything`. Before that may stand `list of`, `map of` or `SCALAR or`.
/// A key may be left out unless it is `required`, and be empty only if it is `nullable`.
const Node& Grammar();

}  // namespace weir::streamt
