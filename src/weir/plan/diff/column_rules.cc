#include "weir/plan/diff/column_rules.h"

#include <utility>
#include <variant>

#include "weir/model/file_format.h"
#include "weir/model/format_traits.h"
#include "weir/plan/diff/table_rules.h"
#include "weir/plan/stored_types.h"

namespace weir::diff {
namespace {

using enum SchemaChange::Kind;

bool ChangesType(const SchemaChange& change) {
  return change.kind == kWidened || change.kind == kNarrowed || change.kind == kRetyped;
}

/// Whether the change is one of type, and both types are stored as one.
template <typename Store>
bool IsStoredAlike(const SchemaChange& change, Store store) {
  return ChangesType(change) && store(change.before->type) == store(change.after->type);
}

/// A scalar as a derived Avro schema has it.
Type WrittenInAvro(Type type) {
  constexpr int kMillisecondDigits = 3;
  if (type.kind == TypeKind::kTime || type.kind == TypeKind::kTimestamp) {
    if (type.precision <= kMillisecondDigits) {
      type.precision = kMillisecondDigits;
      return type;
    }
    if (type.kind == TypeKind::kTimestamp) return StoredInParquet(type);
  }
  return StoredInIceberg(type);
}

/// The same in a derived Protobuf message.
Type WrittenInProtobuf(const Type& type) {
  if (type.kind == TypeKind::kDecimal || type.kind == TypeKind::kUuid) {
    return Type::Of(TypeKind::kString);
  }
  const bool is_unsigned = type.kind == TypeKind::kUInt32 || type.kind == TypeKind::kUInt64;
  return is_unsigned ? type : StoredInIceberg(type);
}

/// Whether the change gives a message of Avro or Protobuf a field of another type.
bool ChangesWrittenType(const SchemaChange& change, const Format& format) {
  if (!ChangesType(change)) return false;
  if (std::holds_alternative<AvroFormat>(format)) return !IsStoredAlike(change, WrittenInAvro);
  return std::holds_alternative<ProtobufFormat>(format) &&
         !IsStoredAlike(change, WrittenInProtobuf);
}

/// For readers who find columns by name, and a target that sets no limits of its own.
Ruling ForReaders(const SchemaChange& change) {
  switch (change.kind) {
    case kAdded: return Compatible("readers pass over a column that they do not know");
    case kRemoved: return Breaking("readers of the column lose it");
    case kRenamed: return Breaking("it reads the same source, but readers ask for the old name");
    case kMoved: return Compatible("columns are found by name");
    case kWidened: return Compatible("the new type holds every value of the old one");
    case kNarrowed: return Breaking("values that landed so far may now be rejected or cut");
    case kRetyped: return Breaking("readers get values of another type");
    case kMadeOptional: return Breaking("readers may rely on there being no nulls");
    case kMadeRequired: return Compatible("readers get no more nulls");
    case kDescribed: return Compatible("no value changes");
  }
  std::unreachable();
}

Ruling ForFolder(const SchemaChange& change, const Format& format) {
  const bool is_parquet = std::holds_alternative<ParquetFormat>(format);
  if (change.kind == kDescribed || (is_parquet && IsStoredAlike(change, StoredInParquet))) {
    return ForReaders(change);
  }
  return NewTable("all the files of a folder have one schema, so a run refuses the old folder");
}

/// Whether a message tells its values apart by their order alone.
bool IsPositional(const Format& format) {
  const auto* avro = std::get_if<AvroFormat>(&format);
  const bool derives_layout =
      std::holds_alternative<ProtobufFormat>(format) || (avro != nullptr && avro->raw_datums);
  const std::optional<ConfluentFraming> framing = FramingOf(format);
  const bool is_given = HasOwnSchema(format) || (framing && framing->schema_id);
  return std::holds_alternative<DelimitedFormat>(format) || (derives_layout && !is_given);
}

bool ShiftsOthers(const SchemaChange& change) {
  return change.kind == kMoved ||
         ((change.kind == kAdded || change.kind == kRemoved) && !change.at_end);
}

/// Whether messages with the old fields cannot be read with the new ones, nor the reverse.
bool ChangesLayout(const SchemaChange& change, const Format& format) {
  if (!IsPositional(format) || change.kind == kDescribed || change.kind == kRenamed) return false;
  if (std::holds_alternative<DelimitedFormat>(format)) {
    return change.kind == kAdded || change.kind == kRemoved || change.kind == kMoved;
  }
  if (ChangesType(change) && !ChangesWrittenType(change, format)) return false;
  if (std::holds_alternative<AvroFormat>(format)) return true;
  // Protobuf wraps a list, a map or an element that may be null in a message of its own.
  if (change.kind == kMadeOptional || change.kind == kMadeRequired) {
    const TypeKind kind = change.after->type.kind;
    return kind == TypeKind::kList || kind == TypeKind::kMap || change.is_item;
  }
  return ShiftsOthers(change) || (ChangesType(change) && !(change.before->type.is_integer() &&
                                                           change.after->type.is_integer()));
}

Ruling ForTopic(const SchemaChange& change, const Format& format) {
  if (ChangesLayout(change, format)) {
    return NewTable("the format goes by position, so no one reader takes old and new records");
  }
  if (change.kind == kMadeRequired || (change.kind == kAdded && change.after->required)) {
    return Breaking("the topic's records may lack a value that readers now take for granted");
  }
  if (change.kind == kWidened && ChangesWrittenType(change, format)) {
    return Breaking("readers with the old schema cannot take the wider type; update them first");
  }
  return ForReaders(change);
}

Ruling ForFluss(const SchemaChange& change) {
  if (change.kind == kRenamed) {
    return Compatible("columns are written by position, and the table keeps its own names");
  }
  if (change.kind == kAdded && change.at_end && change.path.size() == 1 &&
      !change.after->required) {
    return Compatible("Fluss 0.9 can add it in place; alter the table before the next run");
  }
  if (change.kind == kAdded || change.kind == kRemoved || change.kind == kMoved) {
    return NewTable(
        "columns are written by position, and Fluss adds only optional ones at the end");
  }
  if (change.kind == kMadeOptional) {
    return Breaking("a null is a bad record where the table has NOT NULL, and else new to readers");
  }
  const bool has_other_length = IsStoredAlike(change, [](Type type) {
    type.max_length = 0;
    if (type.kind == TypeKind::kJson) type.kind = TypeKind::kString;
    return type;
  });
  // The table's wider column still takes a narrower value.
  if (!ChangesType(change) || change.kind == kNarrowed || has_other_length) {
    return ForReaders(change);
  }
  return NewTable("Fluss cannot change a column's type");
}

}  // namespace

TargetKind KindOf(const SinkSpec& sink) {
  if (std::holds_alternative<IcebergSinkSpec>(sink.connector)) return TargetKind::kTable;
  if (std::holds_alternative<KafkaSinkSpec>(sink.connector)) return TargetKind::kTopic;
  if (std::holds_alternative<FlussSinkSpec>(sink.connector)) return TargetKind::kFluss;
  const auto* file = std::get_if<FileSinkSpec>(&sink.connector);
  const bool is_folder = file != nullptr && !HasExtensionOf(file->path, sink.format);
  return is_folder ? TargetKind::kFolder : TargetKind::kReplaced;
}

Ruling JudgeColumn(const SchemaChange& change, const SchemaComparison& columns,
                   const SinkSpec& before, const SinkSpec& sink) {
  switch (KindOf(sink)) {
    case TargetKind::kTable:
      return JudgeTableColumn(change, ForReaders(change), columns, before, sink);
    case TargetKind::kFolder: return ForFolder(change, sink.format);
    case TargetKind::kTopic: return ForTopic(change, sink.format);
    case TargetKind::kFluss: return ForFluss(change);
    case TargetKind::kReplaced:
      return ChangesLayout(change, sink.format)
                 ? Breaking("the format goes by position, so readers must change with it")
                 : ForReaders(change);
  }
  std::unreachable();
}

std::optional<Ruling> JudgeSourceField(const SchemaChange& change, const Format& format) {
  // A registry gives each record's own schema, and a header each file's.
  const auto* text = std::get_if<DelimitedFormat>(&format);
  const bool goes_by_name = FramingOf(format) || (text != nullptr && text->header);
  if (!goes_by_name && ChangesLayout(change, format)) {
    return Breaking("the format goes by position, so records in the old layout are misread");
  }
  constexpr Ruling kStricter = Breaking("records that landed so far may now be rejected");
  constexpr Ruling kLooser = Compatible("every record that landed so far still does");
  switch (change.kind) {
    case kAdded:
      if (change.after->required) return kStricter;
      return Compatible("records may lack it; one that has it with another type is now bad");
    case kRemoved:
    case kWidened:
    case kMadeOptional: return kLooser;
    case kNarrowed:
    case kMadeRequired: return kStricter;
    case kRetyped: return Breaking("records that landed so far may be rejected, or read otherwise");
    case kRenamed:
    case kMoved:
    case kDescribed: return std::nullopt;
  }
  std::unreachable();
}

}  // namespace weir::diff
