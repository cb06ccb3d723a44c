#include "weir/dialect/fluid/types.h"

#include <fmt/format.h>

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "weir/base/text.h"
#include "weir/document/node.h"
#include "weir/document/regex.h"

namespace weir::fluid {
namespace {

constexpr int kDefaultScale = 9;
constexpr int kDefaultTimePrecision = 6;
constexpr int kFloatBits = std::numeric_limits<float>::digits;
constexpr int kDoubleBits = std::numeric_limits<double>::digits;
constexpr int kLargestNumber = std::numeric_limits<int>::max();

/// What each name means without parameters.
std::map<std::string, Type> NamedTypes() {
  using enum TypeKind;
  const std::initializer_list<std::pair<Type, std::string_view>> spellings = {
      {Type::Of(kString), "string,text,varchar,varchar2,nvarchar,char,nchar,character,clob,enum"},
      {Type::Of(kBinary), "binary,varbinary,bytes,blob,bytea,raw"},
      {Type::Of(kBoolean), "boolean,bool,bit"},
      {Type::Of(kInt8), "tinyint"},
      {Type::Of(kInt16), "smallint,int2,int16"},
      {Type::Of(kInt32), "int,integer,int4,int32,mediumint,serial,year"},
      {Type::Of(kInt64), "long,bigint,longint,int8,int64,bigserial"},
      {Type::Of(kFloat), "float,float4,float32,real"},
      {Type::Of(kDouble), "double,double precision,float8,float64"},
      {Type::Decimal(kMaxDecimalPrecision, kDefaultScale), "decimal,dec,numeric,number"},
      {Type::Of(kUuid), "uuid,guid,uniqueidentifier"},
      {Type::Of(kJson), "json,jsonb,variant,super,object"},
      {Type::Of(kDate), "date"},
      {Type::Time(kDefaultTimePrecision), "time"},
      {Type::Timestamp(kDefaultTimePrecision, false),
       "timestamp,datetime,datetime2,smalldatetime,timestamp_ntz,timestampntz,"
       "timestamp without time zone"},
      {Type::Timestamp(kDefaultTimePrecision, true),
       "timestamptz,timestamp_tz,timestamp_ltz,timestamp with time zone"},
      {Type::Of(kStruct), "struct,row,record"},
      {Type::Of(kList), "array"},
      {Type::Of(kMap), "map"},
      {Type::Of(kUnsupported), "bignumeric,money,interval,geography,geometry,geom,point,hll"},
  };
  std::map<std::string, Type> types;
  for (const auto& [type, names] : spellings) {
    for (const std::string_view name : Split(names, ',')) types.emplace(name, type);
  }
  return types;
}

const std::map<std::string, Type>& Types() {
  static const std::map<std::string, Type> types = NamedTypes();
  return types;
}

/// In lower case, with one space between words and none around them.
std::string Normalized(std::string_view text) {
  static const Regex word(R"(\S+)");
  std::string words;
  for (const Regex::Match& match : word.FindAll(text)) {
    words += (words.empty() ? "" : " ") + Lowercase(match[0]);
  }
  return words;
}

std::optional<int> NumberIn(std::string_view text, int least, int most) {
  const std::optional<std::int64_t> number = ParseInt64(Trim(text));
  if (!number || *number < least || *number > most) return std::nullopt;
  return static_cast<int>(*number);
}

/// The error says what the parameters should have been.
using Parameterized = std::expected<Type, std::string>;

Parameterized DecimalOf(std::string_view parameters) {
  const std::size_t comma = parameters.find(',');
  const auto precision = NumberIn(parameters.substr(0, comma), 1, kMaxDecimalPrecision);
  const auto scale = comma == std::string_view::npos
                         ? 0
                         : NumberIn(parameters.substr(comma + 1), 0, precision.value_or(0));
  if (precision && scale) return Type::Decimal(*precision, *scale);
  return std::unexpected(fmt::format(
      "a decimal has a precision from 1 to {}, and a scale from 0 to that", kMaxDecimalPrecision));
}

Parameterized WithLength(Type type, std::string_view length) {
  if (length == "max") return type;
  constexpr std::string_view kUnit = " char";
  if (length.ends_with(kUnit)) length.remove_suffix(kUnit.size());
  type.max_length = NumberIn(length, 1, kLargestNumber).value_or(0);
  if (type.max_length == 0) return std::unexpected("a length is a positive number, or max");
  return type;
}

Parameterized WithParameters(Type type, std::string_view name, std::string_view parameters) {
  if (name == "enum" || type.kind == TypeKind::kUnsupported) return type;
  if (name == "bit") return parameters == "1" ? type : Type::Of(TypeKind::kUnsupported);
  if (name == "float") {
    const std::optional<int> bits = NumberIn(parameters, 1, kDoubleBits);
    if (!bits) return std::unexpected(fmt::format("a float has 1 to {} bits", kDoubleBits));
    return Type::Of(*bits <= kFloatBits ? TypeKind::kFloat : TypeKind::kDouble);
  }
  // MySQL's display width, which does not limit the value.
  if (type.is_integer() && NumberIn(parameters, 1, kLargestNumber)) return type;
  switch (type.kind) {
    case TypeKind::kDecimal: return DecimalOf(parameters);
    case TypeKind::kString:
    case TypeKind::kBinary: return WithLength(std::move(type), parameters);
    case TypeKind::kTime:
    case TypeKind::kTimestamp:
      type.precision = NumberIn(parameters, 0, kMaxTimePrecision).value_or(-1);
      if (type.precision >= 0) return type;
      return std::unexpected(fmt::format("a second has 0 to {} digits", kMaxTimePrecision));
    default: return std::unexpected(fmt::format("write {} without parameters", name));
  }
}

}  // namespace

Result<ParsedType> ParseType(std::string_view text, bool has_fields) {
  const std::string spelling = Normalized(text);
  const std::size_t open = spelling.ends_with(')') ? spelling.find('(') : std::string::npos;
  const std::string name(Trim(std::string_view(spelling).substr(0, open)));
  const auto known = Types().find(name == "object" && has_fields ? "struct" : name);
  const auto wrong = [&](std::string hint) {
    return Fail(ErrorKind::kInvalid, "bad-type", Quoted(text) + " is not a type", std::move(hint));
  };
  if (known == Types().end()) return wrong(SuggestType(text));

  std::string_view parameters;
  if (open != std::string::npos) {
    parameters = Trim(std::string_view(spelling).substr(open + 1, spelling.size() - open - 2));
  }
  Parameterized type = known->second;
  if (!parameters.empty()) type = WithParameters(known->second, name, parameters);
  if (!type) return wrong(type.error());
  if (type->kind == TypeKind::kUnsupported) type->name = Printable(spelling);
  const bool is_guess = type->kind == TypeKind::kDecimal && parameters.empty();
  return ParsedType{.type = *std::move(type), .is_guess = is_guess};
}

std::string SuggestType(std::string_view text) {
  const std::string name = Normalized(text.substr(0, text.find('(')));
  if (text.contains('<') || text.ends_with("[]") || name == "list") {
    return "write a nested type as struct with 'fields', array with 'element', or map with 'key' "
           "and 'value'";
  }
  if (text.contains('(') && !text.contains(')')) {
    return R"x(between braces, a type with a comma needs quotes: "decimal(18,2)")x";
  }
  if (Types().contains(name)) return "parameters come last, as in decimal(18,2) or timestamptz(3)";
  std::vector<std::string> names;
  for (const auto& [known, type] : Types()) names.push_back(known);
  const std::string hint = DidYouMean(name, names);
  return !hint.empty() ? hint
                       : "the usual types are string, boolean, int, long, double, decimal(18,2), "
                         "date, timestamp, timestamptz, binary, struct, array and map";
}

}  // namespace weir::fluid
