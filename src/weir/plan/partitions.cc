#include "weir/plan/partitions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "weir/base/result.h"
#include "weir/base/text.h"
#include "weir/model/partition_term.h"
#include "weir/plan/stored_types.h"

namespace weir {
namespace {

using enum TransformKind;

std::unexpected<Error> Wrong(const PartitionTerm& term, std::string_view reason, std::string hint) {
  return Fail(ErrorKind::kInvalid, "bad-partition",
              fmt::format("cannot partition by '{}': {}", Printable(ToString(term)), reason),
              std::move(hint), term.location);
}

void ListScalars(const Schema& fields, const std::string& prefix, std::vector<std::string>& names) {
  for (const Field& field : fields) {
    if (!field.type.is_nested()) names.push_back(prefix + field.name);
    if (field.type.kind == TypeKind::kStruct) {
      ListScalars(field.type.children, prefix + field.name + ".", names);
    }
  }
}

std::unexpected<Error> Unknown(const PartitionTerm& term, const Schema& outputs) {
  const std::string& column = term.column;
  for (auto end = column.find_first_of(".["); end != std::string::npos;
       end = column.find_first_of(".[", end + 1)) {
    const Field* const outer = FindByDottedName(outputs, column.substr(0, end));
    if (outer == nullptr || !outer->type.is_nested() || outer->type.kind == TypeKind::kStruct) {
      continue;
    }
    return Wrong(term,
                 fmt::format("'{}' is {}, so a row has no single value there",
                             Printable(column.substr(0, end)),
                             outer->type.kind == TypeKind::kList ? "an array" : "a map"),
                 "map the value to an output column of its own, and partition by that");
  }
  std::vector<std::string> names;
  ListScalars(outputs, "", names);
  const std::string near = DidYouMean(column, names);
  return Wrong(term, fmt::format("the output has no column '{}'", Printable(column)),
               near.empty() ? "name a column of the output, or a field of its structs" : near);
}

std::string FittingTransforms(const Type& stored) {
  std::vector<std::string> names;
  for (const TransformKind kind : {kIdentity, kBucket, kTruncate, kYear, kMonth, kDay, kHour}) {
    const std::string name = ToString(PartitionTransform{.kind = kind});
    if (TransformResult({.kind = kind}, stored)) names.push_back(name.substr(0, name.find('[')));
  }
  return fmt::to_string(fmt::join(names, ", "));
}

Status CheckSource(const PartitionTerm& term, const Schema& outputs) {
  const Field* const source = FindByDottedName(outputs, term.column);
  if (source == nullptr) return Unknown(term, outputs);
  // The type itself is refused elsewhere.
  if (source->type.kind == TypeKind::kUnsupported) return {};
  const Type stored = StoredInIceberg(source->type);
  if (TransformResult(term.transform, stored)) return {};
  const std::string fact =
      fmt::format("'{}' is {}", Printable(term.column), Printable(ToString(source->type)));
  if (stored.is_nested())
    return Wrong(term, fact, "name a column or a struct's field of one value");
  return Wrong(term, fact + ", which that transform does not take",
               "the transforms of that type are: " + FittingTransforms(stored));
}

bool IsOfTime(const PartitionTerm& term) {
  return std::ranges::contains(std::array{kYear, kMonth, kDay, kHour}, term.transform.kind);
}

Status CheckAgainstEarlier(const PartitionTerm& term, std::span<const PartitionTerm> earlier) {
  for (const PartitionTerm& other : earlier) {
    const std::string text = Printable(ToString(other));
    if (other.column == term.column && other.transform == term.transform) {
      return Wrong(term, fmt::format("it repeats '{}'", text), "remove one of them");
    }
    if (other.column == term.column && IsOfTime(other) && IsOfTime(term)) {
      return Wrong(term, fmt::format("'{}' already divides that column by time", text),
                   "keep only the finer one, which serves filters of any range");
    }
    if (PartitionName(other) == PartitionName(term)) {
      return Wrong(
          term, fmt::format("'{}' is also the name of '{}'", Printable(PartitionName(term)), text),
          "give one of them another name");
    }
  }
  return {};
}

Status CheckName(const PartitionTerm& term, const Schema& outputs) {
  const std::string name = PartitionName(term);
  const bool is_the_column = term.transform.kind == kIdentity && name == term.column;
  if (is_the_column || FindByDottedName(outputs, name) == nullptr) return {};
  return Wrong(term, fmt::format("its name '{}' is that of a column", Printable(name)),
               "give the partition field another name");
}

}  // namespace

void CheckPartitions(const SinkSpec& sink, Diagnostics& diagnostics) {
  const auto* const iceberg = std::get_if<IcebergSinkSpec>(&sink.connector);
  if (iceberg == nullptr || !iceberg->partitions) return;
  const std::span<const PartitionTerm> terms = *iceberg->partitions;
  for (std::size_t index = 0; index < terms.size(); ++index) {
    Status status = CheckSource(terms[index], sink.fields);
    if (status) status = CheckAgainstEarlier(terms[index], terms.first(index));
    if (status) status = CheckName(terms[index], sink.fields);
    if (!status) diagnostics.Add(std::move(status).error());
  }
}

}  // namespace weir
