#include "weir/format/avro/program.h"

#include <fmt/format.h>

#include <algorithm>

#include "weir/base/text.h"
#include "weir/format/avro/types.h"

namespace weir::avro {
namespace {

const std::string& KeyOf(const Field& field) {
  return field.source_name ? *field.source_name : field.name;
}

/// The member that each of a struct's fields reads: by name, or else by alias, or else by the name
/// that the encoder would have given it.
std::vector<ColumnBuilder*> ColumnsOfMembers(const Resolved& record, ColumnBuilder& structs) {
  std::vector<ColumnBuilder*> columns(record.members.size());
  std::multimap<std::string_view, std::size_t> by_name;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (const Node::Child* const field = record.members[i].field) by_name.emplace(field->name, i);
  }
  std::vector<ColumnBuilder*> unclaimed;
  for (ColumnBuilder& column : structs.children()) {
    const auto [first, end] = by_name.equal_range(KeyOf(column.field()));
    if (first == end) {
      unclaimed.push_back(&column);
    } else {
      columns[first->second] = &column;
      by_name.erase(first);
    }
  }
  for (ColumnBuilder* column : unclaimed) {
    const std::string& key = KeyOf(column->field());
    const std::string legal = LegalName(key);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const Node::Child* const field = record.members[i].field;
      if (columns[i] != nullptr || field == nullptr) continue;
      if (field->name != legal && !std::ranges::contains(field->aliases, key)) continue;
      columns[i] = column;
      break;
    }
  }
  return columns;
}

/// The field of a struct that is named for a union's branch, or null.
ColumnBuilder* ColumnOfBranch(const Resolved& branch, ColumnBuilder& structs) {
  if (structs.type().kind != TypeKind::kStruct || branch.kind() == Kind::kNull) return nullptr;
  for (const std::string& label : BranchLabels(*branch.reader)) {
    for (ColumnBuilder& column : structs.children()) {
      if (KeyOf(column.field()) == label) return &column;
    }
  }
  return nullptr;
}

/// A writer may have had one branch where a later version has several.
bool IsLoneBranch(const Resolved& type, ColumnBuilder& structs) {
  const ColumnBuilder* const column = ColumnOfBranch(type, structs);
  if (column == nullptr || type.is_scalar() || type.kind() != Kind::kRecord)
    return column != nullptr;
  return column->type().kind == TypeKind::kStruct &&
         std::ranges::all_of(ColumnsOfMembers(type, structs),
                             [](const ColumnBuilder* taker) { return taker == nullptr; });
}

std::optional<Op> OpForWhole(const Resolved& type, const Field& field) {
  const TypeKind kind = field.type.kind;
  const bool bare = type.logical == Logical::kNone;
  if (type.reader->kind > Kind::kLong) {
    return field.type.is_numeric() ? std::optional(Op::kText) : std::nullopt;
  }
  if (kind == TypeKind::kInt64) return Op::kInt64;
  if (kind == TypeKind::kInt32 && type.kind() == Kind::kInt) return Op::kInt32;
  if (field.type.is_integer()) return Op::kScaled;
  if (bare && field.type.is_numeric()) return field.type.is_floating() ? Op::kText : Op::kScaled;
  if (kind == TypeKind::kDate && type.logical == Logical::kDate) return Op::kDate;
  if (kind == TypeKind::kTime && (type.logical == Logical::kTime || (bare && field.epoch_unit))) {
    return Op::kInstant;
  }
  if (kind != TypeKind::kTimestamp || type.logical == Logical::kTime) return std::nullopt;
  // A number without a unit is refused as it is in text.
  return bare && !field.epoch_unit ? Op::kText : Op::kInstant;
}

std::optional<Op> OpForFloating(const Resolved& type, const Type& column) {
  if (column.kind == TypeKind::kDouble) return Op::kDouble;
  if (column.kind == TypeKind::kFloat && type.kind() == Kind::kFloat) return Op::kFloat;
  if (column.is_numeric()) return Op::kDigits;
  return column.kind == TypeKind::kTimestamp ? std::optional(Op::kText) : std::nullopt;
}

std::optional<Op> OpForBytes(const Resolved& type, const Type& column) {
  if (type.logical == Logical::kDecimal || type.logical == Logical::kVariableDecimal) {
    const bool direct = type.logical == Logical::kDecimal && type.scale <= kMaxDecimalPrecision;
    if (column.kind == TypeKind::kDecimal && direct) return Op::kDecimal;
    return column.is_numeric() ? std::optional(Op::kText) : std::nullopt;
  }
  if (column.kind == TypeKind::kBinary) return Op::kBinary;
  const bool is_text = type.reader->kind == Kind::kString && column.kind != TypeKind::kBoolean;
  const bool is_uuid = type.logical == Logical::kUuid && column.kind == TypeKind::kUuid;
  return is_text || is_uuid ? std::optional(Op::kText) : std::nullopt;
}

/// Nothing if no value of the type fits the field.
std::optional<Op> OpForScalar(const Resolved& type, const Field& field) {
  if (field.type.is_nested()) return std::nullopt;
  if (field.type.kind == TypeKind::kString) {
    const bool as_is = type.kind() == Kind::kString ||
                       (type.logical == Logical::kNone &&
                        (type.kind() == Kind::kBytes || type.kind() == Kind::kFixed));
    return as_is ? Op::kString : Op::kText;
  }
  switch (type.kind()) {
    case Kind::kBoolean:
      return field.type.kind == TypeKind::kBoolean ? std::optional(Op::kBoolean) : std::nullopt;
    case Kind::kInt:
    case Kind::kLong: return OpForWhole(type, field);
    case Kind::kFloat:
    case Kind::kDouble: return OpForFloating(type, field.type);
    case Kind::kEnum: return std::nullopt;
    default: return OpForBytes(type, field.type);
  }
}

Step StepOn(Op op, const Resolved& type, ColumnBuilder& column) {
  Step step{.op = op,
            .kind = type.kind(),
            .logical = type.logical,
            .scale = type.scale,
            .column = &column,
            .written = type.writer,
            .type = &type};
  if (op == Op::kInstant && type.logical == Logical::kNone) {
    step.logical = column.type().kind == TypeKind::kTime ? Logical::kTime : Logical::kTimestamp;
    step.scale = 3 * static_cast<int>(*column.field().epoch_unit);
  }
  return step;
}

/// A datum that is no record, such as a key that is a string, is the struct's only field.
bool IsOneField(const Node& reader, ColumnBuilder& structs) {
  if (structs.children().size() != 1) return false;
  const std::vector<const Node*> branches = reader.ValueBranches();
  return std::ranges::none_of(branches, [](const Node* branch) { return IsRow(*branch); }) ||
         (branches.size() > 1 && KeyOf(structs.children()[0].field()) == kWholeDatumField);
}

std::optional<std::string> MisfitOf(const Step& step, const std::string& path) {
  if (step.op == Op::kRefuse) {
    return path.empty() ? *step.text : fmt::format("field '{}': {}", Printable(path), *step.text);
  }
  std::optional<std::string> misfit;
  for (const Step& child : step.children) {
    if (child.op == Op::kSkip || (child.written != nullptr && child.kind == Kind::kNull)) continue;
    const std::string& name = child.column->field().name;
    std::optional<std::string> found = MisfitOf(
        child,
        step.op != Op::kStruct ? path : fmt::format("{}{}{}", path, path.empty() ? "" : ".", name));
    // One branch that fits is enough.
    if (found.has_value() != (step.op == Op::kUnion)) return found;
    if (!misfit) misfit = std::move(found);
  }
  return misfit;
}

}  // namespace

Program::Program(const Node& writer, const Node& reader, bool unstructured, ColumnBuilder& structs)
    : writer_(&writer), structs_(&structs) {
  const Resolved& type = resolver_.Resolve(writer, reader);
  if (unstructured) {
    root_ = Parent(Op::kStruct, type, structs, {StepOn(Op::kJson, type, structs.children()[0])});
  } else if (IsOneField(reader, structs)) {
    root_ = Parent(Op::kStruct, type, structs, {Compile(type, structs.children()[0])});
  } else {
    root_ = Compile(type, structs);
  }
}

std::optional<std::string> Program::FindMisfit() const { return MisfitOf(root_, ""); }

Step Program::Compile(const Resolved& type, ColumnBuilder& column) {
  if (const auto found = compiled_.find({&type, &column}); found != compiled_.end()) {
    return found->second;
  }
  const Step step = CompileValue(type, column);
  return compiled_[{&type, &column}] = step;
}

Step Program::CompileValue(const Resolved& type, ColumnBuilder& column) {
  const TypeKind kind = column.type().kind;
  if (!type.problem.empty()) return Refusal(column, type.problem);
  if (type.kind() == Kind::kNull) {
    Step step = &column == structs_ ? Refusal(column, "the datum is null") : Absent(column, "null");
    step.written = type.writer;
    return step;
  }
  if (type.kind() == Kind::kUnion) return CompileUnion(type, column);
  if (kind == TypeKind::kJson) return StepOn(Op::kJson, type, column);
  if (IsLoneBranch(type, column)) return CompileBranch(type, column);
  if (type.kind() == Kind::kRecord && kind == TypeKind::kStruct) return CompileRecord(type, column);
  if (type.is_scalar()) {
    const std::optional<Op> op = OpForScalar(type, column.field());
    return op ? StepOn(*op, type, column) : Misfit(type, column);
  }
  if (type.kind() == Kind::kArray && kind == TypeKind::kList) {
    return Parent(Op::kList, type, column, {Compile(*type.children[0], column.children()[0])});
  }
  if (type.kind() == Kind::kMap && kind == TypeKind::kMap) {
    return Parent(Op::kMap, type, column, {Compile(*type.children[0], column.children()[1])});
  }
  return Misfit(type, column);
}

Step Program::CompileRecord(const Resolved& type, ColumnBuilder& structs) {
  const std::vector<ColumnBuilder*> columns = ColumnsOfMembers(type, structs);
  std::vector<Step> steps;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Resolved::Member& member = type.members[i];
    if (columns[i] == nullptr) {
      if (member.written != nullptr) steps.push_back({.op = Op::kSkip, .written = member.written});
    } else if (member.written != nullptr) {
      steps.push_back(Compile(*member.value, *columns[i]));
    } else {
      const Step value = Compile(*member.value, *columns[i]);
      steps.push_back(Parent(Op::kDefault, *member.value, *columns[i], {value}));
      steps.back().text = &member.default_datum;
    }
  }
  for (ColumnBuilder& column : structs.children()) {
    if (!std::ranges::contains(columns, &column)) steps.push_back(Absent(column, "missing"));
  }
  return Parent(Op::kStruct, type, structs, std::move(steps));
}

Step Program::CompileUnion(const Resolved& type, ColumnBuilder& column) {
  const bool by_branch = type.writer->ValueBranches().size() > 1 &&
                         std::ranges::any_of(type.children, [&](const Resolved* branch) {
                           return ColumnOfBranch(*branch, column) != nullptr;
                         });
  std::vector<Step> steps;
  for (const Resolved* branch : type.children) {
    const bool is_value = branch->kind() != Kind::kNull && branch->problem.empty();
    steps.push_back(by_branch && is_value ? CompileBranch(*branch, column)
                                          : Compile(*branch, column));
  }
  return Parent(Op::kUnion, type, column, std::move(steps));
}

Step Program::CompileBranch(const Resolved& type, ColumnBuilder& structs) {
  const ColumnBuilder* const taker = ColumnOfBranch(type, structs);
  if (taker == nullptr) return Misfit(type, structs);
  std::vector<Step> steps;
  for (ColumnBuilder& column : structs.children()) {
    steps.push_back(&column == taker ? Compile(type, column) : Absent(column, "missing"));
  }
  return Parent(Op::kStruct, type, structs, std::move(steps));
}

Step Program::Parent(Op op, const Resolved& type, ColumnBuilder& column,
                     std::vector<Step> children) {
  Step step = StepOn(op, type, column);
  step.children = step_lists_.emplace_back(std::move(children));
  return step;
}

Step Program::Absent(ColumnBuilder& column, std::string_view how) {
  if (column.field().required) return Refusal(column, fmt::format("required, but {}", how));
  return {.op = Op::kNull, .column = &column};
}

Step Program::Refusal(ColumnBuilder& column, std::string reason) {
  return {.op = Op::kRefuse, .column = &column, .text = &reasons_.emplace_back(std::move(reason))};
}

Step Program::Misfit(const Resolved& type, ColumnBuilder& column) {
  const std::string expected = &column == structs_ ? "a record" : weir::ToString(column.type());
  return Refusal(column,
                 fmt::format("expected {}, found Avro's {}", expected, ToString(*type.reader)));
}

}  // namespace weir::avro
