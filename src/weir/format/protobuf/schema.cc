#include "weir/format/protobuf/schema.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "weir/base/text.h"
#include "weir/format/json/encoder.h"
#include "weir/format/protobuf/well_known.h"

namespace weir::protobuf {
namespace {

constexpr int kMicroDigits = 6;

class Inference {
 public:
  Schema FieldsOf(const MessageType& type, int depth) {
    std::vector<const Member*> declared(type.members.size());
    for (const Member& member : type.members) declared[member.declared_index] = &member;
    open_.push_back(&type);
    Schema fields;
    for (const Member* const member : declared) fields.push_back(FieldOf(*member, depth));
    open_.pop_back();
    return fields;
  }

 private:
  /// Messages that refer to each other many times over unfold to countless columns.
  static constexpr int kMostColumns = 10'000;

  Field FieldOf(const Member& member, int depth) {
    Field field = member.repeated ? Field{.type = SequenceOf(member, depth), .required = true}
                                  : ValueOf(member, depth);
    field.name = member.name;
    field.description = member.comment;
    field.required = field.required && (member.required || !member.has_presence);
    return field;
  }

  Type SequenceOf(const Member& member, int depth) {
    if (depth + 1 >= kMaxNestingDepth) return Type::Of(TypeKind::kJson);
    if (!member.is_map()) return Type::List(ValueOf(member, depth + 1));
    return Type::Map({.type = Type::Of(TypeKind::kString), .required = true},
                     ValueOf(member.message->members[1], depth + 1));
  }

  /// One value, which only a box makes optional.
  Field ValueOf(const Member& member, int depth) {
    ++columns_;
    const MessageType* const message = member.message;
    if (member.meaning() != Meaning::kWrapper || std::ranges::contains(open_, message)) {
      return {.type = TypeOf(member, depth), .required = true};
    }
    open_.push_back(message);
    Field inner = FieldOf(message->members[0], depth);
    open_.pop_back();
    return inner;
  }

  Type TypeOf(const Member& member, int depth) {
    if (member.enumeration != nullptr) return Type::Of(TypeKind::kString);
    if (member.message == nullptr) return ScalarType(member.kind);
    const MessageType& message = *member.message;
    switch (message.meaning) {
      case Meaning::kTimestamp: return Type::Timestamp(kMicroDigits, /*zoned=*/true);
      case Meaning::kDuration: return DurationType();
      case Meaning::kFieldMask: return Type::Of(TypeKind::kString);
      case Meaning::kDate: return Type::Of(TypeKind::kDate);
      case Meaning::kTimeOfDay: return Type::Time(kMicroDigits);
      case Meaning::kTextDecimal:
      case Meaning::kBinaryDecimal: return DecimalType(member);
      default: break;
    }
    const bool is_struct = message.meaning == Meaning::kPlain && !message.members.empty() &&
                           !std::ranges::contains(open_, &message) &&
                           depth + 1 < kMaxNestingDepth && columns_ < kMostColumns;
    return is_struct ? Type::Struct(FieldsOf(message, depth + 1)) : Type::Of(TypeKind::kJson);
  }

  std::vector<const MessageType*> open_;
  int columns_ = 0;
};

/// Letters, digits and underscores, with no digit first.
std::string Identifier(std::string_view name) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  std::string identifier = name.empty() || is_digit(name[0]) ? "_" : "";
  for (const char c : name) {
    identifier += is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ? c : '_';
  }
  return identifier;
}

std::string Unused(const std::string& name, std::set<std::string>& taken) {
  std::string unused = name;
  for (int number = 2; !taken.insert(unused).second; ++number) {
    unused = fmt::format("{}_{}", name, number);
  }
  return unused;
}

/// Every message that the fields need is declared within the outermost, so that is the file's only.
class Derivation {
 public:
  std::string File(std::string_view name, const Schema& fields) {
    for (const Field& field : fields) taken_.insert(Identifier(field.name));
    const std::string members = Members(fields, "  ");
    std::string text = "syntax = \"proto3\";\n";
    const std::size_t dot = name.rfind('.');
    if (dot != std::string_view::npos) text += fmt::format("package {};\n", name.substr(0, dot));
    for (const std::string_view file : imports_) text += fmt::format("import \"{}\";\n", file);
    // The entries of maps come last, where they move no other message's index.
    return text + fmt::format("\nmessage {} {{\n{}{}}}\n", name.substr(dot + 1), nested_, members);
  }

 private:
  std::string Members(const Schema& fields, std::string_view indent) {
    const std::vector<std::string> names = FieldNames(fields);
    std::set<std::string> taken(names.begin(), names.end());
    std::string text;
    for (int number = 1; const Field& field : fields) {
      std::string name = Identifier(field.name);
      std::string options;
      if (name != field.name) {
        name = Unused(name, taken);
        options = " [json_name = ";
        AppendJsonString(field.name, options);
        options += ']';
      }
      text += fmt::format("{}{} {} = {}{};\n", indent, Labelled(field.type, field.required, name),
                          name, number++, options);
    }
    return text;
  }

  static bool IsSequence(const Type& type) {
    return type.kind == TypeKind::kList || type.kind == TypeKind::kMap;
  }

  /// A field's label and type. New messages are named after `stem`.
  std::string Labelled(const Type& type, bool required, const std::string& stem) {
    if (!IsSequence(type)) {
      const std::string name = NameOf(type, stem);
      const bool is_message = type.kind == TypeKind::kStruct || name.starts_with('.');
      return required || is_message ? name : "optional " + name;
    }
    if (!required) return Box(type, /*required=*/true, stem);
    const Field& item = type.children.back();
    const std::string items = item.required && !IsSequence(item.type)
                                  ? NameOf(item.type, stem)
                                  : Box(item.type, item.required, stem + "_item");
    return type.kind == TypeKind::kList ? "repeated " + items : "map<string, " + items + ">";
  }

  std::string Box(const Type& type, bool required, const std::string& stem) {
    const std::string name = Unused(std::string(kBoxPrefix) + stem, taken_);
    return Declare(name, fmt::format("    {} value = 1;\n", Labelled(type, required, stem)));
  }

  std::string Declare(const std::string& name, const std::string& members) {
    nested_ += fmt::format("  message {} {{\n{}  }}\n", name, members);
    return name;
  }

  std::string Import(std::string_view file, std::string name) {
    imports_.insert(file);
    return name;
  }

  std::string NameOf(const Type& type, const std::string& stem) {
    switch (type.kind) {
      case TypeKind::kBoolean: return "bool";
      case TypeKind::kInt8:
      case TypeKind::kInt16:
      case TypeKind::kInt32: return "int32";
      case TypeKind::kInt64: return "int64";
      case TypeKind::kUInt32: return "uint32";
      case TypeKind::kUInt64: return "uint64";
      case TypeKind::kFloat: return "float";
      case TypeKind::kDouble: return "double";
      case TypeKind::kBinary: return "bytes";
      case TypeKind::kDate: return Import("google/type/date.proto", ".google.type.Date");
      case TypeKind::kTime: return Import("google/type/timeofday.proto", ".google.type.TimeOfDay");
      case TypeKind::kTimestamp:
        return Import("google/protobuf/timestamp.proto", ".google.protobuf.Timestamp");
      case TypeKind::kStruct: {
        const std::string name = Unused("Struct_" + stem, taken_);
        return Declare(name, Members(type.children, "    "));
      }
      default: return "string";
    }
  }

  std::set<std::string_view> imports_;
  std::set<std::string> taken_;
  std::string nested_;
};

}  // namespace

Type ScalarType(Kind kind) {
  switch (kind) {
    case Kind::kDouble: return Type::Of(TypeKind::kDouble);
    case Kind::kFloat: return Type::Of(TypeKind::kFloat);
    case Kind::kBool: return Type::Of(TypeKind::kBoolean);
    case Kind::kString: return Type::Of(TypeKind::kString);
    case Kind::kBytes: return Type::Of(TypeKind::kBinary);
    case Kind::kInt64:
    case Kind::kSInt64:
    case Kind::kSFixed64: return Type::Of(TypeKind::kInt64);
    case Kind::kUInt64:
    case Kind::kFixed64: return Type::Of(TypeKind::kUInt64);
    case Kind::kUInt32:
    case Kind::kFixed32: return Type::Of(TypeKind::kUInt32);
    default: return Type::Of(TypeKind::kInt32);
  }
}

Type DecimalType(const Member& member) {
  constexpr int kUsualScale = 9;
  const int scale = std::clamp(member.scale.value_or(kUsualScale), 0, kMaxDecimalPrecision);
  const int precision =
      member.scale ? member.precision.value_or(kMaxDecimalPrecision) : kMaxDecimalPrecision;
  return Type::Decimal(std::clamp(precision, std::max(scale, 1), kMaxDecimalPrecision), scale);
}

Result<Schema> FieldsOf(const MessageType& type) {
  if (type.members.empty()) {
    return Fail(ErrorKind::kInvalid, "protobuf-message",
                fmt::format("the message {} has no fields", type.name), "name another message");
  }
  return Inference().FieldsOf(type, 0);
}

std::string DeriveProto(std::string_view name, const Schema& fields) {
  return Derivation().File(name, fields);
}

}  // namespace weir::protobuf
