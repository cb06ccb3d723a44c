#include "weir/iceberg/spec_evolution.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <ranges>
#include <utility>

#include "weir/base/text.h"
#include "weir/iceberg/json.h"
#include "weir/iceberg/schema_evolution.h"
#include "weir/model/partition_term.h"

namespace weir::iceberg {
namespace {

class SpecBuilder {
 public:
  SpecBuilder(const TableMetadata& table, const Schema& schema)
      : columns_(DottedNames(schema)),
        earlier_(table.spec().fields),
        last_id_(table.last_partition_id) {
    for (const auto& [id, spec] : table.specs | std::views::reverse) {
      earlier_.insert(earlier_.end(), spec.fields.begin(), spec.fields.end());
    }
  }

  /// Returns false if the term's own name is taken.
  bool Add(const PartitionTerm& term, const Field& source, Type type) {
    PartitionField field{.source_id = source.id,
                         .name = term.name,
                         .transform = term.transform,
                         .type = std::move(type)};
    const PartitionField* equal = FindEqual(field);
    field.id = equal == nullptr ? ++last_id_ : equal->id;
    if (field.name.empty()) field.name = equal == nullptr ? FreeName(term, field) : equal->name;
    // Other engines let two fields have one name in turn, and that is not ours to refuse.
    const bool keeps_name = equal != nullptr && equal->name == field.name &&
                            !std::ranges::contains(spec_.fields, field.name, &PartitionField::name);
    if (!keeps_name && IsTaken(field.name, field)) return false;
    spec_.fields.push_back(std::move(field));
    return true;
  }

  /// Keeps a name that is made up from being one that a later term asks for.
  void Reserve(const std::string& name) { reserved_.push_back(name); }

  [[nodiscard]] const PartitionSpec& spec() const { return spec_; }

 private:
  [[nodiscard]] const PartitionField* FindEqual(const PartitionField& field) const {
    const auto found = std::ranges::find_if(earlier_, [&](const PartitionField& other) {
      return other.source_id == field.source_id && other.transform == field.transform &&
             !std::ranges::contains(spec_.fields, other.id, &PartitionField::id);
    });
    return found == earlier_.end() ? nullptr : &*found;
  }

  /// Only an identity may have a column's name, which is that of its source.
  [[nodiscard]] bool IsTaken(const std::string& name, const PartitionField& field) const {
    const auto is_rival = [&](const PartitionField& other) {
      return other.name == name && other.id != field.id;
    };
    const auto is_other_column = [&](const auto& column) {
      return column.second == name &&
             (column.first != field.source_id || field.transform.kind != TransformKind::kIdentity);
    };
    return std::ranges::any_of(earlier_, is_rival) || std::ranges::any_of(spec_.fields, is_rival) ||
           std::ranges::any_of(columns_, is_other_column);
  }

  /// `id_bucket`; if that is taken, `id_bucket_32`; and then with the field's id at the end.
  [[nodiscard]] std::string FreeName(const PartitionTerm& term, const PartitionField& field) const {
    std::string name = PartitionName(term);
    int suffix = term.transform.parameter == 0 ? field.id : term.transform.parameter;
    while (IsTaken(name, field) || std::ranges::contains(reserved_, name)) {
      name += fmt::format("_{}", std::exchange(suffix, field.id));
    }
    return name;
  }

  std::map<int, std::string> columns_;
  /// Those of the default spec, and then of the others from the newest.
  std::vector<PartitionField> earlier_;
  std::vector<std::string> reserved_;
  int last_id_;
  PartitionSpec spec_;
};

}  // namespace

std::optional<PartitionSpec> EvolveSpec(const std::vector<PartitionTerm>& terms,
                                        const TableMetadata& table, const Schema& schema,
                                        std::vector<std::string>& refusals) {
  SpecBuilder builder(table, schema);
  for (const PartitionTerm& term : terms) builder.Reserve(term.name);
  for (const PartitionTerm& term : terms) {
    const Field* source = FindByDottedName(schema, term.column);
    const std::optional<Type> type =
        source == nullptr ? std::nullopt : TransformResult(term.transform, source->type);
    if (!type) {
      // A refusal of the column itself says why.
      if (refusals.empty()) {
        refusals.push_back(Printable("the table cannot be partitioned by " + ToString(term)));
      }
    } else if (!builder.Add(term, *source, *type)) {
      refusals.push_back(
          fmt::format("the partition name '{}' belongs to a column or to another partition field "
                      "of the table",
                      Printable(term.name.empty() ? PartitionName(term) : term.name)));
    }
  }
  const PartitionSpec& spec = builder.spec();
  const bool is_default = SamePartitions(spec, table.spec()) &&
                          std::ranges::equal(spec.fields, table.spec().fields, {},
                                             &PartitionField::name, &PartitionField::name);
  if (is_default || spec.fields.size() != terms.size()) return std::nullopt;
  return spec;
}

std::vector<std::string> DescribeSpec(const PartitionSpec& spec, const Schema& schema) {
  std::map<int, std::string> columns = DottedNames(schema);
  std::vector<std::string> terms;
  for (const PartitionField& field : spec.fields) {
    PartitionTerm term{.column = columns[field.source_id], .transform = field.transform};
    if (PartitionName(term) != field.name) term.name = field.name;
    terms.push_back(ToString(term));
  }
  return terms;
}

bool SamePartitions(const PartitionSpec& left, const PartitionSpec& right) {
  return std::ranges::equal(left.fields, right.fields, [](const auto& a, const auto& b) {
    return a.id == b.id && a.source_id == b.source_id && a.transform == b.transform;
  });
}

std::optional<std::string> FindUnknownTransform(const PartitionSpec& spec,
                                                const TableMetadata& table) {
  for (std::size_t i = 0; i < spec.fields.size(); ++i) {
    if (spec.fields[i].transform.kind != TransformKind::kUnknown) continue;
    for (const Json& stored : MemberOr<Json>(*table.document, "partition-specs")) {
      if (stored.at("spec-id") != spec.id) continue;
      return stored.at("fields").at(i).at("transform").get<std::string>();
    }
    return "unknown";
  }
  return std::nullopt;
}

}  // namespace weir::iceberg
