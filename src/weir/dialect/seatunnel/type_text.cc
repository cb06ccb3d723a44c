#include "weir/dialect/seatunnel/type_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <utility>

#include "weir/base/text.h"
#include "weir/document/node.h"

namespace weir::seatunnel {
namespace {

const std::map<std::string, Type>& PlainTypes() {
  constexpr int kMicros = 6;
  using enum TypeKind;
  static const std::map<std::string, Type> types = {
      {"string", Type::Of(kString)},
      {"boolean", Type::Of(kBoolean)},
      {"tinyint", Type::Of(kInt8)},
      {"byte", Type::Of(kInt8)},
      {"smallint", Type::Of(kInt16)},
      {"short", Type::Of(kInt16)},
      {"int", Type::Of(kInt32)},
      {"bigint", Type::Of(kInt64)},
      {"long", Type::Of(kInt64)},
      {"float", Type::Of(kFloat)},
      {"double", Type::Of(kDouble)},
      {"bytes", Type::Of(kBinary)},
      {"date", Type::Of(kDate)},
      {"time", Type::Time(kMicros)},
      {"timestamp", Type::Timestamp(kMicros, false)},
      {"timestamp_tz", Type::Timestamp(kMicros, true)},
      {"null", Type::Of(kString)},
  };
  return types;
}

/// Keeps the first fault, and returns placeholders from there on.
class TypeParser {
 public:
  TypeParser(std::string_view text, const TypePlace& place)
      : text_(text), rest_(text), place_(place) {}

  std::expected<ParsedType, Diagnostic> Parse() && {
    parsed_.type = TypeAt(place_.path, place_.depth);
    if (!Trim(rest_).empty()) Reject(Quoted(Trim(rest_)) + " follows the type");
    if (fault_) return std::unexpected(*std::move(fault_));
    return std::move(parsed_);
  }

 private:
  void Reject(std::string_view reason, std::string hint = {}) {
    if (fault_) return;
    fault_ = {.code = "bad-type",
              .message = fmt::format("{} cannot have the type {}: {}", Quoted(place_.path),
                                     Quoted(text_), reason),
              .location = place_.location,
              .hint = std::move(hint)};
  }

  bool Take(char symbol) {
    rest_ = Trim(rest_);
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void Expect(char symbol) {
    if (Take(symbol)) return;
    Reject(fmt::format("a '{}' is missing", symbol),
           R"-(write it in quotes, as "decimal(9,2)", "array<int>" or "map<string,int>")-");
  }

  std::string TakeUntil(std::string_view ends) {
    const std::string_view taken = rest_.substr(0, rest_.find_first_of(ends));
    rest_.remove_prefix(taken.size());
    return std::string(taken);
  }

  std::string Word() {
    rest_ = Trim(rest_);
    return TakeUntil(" \t\r\n<>(){},=:\"");
  }

  Field Child(const std::string& name, const std::string& parent, int depth) {
    return {.name = name,
            .type = TypeAt(fmt::format("{}.{}", parent, name), depth + 1),
            .location = place_.location};
  }

  Type TypeAt(const std::string& path, int depth) {
    if (depth > kMaxNestingDepth) {
      Reject(fmt::format("it is nested deeper than the limit of {} levels", kMaxNestingDepth));
    }
    if (fault_) return {};
    // The fields of a row are HOCON, where a type may be in quotes.
    const bool is_quoted = Take('"');
    Type type = Take('{') ? Row(path, depth) : Named(path, depth);
    if (is_quoted) Expect('"');
    return type;
  }

  Type Named(const std::string& path, int depth) {
    const std::string name = Lowercase(Word());
    if (name == "decimal") return Decimal();
    if (name == "array" || name == "map") {
      Expect('<');
      Type type = name == "map" ? Map(path, depth) : Type::List(Child("element", path, depth));
      Expect('>');
      return type;
    }
    if (name == "null") parsed_.null_fields.push_back(path);
    if (const auto plain = PlainTypes().find(name); plain != PlainTypes().end()) {
      return plain->second;
    }
    auto names = PlainTypes() | std::views::keys | std::ranges::to<std::vector>();
    names.insert(names.begin(), {"array", "map", "decimal"});
    Reject("weir has no type " + Quoted(name), SuggestChoice(name, names));
    return {};
  }

  Type Decimal() {
    Expect('(');
    const std::int64_t precision = ParseInt64(Word()).value_or(-1);
    Expect(',');
    const std::int64_t scale = ParseInt64(Word()).value_or(-1);
    Expect(')');
    if (precision < 1 || precision > kMaxDecimalPrecision || scale < 0 || scale > precision) {
      Reject(fmt::format("a decimal has 1 to {} digits, and no more places than digits",
                         kMaxDecimalPrecision));
    }
    return Type::Decimal(static_cast<int>(precision), static_cast<int>(scale));
  }

  Type Map(const std::string& path, int depth) {
    const std::size_t nulls = parsed_.null_fields.size();
    Field key = Child("key", path, depth);
    if (key.type.is_nested() || parsed_.null_fields.size() > nulls) {
      Reject("a map's key is a single value");
    }
    parsed_.has_keys_as_text |= key.type.kind != TypeKind::kString;
    key.type = Type::Of(TypeKind::kString);
    key.required = true;
    Expect(',');
    return Type::Map(std::move(key), Child("value", path, depth));
  }

  Type Row(const std::string& path, int depth) {
    Schema fields;
    std::set<std::string> names;
    while (!fault_ && !Take('}')) {
      const bool is_quoted = Take('"');
      const std::string name = is_quoted ? TakeUntil("\"") : Word();
      if (is_quoted) Expect('"');
      if (name.empty()) Reject("a field's name or a '}' is missing");
      if (!names.insert(name).second) Reject(Quoted(name) + " is in it twice");
      if (!Take('=')) Take(':');
      fields.push_back(Child(name, path, depth));
      Take(',');
    }
    if (fields.empty()) Reject("a row needs a field");
    return Type::Struct(std::move(fields));
  }

  std::string_view text_;
  std::string_view rest_;
  const TypePlace& place_;
  ParsedType parsed_;
  std::optional<Diagnostic> fault_;
};

}  // namespace

std::expected<ParsedType, Diagnostic> ParseType(std::string_view text, const TypePlace& place) {
  return TypeParser(text, place).Parse();
}

}  // namespace weir::seatunnel
