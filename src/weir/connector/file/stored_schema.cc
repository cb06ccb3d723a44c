#include "weir/connector/file/stored_schema.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "weir/plan/stored_types.h"

namespace weir::file {
namespace {

void CompareFields(const Schema& stored, const Schema& wanted, const std::string& prefix,
                   std::vector<std::string>& differences);

void CompareField(const Field& stored, const Field& wanted, const std::string& path,
                  std::vector<std::string>& differences) {
  const auto differ = [&](std::string_view there, std::string_view here) {
    differences.push_back(fmt::format("'{}' is {} there, and {} in the output", path, there, here));
  };
  if (stored.type.is_nested() && stored.type.kind == wanted.type.kind) {
    CompareFields(stored.type.children, wanted.type.children, path + ".", differences);
  } else if (StoredInParquet(stored.type) != StoredInParquet(wanted.type)) {
    differ(ToString(stored.type), ToString(wanted.type));
  }
  if (stored.required != wanted.required) {
    differ(stored.required ? "required" : "optional", wanted.required ? "required" : "optional");
  }
}

void CompareFields(const Schema& stored, const Schema& wanted, const std::string& prefix,
                   std::vector<std::string>& differences) {
  const std::size_t known = differences.size();
  for (const Field& field : wanted) {
    if (const auto index = FindField(stored, field.name)) {
      CompareField(stored[*index], field, prefix + field.name, differences);
    } else {
      differences.push_back(fmt::format("'{}{}' is not there", prefix, field.name));
    }
  }
  for (const Field& field : stored) {
    if (!FindField(wanted, field.name)) {
      differences.push_back(fmt::format("'{}{}' is not in the output", prefix, field.name));
    }
  }
  if (differences.size() == known && FieldNames(stored) != FieldNames(wanted)) {
    differences.push_back(fmt::format("the order there is {}{}", prefix,
                                      fmt::join(FieldNames(stored), ", " + prefix)));
  }
}

/// Fields whose types compare as their spellings do.
Schema OpaqueFields(const Contents& contents) {
  Schema fields;
  for (const Contents::Column& column : contents.columns) {
    fields.push_back({.name = column.name,
                      .type = {.kind = TypeKind::kUnsupported, .name = column.type},
                      .required = column.required});
  }
  return fields;
}

}  // namespace

Contents Contents::Of(std::string format, const Schema& schema) {
  Contents contents{.format = std::move(format)};
  for (const Field& field : schema) {
    contents.columns.push_back(
        {.name = field.name, .type = ToString(field.type), .required = field.required});
  }
  return contents;
}

std::vector<std::string> SchemaDifferences(const Contents& stored, const Contents& wanted) {
  return SchemaDifferences(OpaqueFields(stored), OpaqueFields(wanted));
}

std::vector<std::string> SchemaDifferences(const Schema& stored, const Schema& wanted) {
  std::vector<std::string> differences;
  CompareFields(stored, wanted, "", differences);
  return differences;
}

}  // namespace weir::file
