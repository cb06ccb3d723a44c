#include "weir/format/protobuf/types.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "weir/base/text.h"

namespace weir::protobuf {
namespace {

struct WellKnown {
  std::string_view name;
  /// The types of the fields 1, 2 and so on.
  std::string_view members;
  Meaning meaning;
};

constexpr auto kWellKnown = std::to_array<WellKnown>({
    {"google.protobuf.Any", "string; bytes", Meaning::kAny},
    {"google.protobuf.Timestamp", "int64; int32", Meaning::kTimestamp},
    {"google.protobuf.Duration", "int64; int32", Meaning::kDuration},
    {"google.protobuf.FieldMask", "repeated string", Meaning::kFieldMask},
    {"google.protobuf.Struct", "map<string, google.protobuf.Value>", Meaning::kJsonContainer},
    {"google.protobuf.ListValue", "repeated google.protobuf.Value", Meaning::kJsonContainer},
    {"google.protobuf.Value",
     "google.protobuf.NullValue; double; string; bool; google.protobuf.Struct; "
     "google.protobuf.ListValue",
     Meaning::kJsonValue},
    {"google.type.Date", "int32; int32; int32", Meaning::kDate},
    {"google.type.TimeOfDay", "int32; int32; int32; int32", Meaning::kTimeOfDay},
    {"google.type.Decimal", "string", Meaning::kTextDecimal},
    {"confluent.type.Decimal", "bytes; uint32; int32", Meaning::kBinaryDecimal},
});

bool IsWrapper(const MessageType& type) {
  if (type.members.size() != 1 || type.members[0].name != "value") return false;
  const std::string_view name = type.name;
  return (name.starts_with("google.protobuf.") && name.ends_with("Value")) ||
         name.substr(name.rfind('.') + 1).starts_with(kBoxPrefix);
}

std::string ListNames(const std::vector<const MessageType*>& messages) {
  constexpr std::size_t kMostListed = 10;
  if (messages.empty()) return "the schema declares no message";
  const auto names = messages | std::views::take(kMostListed) |
                     std::views::transform([](const MessageType* type) { return type->name; });
  return fmt::format("set messageName to one of: {}{}", fmt::join(names, ", "),
                     messages.size() > kMostListed ? ", ..." : "");
}

}  // namespace

const EnumType::Symbol* EnumType::Find(std::int32_t number) const {
  const auto found = std::ranges::lower_bound(symbols, number, {}, &Symbol::number);
  return found != symbols.end() && found->number == number ? &*found : nullptr;
}

const EnumType::Symbol* EnumType::Find(std::string_view symbol) const {
  const auto found = std::ranges::find(symbols, symbol, &Symbol::name);
  return found != symbols.end() ? &*found : nullptr;
}

bool Member::is_integer() const {
  return (tag.wire == Wire::kVarint && kind != Kind::kBool && kind != Kind::kEnum) ||
         ((tag.wire == Wire::kFixed32 || tag.wire == Wire::kFixed64) && !is_floating());
}

const Member* MessageType::Search(std::uint32_t number) const {
  const auto found = std::ranges::lower_bound(
      members, number, {}, [](const Member& member) { return member.tag.number; });
  return found != members.end() && found->tag.number == number ? &*found : nullptr;
}

const Member* MessageType::Find(std::string_view member) const {
  auto found = std::ranges::find(members, member, &Member::name);
  if (found == members.end()) found = std::ranges::find(members, member, &Member::json_name);
  if (found == members.end()) {
    // SeaTunnel's jobs call the field `Address address` by its type.
    found = std::ranges::find_if(members, [&](const Member& candidate) {
      return std::ranges::contains(nested, candidate.message) &&
             candidate.message->name == fmt::format("{}.{}", name, member) &&
             candidate.name == Lowercase(member);
    });
  }
  return found != members.end() ? &*found : nullptr;
}

std::string MessageType::ExplainMissing(std::string_view member) const {
  std::vector<std::string> names;
  for (const Member& other : members) names.push_back(other.name);
  const std::string guess = DidYouMean(member, names);
  return fmt::format("{} has no field '{}'{}", name, Printable(member, 100),
                     guess.empty() ? "" : " (" + guess + ")");
}

const MessageType* TypeSet::Find(std::string_view name) const {
  const auto found = std::ranges::find(messages, name, &MessageType::name);
  return found != messages.end() ? &*found : nullptr;
}

const TypeSet::File& TypeSet::FileNamed(std::string_view name) const {
  return *std::ranges::find(files, name, &File::name);
}

Result<const MessageType*> TypeSet::Choose(std::string_view name) const {
  if (const MessageType* const named = Find(name)) return named;
  const std::vector<const MessageType*> outermost = Outermost(*this);
  if (name.empty()) {
    if (outermost.size() == 1) return outermost[0];
    return Fail(ErrorKind::kInvalid, "protobuf-message",
                fmt::format("the Protobuf schema has {}, and no messageName says which is meant",
                            Counted(std::ssize(outermost), "message")),
                ListNames(outermost));
  }
  std::string hint;
  std::vector<std::string> names;
  for (const MessageType& type : messages) {
    names.push_back(type.name);
    if (type.name.ends_with(fmt::format(".{}", name))) {
      hint = fmt::format("the name is fully qualified: did you mean '{}'?", type.name);
    }
  }
  if (hint.empty()) hint = DidYouMean(name, names);
  return Fail(ErrorKind::kInvalid, "protobuf-message",
              fmt::format("the Protobuf schema has no message '{}'", Printable(name)),
              hint.empty() ? ListNames(outermost) : hint);
}

std::vector<const MessageType*> Outermost(const TypeSet& types) {
  std::vector<const MessageType*> found;
  for (const TypeSet::File& file : types.files) {
    const auto imports_it = [&](const TypeSet::File& other) {
      return std::ranges::contains(other.imports, file.name);
    };
    if (std::ranges::any_of(types.files, imports_it)) continue;
    found.insert(found.end(), file.messages.begin(), file.messages.end());
  }
  return found;
}

const MessageType* TakeIndexes(const TypeSet::File& file, std::string_view& bytes) {
  WireReader reader(bytes);
  std::uint64_t bits = 0;
  if (!reader.ReadVarint(bits) || FromZigZag(bits) < 0) return nullptr;
  // A count of 0 stands for the one index 0.
  const std::int64_t count = FromZigZag(bits);
  const MessageType* type = nullptr;
  for (std::int64_t level = 0; level < std::max<std::int64_t>(count, 1); ++level) {
    if (count > 0 && !reader.ReadVarint(bits)) return nullptr;
    const std::vector<const MessageType*>& choices = type != nullptr ? type->nested : file.messages;
    const std::int64_t index = FromZigZag(bits);
    if (index < 0 || index >= std::ssize(choices)) return nullptr;
    type = choices[index];
    if (!type->is_map_entry) continue;
    // No record is a map's entry, so the producer has not counted those.
    auto declared = choices | std::views::filter([](auto* of) { return !of->is_map_entry; });
    const auto found = std::ranges::next(declared.begin(), index, declared.end());
    if (found == declared.end()) return nullptr;
    type = *found;
  }
  bytes = reader.rest();
  return type;
}

Wire WireOf(Kind kind) {
  switch (kind) {
    case Kind::kDouble:
    case Kind::kFixed64:
    case Kind::kSFixed64: return Wire::kFixed64;
    case Kind::kFloat:
    case Kind::kFixed32:
    case Kind::kSFixed32: return Wire::kFixed32;
    case Kind::kString:
    case Kind::kBytes:
    case Kind::kMessage: return Wire::kLength;
    case Kind::kGroup: return Wire::kGroup;
    default: return Wire::kVarint;
  }
}

Meaning MeaningOf(const MessageType& type) {
  if (IsWrapper(type)) return Meaning::kWrapper;
  const auto known = std::ranges::find(kWellKnown, type.name, &WellKnown::name);
  if (known == kWellKnown.end()) return Meaning::kPlain;
  std::vector<std::string> members;
  for (const Member& member : type.members) {
    if (member.tag.number == members.size() + 1) members.push_back(ToString(member));
  }
  const bool as_promised = fmt::format("{}", fmt::join(members, "; ")) == known->members;
  return as_promised && members.size() == type.members.size() ? known->meaning : Meaning::kPlain;
}

std::string TypeName(const Member& member) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"", "double", "float", "int64", "uint64", "int32", "fixed64", "fixed32", "bool", "string",
       "", "", "bytes", "uint32", "", "sfixed32", "sfixed64", "sint32", "sint64"});
  if (member.message != nullptr) return member.message->name;
  if (member.enumeration != nullptr) return member.enumeration->name;
  return std::string(kNames[static_cast<std::size_t>(member.kind)]);
}

std::string ToString(const Member& member) {
  if (!member.is_map()) return (member.repeated ? "repeated " : "") + TypeName(member);
  const std::vector<Member>& entry = member.message->members;
  return fmt::format("map<{}, {}>", TypeName(entry[0]), TypeName(entry[1]));
}

}  // namespace weir::protobuf
