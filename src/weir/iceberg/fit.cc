#include "weir/iceberg/fit.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "weir/base/text.h"
#include "weir/iceberg/schema.h"
#include "weir/plan/stored_types.h"
#include "weir/plan/type_rules.h"

namespace weir::iceberg {
namespace {

using Misfits = std::vector<std::string>;

Schema FitChildren(const std::string& prefix, const Schema& written, const Schema& table,
                   Misfits& misfits);

Field FitField(const std::string& path, Field written, const Field& stored, Misfits& misfits) {
  if (stored.required && !written.required) {
    misfits.push_back(fmt::format("'{}' is required in the table, but may be null", path));
  }
  const Type wanted = StoredInIceberg(written.type);
  if (wanted.is_nested() && wanted.kind == stored.type.kind) {
    written.type.children = FitChildren(path + ".", wanted.children, stored.type.children, misfits);
  } else if (wanted == stored.type || Widens(wanted, stored.type)) {
    written.type = stored.type;
  } else {
    misfits.push_back(fmt::format("'{}' is {} in the table, which cannot hold {}", path,
                                  Printable(TypeName(stored.type)), TypeName(wanted)));
  }
  written.id = stored.id;
  return written;
}

Schema FitChildren(const std::string& prefix, const Schema& written, const Schema& table,
                   Misfits& misfits) {
  Schema fitted;
  for (const Field& field : written) {
    const std::string path = prefix + Printable(field.name);
    if (const std::optional<int> index = FindField(table, field.name)) {
      fitted.push_back(FitField(path, field, table[*index], misfits));
    } else {
      misfits.push_back(fmt::format("'{}' is missing from the table", path));
    }
  }
  for (const Field& field : table) {
    if (field.required && !FindField(written, field.name)) {
      misfits.push_back(fmt::format("'{}{}' is required in the table, but is not written", prefix,
                                    Printable(field.name)));
    }
  }
  return fitted;
}

}  // namespace

Fit FitFields(const Schema& written, const Schema& table, const std::string& prefix) {
  Fit fit;
  fit.fields = FitChildren(prefix, written, table, fit.misfits);
  return fit;
}

bool SameFieldIds(const Schema& left, const Schema& right) {
  return std::ranges::equal(left, right, [](const Field& a, const Field& b) {
    return a.id == b.id && SameFieldIds(a.type.children, b.type.children);
  });
}

}  // namespace weir::iceberg
