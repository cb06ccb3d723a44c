#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "weir/base/text.h"
#include "weir/export/flink/quote.h"
#include "weir/export/flink/records.h"
#include "weir/export/flink/rows.h"
#include "weir/export/flink/times.h"

namespace weir::flink {
namespace {

using enum TypeKind;
using Scalars = std::vector<UsedScalar>;

constexpr const char* kDiffers = "flink-differs";
constexpr const char* kRefused = "not-supported";

bool IsClock(const Type& type) { return type.kind == kTime || type.kind == kTimestamp; }

bool IsJson(const UsedScalar& scalar) { return scalar.field->type.kind == kJson; }
bool IsUuid(const UsedScalar& scalar) { return scalar.field->type.kind == kUuid; }

bool IsFineTime(const UsedScalar& scalar) {
  return scalar.field->type.kind == kTime && scalar.field->type.precision > kMillisecondDigits;
}

bool IsEnclosedJsonClock(const UsedScalar& scalar) {
  return scalar.is_enclosed && !scalar.is_avro && IsClock(scalar.field->type);
}

bool IsEnclosedCount(const UsedScalar& scalar) {
  const Field& field = *scalar.field;
  if (!scalar.is_enclosed || !IsClock(field.type)) return false;
  if (!scalar.is_avro) return field.epoch_unit.has_value();
  return field.epoch_unit ? field.epoch_unit != EpochUnit::kMillis
                          : field.type.precision > kMillisecondDigits;
}

bool HasAvroUnit(const UsedScalar& scalar) {
  const Field& field = *scalar.field;
  return scalar.is_avro &&
         (field.type.kind == kDecimal || (IsClock(field.type) && !field.epoch_unit));
}

void AddScalars(const Field& field, const std::string& path, Scalars& scalars) {
  if (!field.type.is_nested()) scalars.push_back({.field = &field, .path = path});
  for (const Field& child : field.type.children) {
    AddScalars(child, field.type.kind == kStruct ? path + "." + child.name : path, scalars);
  }
}

/// One finding for all the scalars of a kind. Its message follows their paths.
void Report(const Scalars& scalars, bool (*is_of_kind)(const UsedScalar&), Diagnostic finding,
            Diagnostics& diagnostics) {
  std::vector<std::string> paths;
  for (const UsedScalar& scalar : scalars) {
    if (!is_of_kind(scalar) || std::ranges::contains(paths, scalar.path)) continue;
    if (paths.empty()) finding.location = scalar.field->location;
    paths.push_back(scalar.path);
  }
  if (paths.empty()) return;
  finding.message = fmt::format("{}: {}", finding.message, Listed(paths));
  diagnostics.Add(std::move(finding));
}

Diagnostic Difference(std::string message, std::string hint) {
  return {.code = kDiffers,
          .message = std::move(message),
          .hint = std::move(hint),
          .severity = Severity::kWarning};
}

Diagnostic Refusal(std::string message, std::string hint) {
  return {.code = kRefused, .message = std::move(message), .hint = std::move(hint)};
}

void CheckScalars(const Plan& plan, const Scalars& read, Diagnostics& diagnostics) {
  Scalars written;
  for (const Field& field : plan.pipeline.sink.fields) {
    AddScalars(field, field.name, written);
  }
  Scalars both = read;
  both.insert(both.end(), written.begin(), written.end());
  Report(read, IsEnclosedCount,
         Refusal("Flink cannot turn a count into a time within an array or map that is read whole",
                 "explode the array, or declare the field as long"),
         diagnostics);
  // It gives the table's column the type fixed[16], and then refuses that for a uuid.
  Report(written, IsUuid,
         Refusal("Iceberg's Flink sink cannot write a uuid",
                 "declare the output as string, and map it with `cast: string`"),
         diagnostics);
  Report(read, IsJson,
         Difference("Flink rewrites a json value, and drops the quotes of one that is a string",
                    "declare the value's own type, if it has one"),
         diagnostics);
  Report(both, IsFineTime,
         Difference("Flink cuts a time to milliseconds", "declare time(3), if that is enough"),
         diagnostics);
  Report(
      read, IsEnclosedJsonClock,
      Difference("within an array or map that is read whole, Flink cuts a time to seconds, and "
                 "fails on a timestamp that has an offset or a space",
                 "write 2026-03-01T12:00:00, with a Z only for timestamptz; or explode the array"),
      diagnostics);
  Report(read, HasAvroUnit,
         Difference("Flink takes an Avro value's scale or unit from the column, not from the "
                    "writer's schema, and lands wrong values if they differ",
                    "declare the writer's scale, and the precision 3 for millis, 6 for micros or 9 "
                    "for nanos"),
         diagnostics);
}

bool IsAvroName(std::string_view name) {
  const auto is_allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !name.empty() && std::ranges::all_of(name, is_allowed) &&
         std::isdigit(static_cast<unsigned char>(name[0])) == 0;
}

/// The record's names become those of Flink's fields. `forbidden` are characters that they lack.
void CheckNames(const Schema& fields, const Format& format, std::string_view forbidden,
                Diagnostics& diagnostics) {
  std::set<std::string> names;
  for (const Field& field : fields) {
    const std::string name = field.source_name.value_or(field.name);
    const bool is_possible =
        std::holds_alternative<AvroFormat>(format)
            ? IsAvroName(name)
            : CanQuoteName(name) && name.find_first_of(forbidden) == std::string::npos;
    if (!is_possible || !names.insert(name).second) {
      diagnostics.AddError(kRefused, field.location,
                           fmt::format("Flink cannot read '{}' from the name '{}' of source_names",
                                       Printable(field.name), Printable(name)),
                           "run the contract natively, or rename the field in the records");
    }
    CheckNames(field.type.children, format, "", diagnostics);
  }
}

void CheckKeyNames(const Plan& plan, const Records& records, Diagnostics& diagnostics) {
  const auto value = std::span(records.wire).first(plan.pipeline.source.fields.size());
  for (const int column : records.key_columns) {
    const Field& wire = records.wire[column];
    if (!FindField(value, wire.name)) continue;
    diagnostics.AddError(
        kRefused, wire.location,
        fmt::format("Flink cannot read '{}' from both this kind of key and the value",
                    Printable(wire.name)),
        "map the output from the value's field, or stop declaring that one");
  }
}

void CheckRegistry(const SourceSpec& source, Diagnostics& diagnostics) {
  if (!source.registry) return;
  const RegistrySpec& registry = *source.registry;
  if (!registry.username.empty() || !registry.password.empty() || !registry.token.empty() ||
      registry.url.contains('@')) {
    diagnostics.AddError(
        kRefused, source.location,
        "Flink cannot take the registry's username, password or token by reference",
        "give the job a registry that it may read without them");
  }
  if (!registry.ca_file.empty()) {
    diagnostics.AddError(kRefused, source.location, "Flink cannot take registry.ca_file",
                         "add the authority to the trust store of the image's Java instead");
  }
}

void CheckChanges(const SourceSpec& source, Diagnostics& diagnostics) {
  if (source.envelope == Envelope::kDebezium) {
    diagnostics.AddWarning(kDiffers, source.location,
                           "Flink fails on a Debezium event that has Kafka Connect's wrapper, or "
                           "whose 'before' is null or lacks a required column",
                           "set schemas.enable=false, and in PostgreSQL REPLICA IDENTITY FULL");
  }
  if (!source.tombstone_key.empty()) {
    diagnostics.AddWarning("tombstones-skipped", source.location,
                           "tombstones will delete nothing on Flink, whose only reader of them "
                           "cannot start at a given offset",
                           "if the topic has tombstones, run it natively or use Debezium's events");
  }
}

}  // namespace

void CheckRows(const Plan& plan, Diagnostics& diagnostics) {
  const SourceSpec& source = plan.pipeline.source;
  const Records records = PlanRecords(plan);
  CheckRegistry(source, diagnostics);
  CheckNames(source.fields, source.format, "", diagnostics);
  if (source.key && records.key_reading == KeyReading::kFormat) {
    CheckKeyNames(plan, records, diagnostics);
    // The option `key.fields` is a list, in which these have a meaning.
    CheckNames(source.key->fields, source.key->format, ";'\" ", diagnostics);
    diagnostics.AddWarning(kDiffers, source.key->fields.front().location,
                           "Flink drops a record that has no key, where the key is Avro, or JSON "
                           "with a nested, binary or json field or an unusual name",
                           "make sure that every record has a key");
  }
  CheckChanges(source, diagnostics);
  CheckScalars(plan, records.used, diagnostics);
}

}  // namespace weir::flink
