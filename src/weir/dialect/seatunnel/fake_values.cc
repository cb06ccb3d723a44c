#include "weir/dialect/seatunnel/fake_values.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <cstdint>
#include <utility>
#include <vector>

#include "weir/base/base64.h"
#include "weir/base/datetime.h"
#include "weir/base/text.h"
#include "weir/document/regex.h"

namespace weir::seatunnel {
namespace {

using Json = std::optional<std::string>;

/// SeaTunnel's spellings of a date, and then what follows it.
std::pair<std::string, std::string_view> TakeDate(std::string_view text) {
  static const Regex date(
      R"(\A(?|(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?|(\d{4})(\d\d)(\d\d))[T ]?(.*)\z)");
  const std::vector<Regex::Match> found = date.FindAll(text);
  if (found.empty()) return {};
  return {fmt::format("{}-{:0>2}-{:0>2}", found[0][1], found[0][2], found[0][3]), found[0][4]};
}

/// The same for a time, whose seconds may be missing.
std::string UsualTime(std::string_view text) {
  static const Regex time(
      R"(\A(?|(\d\d?)[:时](\d\d)(?:[:分](\d\d)秒?)?|(\d\d)(\d\d)(\d\d))(.*)\z)");
  const std::vector<Regex::Match> found = time.FindAll(text);
  if (found.empty()) return {};
  return fmt::format("{:0>2}:{}:{:0>2}{}", found[0][1], found[0][2], found[0][3], found[0][4]);
}

Json TimeAsJson(std::string_view text, TypeKind kind) {
  constexpr std::int64_t kThousand = 1000;
  const std::int64_t millis = NowMillis();
  const std::string now = FormatTimestamp(
      {.seconds = millis / kThousand,
       .nanos = static_cast<std::int32_t>(millis % kThousand * kThousand * kThousand)},
      3);
  const std::string word = Lowercase(text);
  if (kind == TypeKind::kTime) {
    const std::string time = UsualTime(word == "current_time" ? TakeDate(now).second : text);
    return ParseTime(time) ? Json(JsonLiteral(time)) : std::nullopt;
  }
  const bool is_now = word == (kind == TypeKind::kDate ? "current_date" : "current_timestamp");
  const auto [date, rest] = TakeDate(is_now ? now : text);
  if (kind == TypeKind::kDate) {
    return ParseDate(date) && (is_now || rest.empty()) ? Json(JsonLiteral(date)) : std::nullopt;
  }
  const std::string timestamp = date + "T" + UsualTime(rest);
  return ParseTimestamp(timestamp) ? Json(JsonLiteral(timestamp)) : std::nullopt;
}

bool IsInRange(std::int64_t number, TypeKind kind) {
  if (kind == TypeKind::kInt8) return std::in_range<std::int8_t>(number);
  if (kind == TypeKind::kInt16) return std::in_range<std::int16_t>(number);
  return kind != TypeKind::kInt32 || std::in_range<std::int32_t>(number);
}

template <typename Real>
bool Converts(std::string_view text) {
  Real real = 0;
  return std::from_chars(text.data(), text.data() + text.size(), real).ec == std::errc();
}

/// The digits stay as they were written.
Json NumberAsJson(std::string_view text, const Type& type) {
  static const Regex whole(R"(\A\+?(-?\d+)(?:\.0*)?\z)");
  static const Regex real(R"(\A(?:\+|(-))?0*(\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)\z)");
  if (type.is_floating() && (text == "NaN" || text == "Infinity" || text == "-Infinity")) {
    return JsonLiteral(text);
  }
  const std::vector<Regex::Match> found = (type.is_integer() ? whole : real).FindAll(text);
  if (found.empty()) return std::nullopt;
  if (type.is_integer()) {
    const std::optional<std::int64_t> number = ParseInt64(found[0][1]);
    return number && IsInRange(*number, type.kind) ? Json(std::to_string(*number)) : std::nullopt;
  }
  const std::string number = fmt::format("{}{}", found[0][1], found[0][2]);
  const bool fits =
      type.kind == TypeKind::kFloat ? Converts<float>(number) : Converts<double>(number);
  return fits ? Json(number) : std::nullopt;
}

Json ScalarAsJson(const Node& value, const Type& type) {
  // A variable may hold any bytes.
  if (!IsUtf8(value.text)) return std::nullopt;
  const bool is_scalar = !value.is_list() && !value.is_object();
  if (type.kind == TypeKind::kString) {
    return JsonLiteral(is_scalar ? value.text : ToJsonText(value));
  }
  if (!is_scalar) return std::nullopt;
  const std::string_view text = Trim(value.text);
  if (type.is_numeric()) return NumberAsJson(text, type);
  if (type.kind == TypeKind::kBoolean) {
    const std::string word = Lowercase(text);
    return word == "true" || word == "false" ? Json(word) : std::nullopt;
  }
  if (type.kind != TypeKind::kBinary) return TimeAsJson(text, type.kind);
  std::string bytes;
  return DecodeBase64(text, bytes) ? Json(JsonLiteral(text)) : std::nullopt;
}

std::string HintFor(const Type& type) {
  switch (type.kind) {
    case TypeKind::kBinary: return "write bytes in base64";
    case TypeKind::kDate: return R"(write it as "2026-03-01")";
    case TypeKind::kTime: return R"(write it as "12:00:00")";
    case TypeKind::kTimestamp: return R"(write it as "2026-03-01T12:00:00")";
    default: return {};
  }
}

/// Goes on after a fault, to report the others.
class Converter {
 public:
  explicit Converter(SettingsReader& reader) : reader_(reader) {}

  [[nodiscard]] bool is_sound() const { return is_sound_; }

  std::string Convert(const Node& value, const Type& type, const std::string& name) {
    if (!value.exists() || value.kind == NodeKind::kNull) return "null";
    Json json;
    if (!type.is_nested()) {
      json = ScalarAsJson(value, type);
    } else if (type.kind == TypeKind::kStruct) {
      if (value.is_list() || value.is_object()) json = Row(value, type.children, name);
    } else if (type.kind == TypeKind::kList ? value.is_list() : value.is_object()) {
      json = Items(value, type.children.back().type, name);
    }
    if (json) return *std::move(json);
    const std::string subject =
        name.empty() ? "a row" : fmt::format("{} is {}, and", Quoted(name), ToString(type));
    return Reject(value, fmt::format("{} cannot be {}", subject, Describe(value)), HintFor(type));
  }

 private:
  std::string Reject(const Node& node, std::string message, std::string hint) {
    reader_.AddError(node, "bad-setting", std::move(message), std::move(hint));
    is_sound_ = false;
    return "null";
  }

  std::string Items(const Node& value, const Type& item_type, const std::string& name) {
    std::vector<std::string> parts;
    parts.reserve(value.children.size());
    for (const Node& item : value.children) {
      const std::string key = value.is_object() ? JsonLiteral(item.key) + ":" : "";
      parts.push_back(key + Convert(item, item_type, name + "[]"));
    }
    return value.is_object() ? fmt::format("{{{}}}", fmt::join(parts, ","))
                             : fmt::format("[{}]", fmt::join(parts, ","));
  }

  std::string Row(const Node& value, const Schema& fields, const std::string& name) {
    CheckFields(value, fields);
    std::vector<std::string> parts;
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const Field& field = fields[i];
      const Node& item = i < value.items().size() ? value.items()[i] : value[field.name];
      const std::string path = name.empty() ? field.name : fmt::format("{}.{}", name, field.name);
      parts.push_back(JsonLiteral(field.name) + ":" + Convert(item, field.type, path));
    }
    return fmt::format("{{{}}}", fmt::join(parts, ","));
  }

  void CheckFields(const Node& value, const Schema& fields) {
    for (const Node& member : value.members()) {
      if (FindField(fields, member.key)) continue;
      Reject(member, "the schema has no field " + Quoted(member.key),
             SuggestChoice(member.key, FieldNames(fields)));
    }
    if (!value.is_list() || value.items().size() == fields.size()) return;
    const std::string message = fmt::format("this row has {}, and its schema {}",
                                            Counted(std::ssize(value.items()), "value"),
                                            Counted(std::ssize(fields), "field"));
    if (value.items().size() > fields.size()) {
      Reject(value, message, "give one value for each field, in their order");
    } else {
      reader_.AddWarning(value, "bad-setting", message, "the fields that are left over are null");
    }
  }

  SettingsReader& reader_;
  bool is_sound_ = true;
};

}  // namespace

std::optional<std::string> FakeValueAsJson(SettingsReader& reader, const Node& value,
                                           const Type& type, const std::string& name) {
  Converter converter(reader);
  std::string json = converter.Convert(value, type, name);
  return converter.is_sound() ? Json(std::move(json)) : std::nullopt;
}

}  // namespace weir::seatunnel
