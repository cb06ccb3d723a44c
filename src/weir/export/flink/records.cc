#include "weir/export/flink/records.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <span>
#include <string_view>
#include <utility>
#include <variant>

#include "weir/export/flink/quote.h"
#include "weir/export/flink/times.h"
#include "weir/export/flink/types.h"
#include "weir/model/flink.h"
#include "weir/plan/source_columns.h"
#include "weir/plan/stored_types.h"

namespace weir::flink {
namespace {

using enum TypeKind;

/// Flink's `debezium-json` parses numbers before it knows their types, unlike its `json`.
enum class Reader : std::uint8_t { kJson, kDebeziumJson, kAvro, kConnector };

Reader ReaderOf(const Format& format, Envelope envelope) {
  if (std::holds_alternative<AvroFormat>(format)) return Reader::kAvro;
  return envelope == Envelope::kNone ? Reader::kJson : Reader::kDebeziumJson;
}

const Field& FieldAt(const Plan& plan, const SourcePath& path) {
  const Field* field = nullptr;
  if (path.from_element && plan.explode) field = &FieldAt(plan, *plan.explode).type.children[0];
  for (const PathStep& step : path.steps) {
    const Schema& fields = field == nullptr ? plan.source : field->type.children;
    const int* index = std::get_if<int>(&step);
    field = index != nullptr ? &fields[*index] : &fields.back();
  }
  return *field;
}

void AddReads(const Plan& plan, std::span<const Output> outputs, std::set<const Field*>& reads) {
  for (const Output& output : outputs) {
    if (const auto* read = std::get_if<ReadOutput>(&output.origin)) {
      reads.insert(&FieldAt(plan, read->from));
    } else {
      AddReads(plan, std::get<BuiltOutput>(output.origin).fields, reads);
    }
  }
}

/// Flink does not look at the writer's logical type, so the precision has to tell the unit.
EpochUnit AvroUnit(const Field& field) {
  if (field.epoch_unit) return *field.epoch_unit;
  if (field.type.precision <= kMillisecondDigits) return EpochUnit::kMillis;
  return field.type.precision <= kMicrosecondDigits ? EpochUnit::kMicros : EpochUnit::kNanos;
}

void SetTimeWire(Field& wire, Reader reader, bool is_enclosed) {
  Type& type = wire.type;
  if (reader != Reader::kAvro) {
    if (!is_enclosed || wire.epoch_unit) type = Type::Of(kString);
    // The format keeps every digit, and the cast then cuts them.
    if (type.kind == kTimestamp) type.precision = 9;
    return;
  }
  wire.epoch_unit = AvroUnit(wire);
  if (wire.epoch_unit != EpochUnit::kMillis) {
    type = Type::Of(kInt64);
  } else {
    type = type.kind == kTime ? Type::Time(kMillisecondDigits)
                              : Type::Timestamp(kMillisecondDigits, /*zoned=*/false);
  }
}

void SetScalarWire(Field& wire, Reader reader, bool is_enclosed) {
  Type& type = wire.type;
  type.max_length = 0;
  switch (type.kind) {
    case kInt8:
    case kInt16: type = Type::Of(kInt32); break;
    case kUuid: type = Type::Of(kString); break;
    case kBoolean:
      // To the JSON formats, 1 and "yes" are false.
      if (reader != Reader::kAvro) type = Type::Of(kString);
      break;
    case kDecimal:
      // Every format makes null of a decimal that is too large.
      if (reader == Reader::kJson) {
        type = Type::Of(kString);
      } else if (!is_enclosed) {
        type.precision = kMaxDecimalPrecision;
      }
      break;
    case kDate:
      if (reader == Reader::kDebeziumJson && !is_enclosed) type = Type::Of(kString);
      break;
    case kTime:
    case kTimestamp: SetTimeWire(wire, reader, is_enclosed); break;
    default: break;
  }
}

bool IsPlainName(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-';
  });
}

std::string RecordName(const Field& field) { return field.source_name.value_or(field.name); }

bool JsonValueReads(const Field& field) {
  const Type& type = field.type;
  return !type.is_nested() && type.kind != kBinary && type.kind != kJson &&
         IsPlainName(RecordName(field));
}

class RecordPlanner {
 public:
  explicit RecordPlanner(const Plan& plan) : plan_(plan), source_(plan.pipeline.source) {
    AddReads(plan, plan.outputs, reads_);
    if (plan.pipeline.flink && plan.pipeline.flink->event_time) {
      const auto column = FindField(plan.source, plan.pipeline.flink->event_time->column);
      if (column) reads_.insert(&plan.source[*column]);
    }
  }

  Records Run() {
    for (int column = 0; column < std::ssize(plan_.source); ++column) {
      const Field& field = plan_.source[column];
      const std::size_t used_before = records_.used.size();
      records_.wire.push_back(WireOf(field, ColumnReader(column), field.name,
                                     plan_.pipeline.query.has_value(), /*is_enclosed=*/false));
      if (IsKeyColumn(plan_, column) && records_.used.size() > used_before) {
        records_.key_columns.push_back(column);
      }
    }
    const auto metadata = std::span(records_.wire).last(source_.metadata.size());
    for (const Field& field : source_.fields) names_.push_back(RecordName(field));
    if (source_.key && !records_.key_columns.empty()) PlanKey(*source_.key);
    for (Field& column : metadata) column.name = TakeName(column.name);
    records_.event_time_name = TakeName("event_time");
    return std::move(records_);
  }

 private:
  [[nodiscard]] Reader ColumnReader(int column) const {
    if (column < std::ssize(source_.fields)) return ReaderOf(source_.format, source_.envelope);
    if (!source_.key || !IsKeyColumn(plan_, column)) return Reader::kConnector;
    return ReaderOf(source_.key->format, Envelope::kNone);
  }

  Field WireOf(const Field& field, Reader reader, const std::string& path, bool is_read,
               bool is_enclosed) {
    is_read |= reads_.contains(&field);
    Field wire = field;
    wire.name = RecordName(field);
    if (reader == Reader::kConnector) return wire;
    if (!field.type.is_nested()) {
      SetScalarWire(wire, reader, is_enclosed);
      if (is_read) records_.used.push_back({&field, path, reader == Reader::kAvro, is_enclosed});
      return wire;
    }
    const bool is_struct = field.type.kind == kStruct;
    for (std::size_t i = 0; i < field.type.children.size(); ++i) {
      const Field& child = field.type.children[i];
      wire.type.children[i] = WireOf(child, reader, is_struct ? path + "." + child.name : path,
                                     is_read, is_enclosed || (is_read && !is_struct));
    }
    return wire;
  }

  std::string TakeName(std::string name) {
    while (std::ranges::contains(names_, name)) name += '_';
    return names_.emplace_back(std::move(name));
  }

  void PlanKey(const KeySpec& key) {
    const auto wire = std::span(records_.wire).subspan(source_.fields.size(), key.fields.size());
    if (std::holds_alternative<RawFormat>(key.format)) {
      records_.key_reading = KeyReading::kRaw;
      records_.key_name = wire[0].name = TakeName(key.prefix + key.fields[0].name);
      return;
    }
    const bool is_text = std::holds_alternative<JsonFormat>(key.format) &&
                         std::ranges::all_of(key.fields, JsonValueReads);
    records_.key_reading = is_text ? KeyReading::kJsonText : KeyReading::kFormat;
    if (is_text) records_.key_name = TakeName("key_json");
    // They have no prefix, since the connector's `key.fields-prefix` does not work on Flink 2.1.
    for (std::size_t i = 0; i < wire.size(); ++i) {
      wire[i].name = names_.emplace_back(RecordName(key.fields[i]));
      if (is_text) wire[i].type = Type::Of(kString);
    }
  }

  const Plan& plan_;
  const SourceSpec& source_;
  std::set<const Field*> reads_;
  std::vector<std::string> names_;
  Records records_;
};

void AddFormat(Properties& options, const std::string& part, Reader reader,
               const SourceSpec& source) {
  const bool is_debezium = part == "value" && source.envelope == Envelope::kDebezium;
  const bool is_avro = reader == Reader::kAvro;
  const std::string name =
      fmt::format("{}{}", is_debezium ? "debezium-" : "", is_avro ? "avro-confluent" : "json");
  options[part + ".format"] = name;
  if (!is_avro) {
    options[fmt::format("{}.{}.timestamp-format.standard", part, name)] = "ISO-8601";
  } else if (source.registry) {
    options[fmt::format("{}.{}.url", part, name)] = source.registry->url;
  }
}

}  // namespace

Records PlanRecords(const Plan& plan) { return RecordPlanner(plan).Run(); }

bool IsKeyColumn(const Plan& plan, int column) {
  const SourceSpec& source = plan.pipeline.source;
  return column >= std::ssize(source.fields) &&
         column < std::ssize(plan.source) - std::ssize(source.metadata);
}

std::vector<std::string> DeclareColumns(const Plan& plan, const Records& records) {
  const std::vector<MetadataColumn>& metadata = plan.pipeline.source.metadata;
  const auto declare = [](const Field& wire) {
    return QuoteName(wire.name) + " " + ValueType(wire.type);
  };
  const bool has_key_columns =
      records.key_reading == KeyReading::kRaw || records.key_reading == KeyReading::kFormat;
  const int physical = static_cast<int>(records.wire.size() - metadata.size());
  std::vector<std::string> lines;
  for (int column = 0; column < physical; ++column) {
    if (!IsKeyColumn(plan, column) ||
        (has_key_columns && std::ranges::contains(records.key_columns, column))) {
      lines.push_back(declare(records.wire[column]));
    }
  }
  if (records.key_reading == KeyReading::kJsonText) {
    lines.push_back(declare({.name = records.key_name}));
  }
  for (std::size_t i = 0; i < metadata.size(); ++i) {
    lines.push_back(fmt::format("{} METADATA FROM '{}' VIRTUAL",
                                declare(records.wire[physical + i]),
                                MetadataName(metadata[i].kind)));
  }
  return lines;
}

Properties FormatOptions(const Plan& plan, const Records& records) {
  const SourceSpec& source = plan.pipeline.source;
  Properties options;
  AddFormat(options, "value", ReaderOf(source.format, source.envelope), source);
  if (!source.key || records.key_reading == KeyReading::kNone) return options;
  options["value.fields-include"] = "EXCEPT_KEY";
  if (records.key_reading != KeyReading::kFormat) {
    options["key.format"] = "raw";
    options["key.fields"] = records.key_name;
    return options;
  }
  AddFormat(options, "key", ReaderOf(source.key->format, Envelope::kNone), source);
  std::vector<std::string> names;
  names.reserve(records.key_columns.size());
  for (const int column : records.key_columns) names.push_back(records.wire[column].name);
  options["key.fields"] = fmt::format("{}", fmt::join(names, ";"));
  return options;
}

}  // namespace weir::flink
