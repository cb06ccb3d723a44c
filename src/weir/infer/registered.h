#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "weir/base/result.h"
#include "weir/format/protobuf/descriptors.h"
#include "weir/model/format.h"
#include "weir/model/type.h"
#include "weir/registry/registry.h"

// Fields from the schemas of a registry, and the choice of a Protobuf message.

namespace weir {

using StoredSchemaPtr = std::shared_ptr<const registry::StoredSchema>;

/// "Avro", "Protobuf" or "JSON Schema".
std::string_view KindName(registry::SchemaKind kind);

/// The format of the records that name a schema of this kind. `message` is Protobuf's.
Format FramedFormat(registry::SchemaKind kind, const std::string& message);

/// The fields that take the records of each of these schemas, the newest of which comes first.
/// A field that one of them lacks is optional.
Result<Schema> FieldsOfVersions(const Format& format, std::span<const StoredSchemaPtr> versions,
                                const std::string& subject);

Result<protobuf::Types> ParseProtobuf(const registry::StoredSchema& schema);

/// Whether `wanted` is that message's full name, or its end.
bool NamesMessage(std::string_view wanted, std::string_view full_name);

/// The full name of the message that `wanted` names. If that is empty, of the only one that is no
/// part of another.
Result<std::string> ChooseMessage(const protobuf::TypeSet& types, const std::string& wanted);

}  // namespace weir
