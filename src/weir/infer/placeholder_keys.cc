#include "weir/infer/placeholder_keys.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "weir/base/text.h"
#include "weir/document/placeholders.h"

namespace weir {
namespace {

bool HasPlaceholderKey(const Field& field) {
  return field.source_name && HasPlaceholder(*field.source_name);
}

void KeepAsJson(Field& field, const std::string& path, Draft& draft) {
  if (std::ranges::any_of(field.type.children, HasPlaceholderKey)) {
    field.type = Type::Of(TypeKind::kJson);
    draft.remarks[path] = "kept as JSON, since one of its keys looks like a placeholder";
  }
  for (Field& child : field.type.children) {
    KeepAsJson(child, field.type.kind == TypeKind::kStruct ? path + "." + child.name : path, draft);
  }
}

}  // namespace

Status AvoidPlaceholderKeys(Draft& draft) {
  for (Field& field : draft.source.fields) {
    if (HasPlaceholderKey(field)) {
      return Fail(ErrorKind::kInvalid, "cannot-infer",
                  fmt::format("the key '{}' cannot have a column: a contract would take it for a "
                              "placeholder",
                              Printable(*field.source_name)),
                  "remove it from the sample; a run skips the keys that are not declared");
    }
    KeepAsJson(field, field.name, draft);
  }
  return {};
}

}  // namespace weir
