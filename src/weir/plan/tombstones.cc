#include "weir/plan/tombstones.h"

#include <fmt/format.h>

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "weir/base/result.h"
#include "weir/base/text.h"
#include "weir/plan/type_rules.h"

namespace weir {
namespace {

std::unexpected<Error> Skipped(const std::string& reason, const std::string& hint) {
  return Fail(ErrorKind::kInvalid, "tombstones-skipped",
              "tombstones will delete nothing: " + Printable(reason), Printable(hint));
}

/// The field of the record's key that stands for a field of the value.
Result<std::string> FindNamesake(const SourceSpec& source, const Field& field) {
  if (!source.key) {
    return Skipped(
        fmt::format("the source declares no record key to take '{}' from", field.name),
        fmt::format(
            "if the topic has tombstones, give the source of a contract or a pipeline file "
            "`key: {{ format: json, prefix: key_, schema: [{{ name: {}, type: \"{}\" }}] }}`",
            field.name, ToString(field.type)));
  }
  const std::optional<int> index = FindField(source.key->fields, field.name);
  if (!index) {
    return Skipped(fmt::format("the record's key has no field '{}'", field.name),
                   "give the key's field that name and the key a prefix, or map the table's key "
                   "from a column of the record's key");
  }
  const Field& namesake = source.key->fields[*index];
  if (namesake.type.is_nested() || !CanCast(namesake, field.type)) {
    return Skipped(fmt::format("'{}' is {} in the record's key, which cannot be cast to {}",
                               field.name, ToString(namesake.type), ToString(field.type)),
                   "declare the same type in the key as in the value");
  }
  return namesake.name;
}

/// The source column that an output reads, and the field of the record's key that stands for it.
Result<std::pair<std::string, std::string>> Trace(const Plan& plan, const Output& output) {
  const SourceSpec& source = plan.pipeline.source;
  const auto unkeyed = [&] {
    return Skipped(fmt::format("the key column '{}' reads neither the record's key nor a top-level "
                               "field of the value",
                               output.field.name),
                   "map it from a column of the record's key");
  };
  const auto* read = std::get_if<ReadOutput>(&output.origin);
  if (read == nullptr) return unkeyed();
  const int column = std::get<int>(read->from.steps.front());
  const std::string& name = plan.source[column].name;
  const auto in_key = column - std::ssize(source.fields);
  if (in_key >= 0) {
    if (!source.key || in_key >= std::ssize(source.key->fields)) return unkeyed();
    return std::pair(name, source.key->fields[in_key].name);
  }
  if (source.fields[column].type.is_nested()) return unkeyed();
  WEIR_ASSIGN(std::string namesake, FindNamesake(source, source.fields[column]));
  return std::pair(name, std::move(namesake));
}

Result<std::map<std::string, std::string>> TraceAll(const Plan& plan, std::span<const int> key) {
  if (plan.pipeline.query) {
    return Skipped("a query makes the rows, and a record's key does not name them",
                   "if the topic has tombstones, keep the SQL to what a mapping can say");
  }
  if (plan.explode) {
    return Skipped("a record is exploded into rows that its key does not name",
                   "remove `explode` if the topic has tombstones");
  }
  std::map<std::string, std::string> fields;
  for (const int output : key) {
    WEIR_ASSIGN(auto traced, Trace(plan, plan.outputs[output]));
    fields.insert(std::move(traced));
  }
  return fields;
}

}  // namespace

bool DeletesByTombstones(const SourceSpec& source) {
  return std::holds_alternative<KafkaSourceSpec>(source.connector) && !source.is_changelog();
}

void SettleTombstones(Plan& plan, std::span<const int> key, Diagnostics& diagnostics) {
  SourceSpec& source = plan.pipeline.source;
  if (key.empty() || !DeletesByTombstones(source)) return;
  if (auto fields = TraceAll(plan, key)) {
    source.tombstone_key = *std::move(fields);
  } else {
    const Error& reason = fields.error();
    diagnostics.AddWarning(reason.code, source.location, reason.message, reason.hint);
  }
}

}  // namespace weir
