#include "weir/plan/source_columns.h"

#include <fmt/format.h>

#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "weir/base/text.h"

namespace weir {
namespace {

Type MetadataType(MetadataKind kind) {
  switch (kind) {
    case MetadataKind::kTopic:
    case MetadataKind::kTimestampType: return Type::Of(TypeKind::kString);
    case MetadataKind::kPartition:
    case MetadataKind::kLeaderEpoch: return Type::Of(TypeKind::kInt32);
    case MetadataKind::kOffset: return Type::Of(TypeKind::kInt64);
    case MetadataKind::kTimestamp: return Type::Timestamp(3, /*zoned=*/true);
    case MetadataKind::kHeaders:
      return Type::Map({.type = Type::Of(TypeKind::kString), .required = true},
                       {.type = Type::Of(TypeKind::kBinary)});
  }
  std::unreachable();
}

}  // namespace

std::string_view MetadataName(MetadataKind kind) {
  switch (kind) {
    case MetadataKind::kTopic: return "topic";
    case MetadataKind::kPartition: return "partition";
    case MetadataKind::kOffset: return "offset";
    case MetadataKind::kTimestamp: return "timestamp";
    case MetadataKind::kTimestampType: return "timestamp-type";
    case MetadataKind::kHeaders: return "headers";
    case MetadataKind::kLeaderEpoch: return "leader-epoch";
  }
  std::unreachable();
}

Schema SourceColumns(const SourceSpec& source, Diagnostics& diagnostics) {
  Schema columns;
  std::map<std::string, std::string> taken;
  const auto add = [&](Field column, std::string_view role, std::string_view remedy) {
    const std::string described = fmt::format("{} '{}'", role, Printable(column.name));
    const auto [earlier, is_new] = taken.emplace(Lowercase(column.name), described);
    if (!is_new) {
      diagnostics.AddError(
          "duplicate-name", column.location,
          fmt::format("{} has the same name as {}, ignoring case", described, earlier->second),
          std::string(remedy));
    }
    columns.push_back(std::move(column));
  };

  for (const Field& field : source.fields) add(field, "value field", "rename one of them");
  if (source.key) {
    for (Field field : source.key->fields) {
      field.name = source.key->prefix + field.name;
      // A record may come without a key.
      field.required = false;
      add(std::move(field), "key column", "set the key's columns apart with `prefix: key_`");
    }
  }
  for (const MetadataColumn& column : source.metadata) {
    add({.name = column.name,
         .type = MetadataType(column.kind),
         .required = column.kind != MetadataKind::kLeaderEpoch,
         .location = column.location},
        "metadata column", "rename the metadata column");
  }
  return columns;
}

}  // namespace weir
