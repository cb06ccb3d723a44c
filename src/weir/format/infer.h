#pragma once

#include <string_view>

#include "weir/base/result.h"
#include "weir/format/context.h"
#include "weir/model/format.h"
#include "weir/model/type.h"

namespace weir {

/// The fields of a format's messages: from a schema in its options, or else from `writer_schema`,
/// as Record has it, or else from the newest version of the context's subject.
Result<Schema> InferFields(const Format& format, const FormatContext& context,
                           std::string_view writer_schema = {});

/// Fails if the format's options hold or name a schema that cannot be read. It needs no registry.
Status CheckOwnSchema(const Format& format);

}  // namespace weir
