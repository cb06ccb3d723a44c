#include "weir/format/protobuf/writer.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "weir/base/text.h"
#include "weir/columnar/values.h"
#include "weir/format/protobuf/json.h"
#include "weir/format/protobuf/put.h"
#include "weir/format/protobuf/schema.h"
#include "weir/format/protobuf/well_known.h"

namespace weir::protobuf {
namespace {

/// How a field takes a column, decided once for the schema.
enum class Way : std::uint8_t {
  // These give all of a field.
  kList,
  kMap,
  kRepeatedFromJson,
  // These give one value.
  kStruct,
  kWrap,
  kFromJson,
  kInteger,
  kEnumNumber,
  kDays,
  kFloating,
  kBytes,
  kTimestamp,
  kText,
};

struct Outlet {
  const Member* member = nullptr;
  /// As it is stored.
  const Type* type = nullptr;
  /// The column's place in its struct.
  int index = 0;
  /// How many messages enclose the field. A map's entry is one.
  int depth = 0;
  Way way = Way::kText;
  std::vector<Outlet> children;
};

std::unexpected<Error> Misfit(const Field& field, const std::string& path, std::string_view how) {
  return Fail(ErrorKind::kInvalid, "protobuf-mismatch",
              fmt::format("the output '{}' does not fit the message: {}", Printable(path), how),
              "change the output, or the Protobuf schema", field.location);
}

// These two narrow `type` to what the member holds, and give nothing if it is another sort.

std::optional<Way> ChooseForWellKnown(const Member& member, Type& type) {
  const Meaning meaning = member.meaning();
  if (!StandsFor(meaning, type)) return std::nullopt;
  if (type.kind == TypeKind::kTimestamp) return Way::kTimestamp;
  if (!type.is_numeric()) return Way::kText;
  if (meaning == Meaning::kDuration) type = DurationType();
  if (meaning == Meaning::kBinaryDecimal && (member.scale || type.is_floating())) {
    type = DecimalType(member);
  }
  return Way::kText;
}

std::optional<Way> ChooseForScalar(const Member& member, Type& type) {
  const TypeKind kind = type.kind;
  if (type.is_nested()) return std::nullopt;
  if (member.tag.wire == Wire::kLength) {
    const bool is_text = kind == TypeKind::kString || kind == TypeKind::kJson;
    if (member.kind == Kind::kBytes) {
      if (is_text || kind == TypeKind::kBinary || kind == TypeKind::kUuid) return Way::kBytes;
      return std::nullopt;
    }
    if (kind != TypeKind::kBinary) return is_text ? Way::kBytes : Way::kText;
    type = ScalarType(member.kind);
    return Way::kBytes;
  }
  if (member.kind == Kind::kEnum && kind == TypeKind::kString) return Way::kText;
  if (member.kind == Kind::kInt32 && kind == TypeKind::kDate) return Way::kDays;
  const bool is_whole = type.is_integer() || (kind == TypeKind::kDecimal && type.scale == 0);
  if (member.kind == Kind::kBool ? kind != TypeKind::kBoolean
                                 : !(member.is_floating() ? type.is_numeric() : is_whole)) {
    return std::nullopt;
  }
  type = ScalarType(member.kind);
  if (member.is_floating()) return Way::kFloating;
  return member.kind == Kind::kEnum ? Way::kEnumNumber : Way::kInteger;
}

Result<std::vector<Outlet>> CompileMembers(const MessageType& type, Schema& fields,
                                           const std::string& path);
Result<Outlet> CompileField(const Member& member, Field& field, const std::string& path,
                            int wrapped);

/// `wrapped` counts the wrappers around this column, of which a schema may make a cycle.
Result<Outlet> CompileValue(const Member& member, Field& field, const std::string& path,
                            int wrapped) {
  Type& type = field.type;
  Outlet outlet{.member = &member, .type = &type};
  const MessageType* const message = member.message;
  if (message != nullptr && wrapped < kMaxNestingDepth && IsUnwrapped(*message, type)) {
    outlet.way = Way::kWrap;
    WEIR_ASSIGN(outlet.children.emplace_back(),
                CompileField(message->members[0], field, path, wrapped + 1));
  } else if (type.kind == TypeKind::kJson && member.kind != Kind::kString) {
    outlet.way = Way::kFromJson;
  } else if (message != nullptr && type.kind == TypeKind::kStruct) {
    outlet.way = Way::kStruct;
    WEIR_ASSIGN(outlet.children, CompileMembers(*message, type.children, path + "."));
  } else if (const std::optional<Way> way = message != nullptr ? ChooseForWellKnown(member, type)
                                                               : ChooseForScalar(member, type)) {
    outlet.way = *way;
  } else {
    return Misfit(field, path,
                  fmt::format("{} cannot be written as {}", ToString(type), TypeName(member)));
  }
  return outlet;
}

Result<Outlet> CompileField(const Member& member, Field& field, const std::string& path,
                            int wrapped) {
  if (!member.repeated) return CompileValue(member, field, path, wrapped);
  Type& type = field.type;
  Outlet outlet{.member = &member, .type = &type};
  if (type.kind == TypeKind::kJson) {
    outlet.way = Way::kRepeatedFromJson;
  } else if (type.kind == TypeKind::kList && !member.is_map()) {
    outlet.way = Way::kList;
    WEIR_ASSIGN(outlet.children.emplace_back(),
                CompileValue(member, type.children[0], path + "[]", 0));
  } else if (type.kind == TypeKind::kMap && member.is_map()) {
    outlet.way = Way::kMap;
    // A key of any type is read as its text, and so is written from that.
    const Kind key = member.message->members[0].kind;
    if (key != Kind::kString) type.children[0].type = ScalarType(key);
    for (const Member& part : member.message->members) {
      WEIR_ASSIGN(outlet.children.emplace_back(),
                  CompileValue(part, type.children[part.index], path + "[]", 0));
    }
  } else {
    return Misfit(field, path,
                  fmt::format("{} cannot be written as {}", ToString(type), ToString(member)));
  }
  return outlet;
}

/// `path` is empty, or ends in a dot.
Result<std::vector<Outlet>> CompileMembers(const MessageType& type, Schema& fields,
                                           const std::string& path) {
  std::vector<Outlet> outlets;
  for (int index = 0; index < std::ssize(fields); ++index) {
    Field& field = fields[index];
    const std::string within = path + field.name;
    const Member* const member = type.Find(field.name);
    if (member == nullptr) return Misfit(field, within, type.ExplainMissing(field.name));
    for (const Outlet& other : outlets) {
      const bool both_always_set = field.required && fields[other.index].required;
      if (other.member == member ||
          (both_always_set && member->oneof >= 0 && member->oneof == other.member->oneof)) {
        return Misfit(field, within,
                      fmt::format("{} has room for it or for '{}', not for both", type.name,
                                  Printable(fields[other.index].name)));
      }
    }
    WEIR_ASSIGN(outlets.emplace_back(), CompileField(*member, field, within, 0));
    outlets.back().index = index;
  }
  for (const Member& member : type.members) {
    if (!member.required || std::ranges::contains(outlets, &member, &Outlet::member)) continue;
    return Misfit({}, path + member.name,
                  fmt::format("{} requires it, and it is missing", type.name));
  }
  std::ranges::sort(outlets, {}, [](const Outlet& outlet) { return outlet.member->index; });
  return outlets;
}

void SetDepths(std::vector<Outlet>& outlets, int depth) {
  for (Outlet& outlet : outlets) {
    outlet.depth = depth;
    SetDepths(outlet.children, outlet.way == Way::kList ? depth : depth + 1);
  }
}

class RowWriter final : public Encoder {
 public:
  RowWriter(Types types, const MessageType& type, Schema fields)
      : types_(std::move(types)),
        type_(&type),
        stored_(std::move(fields)),
        json_(*types_, trail_) {}

  Status Compile() {
    WEIR_ASSIGN(outlets_, CompileMembers(*type_, stored_, ""));
    SetDepths(*outlets_, 1);
    return {};
  }

  [[nodiscard]] const Schema& stored_schema() const override { return stored_; }

  Status Append(const arrow::RecordBatch& batch, std::int64_t row, std::string& out) override {
    out_ = &out;
    if (!PutRow(batch.column_data(), row)) return Refusal(trail_.Take());
    return {};
  }

 private:
  using Data = arrow::ArrayData;

  [[nodiscard]] std::unexpected<Error> Refusal(const Fault& fault) const {
    constexpr std::size_t kShown = 100;
    std::string place;
    if (!fault.field.empty()) place = fmt::format("field '{}': ", Printable(fault.field, kShown));
    if (!fault.value.empty()) place += fmt::format("'{}': ", Printable(fault.value, kShown));
    return Fail(
        ErrorKind::kInvalid, "protobuf-unwritable",
        fmt::format("a row cannot be written as {}: {}{}", type_->name, place, fault.reason),
        "change the message so that it holds the value, or declare the source's field so "
        "that such a record is bad");
  }

  bool PutRow(const arrow::ArrayDataVector& columns, std::int64_t row) {
    if (outlets_) return PutStruct(*outlets_, stored_, columns, row);
    if (columns[0]->IsNull(row)) return trail_.Refuse({}, "null, which is no message");
    return json_.Open(BytesAt(*columns[0], row), 0) && json_.PutMessage(*type_, *out_);
  }

  bool PutStruct(const std::vector<Outlet>& outlets, const Schema& fields,
                 const arrow::ArrayDataVector& columns, std::int64_t row) {
    OneofGuard oneofs;
    for (const Outlet& outlet : outlets) {
      const Data& column = *columns[outlet.index];
      const bool admitted = column.IsNull(row) || oneofs.Admit(*outlet.member, trail_);
      if (!admitted || !PutWhole(outlet, column, row)) {
        return trail_.InField(fields[outlet.index].name);
      }
    }
    return true;
  }

  bool PutWhole(const Outlet& outlet, const Data& column, std::int64_t row) {
    const Member& member = *outlet.member;
    if (column.IsNull(row)) {
      return (member.has_presence && !member.required) || RefuseNull(ToString(member));
    }
    switch (outlet.way) {
      case Way::kList:
      case Way::kMap: return PutSequence(outlet, column, row);
      case Way::kRepeatedFromJson:
        return json_.Open(BytesAt(column, row), outlet.depth) && json_.PutWhole(member, *out_);
      default: return PutField(member, *out_, [&] { return PutValue(outlet, column, row); });
    }
  }

  bool PutSequence(const Outlet& outlet, const Data& column, std::int64_t row) {
    const auto* const offsets = column.GetValues<std::int32_t>(1);
    const Data& items = *column.child_data[0];
    std::int64_t item = offsets[row];
    const auto put_next = [&] {
      const std::int64_t at = item++;
      if (outlet.way == Way::kMap) return PutEntry(outlet, items, items.offset + at);
      return PutValue(outlet.children[0], items, at) || trail_.InElement(at - offsets[row]);
    };
    return PutRepeated(*outlet.member, *out_, [&] { return item < offsets[row + 1]; }, put_next);
  }

  bool PutEntry(const Outlet& map, const Data& entries, std::int64_t row) {
    for (const Outlet& part : map.children) {
      const Data& column = *entries.child_data[part.member->index];
      if (!PutTagged(part.member->tag, *out_, [&] { return PutValue(part, column, row); })) {
        return trail_.InEntry(TextAt(*entries.child_data[0], *map.children[0].type, row));
      }
    }
    return true;
  }

  bool PutValue(const Outlet& outlet, const Data& column, std::int64_t row) {
    const Member& member = *outlet.member;
    const Type& type = *outlet.type;
    std::string& out = *out_;
    if (outlet.way == Way::kWrap) return PutWhole(outlet.children[0], column, row);
    if (column.IsNull(row)) return RefuseNull("an element of type " + TypeName(member));
    switch (outlet.way) {
      case Way::kStruct:
        return PutStruct(outlet.children, type.children, column.child_data, column.offset + row);
      case Way::kFromJson:
        return json_.Open(BytesAt(column, row), outlet.depth) && json_.PutValue(member, out);
      case Way::kInteger: PutInteger(member.kind, UnscaledAt(column, type, row), out); return true;
      case Way::kEnumNumber:
        return PutEnum(*member.enumeration, column.GetValues<std::int32_t>(1)[row], out, trail_);
      case Way::kDays:
        PutInteger(member.kind, column.GetValues<std::int32_t>(1)[row], out);
        return true;
      case Way::kFloating:
        PutFloating(member.kind, FloatingAt(column, type, row), out);
        return true;
      case Way::kBytes: out += BytesAt(column, row); return true;
      case Way::kTimestamp: return PutTimestamp(InstantAt(column, type, row), out, trail_);
      default: return PutText(member, TextAt(column, type, row), out, trail_);
    }
  }

  [[gnu::cold]] bool RefuseNull(const std::string& holder) {
    return trail_.Refuse({}, fmt::format("null, which {} cannot hold", holder));
  }

  Types types_;
  const MessageType* type_;
  Schema stored_;
  /// Nothing if the row is one JSON value.
  std::optional<std::vector<Outlet>> outlets_;
  Trail trail_;
  JsonParser json_;
  std::string* out_ = nullptr;
};

}  // namespace

Result<std::unique_ptr<Encoder>> MakeRowWriter(Types types, const MessageType& type,
                                               const Schema& fields, bool unstructured) {
  auto writer = std::make_unique<RowWriter>(std::move(types), type, fields);
  if (!unstructured) WEIR_TRY(writer->Compile());
  return writer;
}

}  // namespace weir::protobuf
