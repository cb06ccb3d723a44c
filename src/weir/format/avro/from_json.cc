#include "weir/format/avro/from_json.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

#include "weir/base/base64.h"
#include "weir/base/limits.h"
#include "weir/base/text.h"
#include "weir/columnar/append.h"
#include "weir/format/avro/binary.h"
#include "weir/format/avro/scalars.h"
#include "weir/format/avro/skip.h"
#include "weir/format/avro/types.h"
#include "weir/format/binary_numbers.h"
#include "weir/format/json/syntax.h"

namespace weir::avro {
namespace {

using json::Tokens;

/// A union's branches are tried in this order, so that a value goes where it loses nothing.
int Reluctance(const Node& type) {
  if (type.kind == Kind::kDouble) return 1;
  if (type.kind == Kind::kFloat) return 2;
  const bool reinterprets = type.logical != Logical::kNone || type.kind == Kind::kBytes ||
                            type.kind == Kind::kFixed || type.kind == Kind::kMap;
  return reinterprets ? 3 : 0;
}

template <typename T>
bool WriteFloating(std::string_view text, std::string& out) {
  T value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  AppendFixed(value, out);
  return error == std::errc() && end == text.end();
}

/// The characters U+0000 to U+00FF, each as a byte.
bool DecodeLatin1(std::string_view text, std::string& bytes) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto lead = static_cast<unsigned char>(text[i]);
    if (lead > 0xC3) return false;
    bytes += static_cast<char>(lead < 0x80 ? lead : (lead << 6U) | (text[++i] & 0x3FU));
  }
  return true;
}

std::optional<Instant> ParseInstant(Logical logical, std::string_view text) {
  if (logical == Logical::kTime) return ParseTime(text);
  if (logical != Logical::kDate) return ParseTimestamp(text);
  return ParseDate(text).transform(
      [](std::int32_t days) { return Instant{.seconds = days * kSecondsPerDay}; });
}

}  // namespace

Status FromJson::Append(const Node& type, std::string_view json, std::string& out) {
  if (const auto reason = tokens_.Index(json)) return Mismatch(std::string(*reason));
  out_ = &out;
  first_byte_ = out.size();
  attempts_left_ = 1000 + (64 * std::ssize(json));
  if (Write(type, first_depth_)) return {};
  const Fault fault = trail_.Take();
  const std::string place =
      fault.field.empty() ? "" : fmt::format("at '{}', ", Printable(fault.field, 200));
  return Mismatch(fmt::format("{}{}", place, fault.reason));
}

Status FromJson::AppendDefault(const Node::Child& field, std::string& out, int depth) {
  if (!field.default_value) {
    return Mismatch(fmt::format("'{}' has no default", Printable(field.name, 80)));
  }
  FromJson encoder;
  encoder.is_default_ = true;
  encoder.first_depth_ = depth;
  if (encoder.Append(*field.type, *field.default_value, out)) return {};
  return Mismatch(fmt::format("the default of '{}' is no valid {}", Printable(field.name, 80),
                              ToString(*field.type)));
}

bool FromJson::Write(const Node& type, int depth) {
  if (depth > kMaxValueDepth) return trail_.Refuse({}, kTooDeep);
  const Tokens::Mark start = tokens_.mark();
  const char first = tokens_.Peek();
  if (type.kind == Kind::kUnion) return WriteUnion(type, depth + 1);
  if (type.logical == Logical::kJsonText && !is_default_) {
    if (!json::SkipValue(tokens_)) return Refuse(type, start);
    AppendBytes(tokens_.Since(start), *out_);
    return true;
  }
  if (first == '{' && type.kind == Kind::kRecord) return WriteRecord(type, depth + 1);
  if (first == '{' && type.kind == Kind::kMap) return WriteMap(type, depth + 1);
  if (first == '[' && type.kind == Kind::kArray) return WriteArray(type, depth + 1);
  return (first != '{' && first != '[' && !tokens_.at_end() && WriteScalar(type)) ||
         Refuse(type, start);
}

bool FromJson::WriteUnion(const Node& type, int depth) {
  const Tokens::Mark start = tokens_.mark();
  const std::size_t size = out_->size();
  const bool is_null = tokens_.Peek() == 'n';
  int tried = 0;
  for (int reluctance = 0; reluctance <= 3; ++reluctance) {
    for (std::int64_t index = 0; index < std::ssize(type.children); ++index) {
      const Node& branch = *type.children[index].type;
      if ((is_default_ ? 0 : Reluctance(branch)) != reluctance) continue;
      if (branch.kind == Kind::kNull && !is_null) continue;
      if (--attempts_left_ < 0) return trail_.Refuse({}, "too many branches of unions are alike");
      tokens_.Rewind(start);
      out_->resize(size);
      AppendLong(index, *out_);
      if (Write(branch, depth)) return true;
      ++tried;
    }
  }
  // The only branch's own reason says more.
  return tried != 1 && Refuse(type, start);
}

bool FromJson::TakeMembers(std::vector<Member>& members) {
  const bool valid = json::VisitMembers(tokens_, [&](std::string_view quoted) {
    Member& member = members.emplace_back(Member{.value = tokens_.mark()});
    return json::Unescape(json::Unquoted(quoted), member.key) == json::Escapes::kValid &&
           json::SkipValue(tokens_);
  });
  std::ranges::reverse(members);
  std::ranges::stable_sort(members, {}, &Member::key);
  members.erase(std::ranges::unique(members, {}, &Member::key).begin(), members.end());
  return valid || trail_.Refuse({}, "a key is not valid UTF-8");
}

bool FromJson::WriteRecord(const Node& type, int depth) {
  std::vector<Member> members;
  if (!TakeMembers(members)) return false;
  const Tokens::Mark end = tokens_.mark();
  for (const Node::Child& field : type.children) {
    const auto member = std::ranges::lower_bound(members, field.name, {}, &Member::key);
    const bool given = member != members.end() && member->key == field.name;
    if (given) {
      member->used = true;
      tokens_.Rewind(member->value);
    }
    if (!(given ? Write(*field.type, depth) : WriteAbsent(field, depth))) {
      return trail_.InField(field.name);
    }
  }
  tokens_.Rewind(end);
  const auto unused = std::ranges::find(members, false, &Member::used);
  if (unused == members.end() || is_default_) return true;
  return trail_.Refuse(
      {}, fmt::format("Avro's {} has no field '{}'", ToString(type), Printable(unused->key, 80)));
}

bool FromJson::WriteAbsent(const Node::Child& field, int depth) {
  // A default may be a list of records, whose fields have such defaults again.
  const std::int64_t most = is_default_ ? kMaxSchemaBytes : kMaxRecordBytes;
  if (std::cmp_greater(out_->size() - first_byte_, most)) {
    return trail_.Refuse({},
                         "with its defaults, it is larger than the limit of " + FormatSize(most));
  }
  const Status status = AppendAbsent(field, *out_, depth);
  return status || trail_.Refuse({}, "it is missing, and " + status.error().message);
}

bool FromJson::WriteArray(const Node& type, int depth) {
  const std::size_t start = out_->size();
  std::int64_t count = 0;
  tokens_.Consume('[');
  for (; !tokens_.Consume(']'); ++count) {
    tokens_.Consume(',');
    if (!Write(type.item(), depth)) return trail_.InElement(count);
  }
  if (count > 0) {
    std::string prefix;
    AppendLong(count, prefix);
    out_->insert(start, prefix);
  }
  AppendLong(0, *out_);
  return true;
}

bool FromJson::WriteMap(const Node& type, int depth) {
  std::vector<Member> members;
  if (!TakeMembers(members)) return false;
  const Tokens::Mark end = tokens_.mark();
  std::ranges::sort(members, {}, &Member::value);
  if (!members.empty()) AppendLong(std::ssize(members), *out_);
  for (const Member& member : members) {
    AppendBytes(member.key, *out_);
    tokens_.Rewind(member.value);
    if (!Write(type.item(), depth)) return trail_.InEntry(member.key);
  }
  AppendLong(0, *out_);
  tokens_.Rewind(end);
  return true;
}

bool FromJson::WriteScalar(const Node& type) {
  const std::string_view token = tokens_.Take();
  if (token == "null") return type.kind == Kind::kNull;
  if (token == "true" || token == "false") {
    *out_ += static_cast<char>(token == "true");
    return type.kind == Kind::kBoolean;
  }
  if (!token.starts_with('"')) return WriteNumber(type, token);
  return json::Unescape(json::Unquoted(token), text_) == json::Escapes::kValid &&
         WriteString(type, text_);
}

bool FromJson::WriteNumber(const Node& type, std::string_view digits) {
  if (type.kind == Kind::kFloat) return WriteFloating<float>(digits, *out_);
  if (type.kind == Kind::kDouble) return WriteFloating<double>(digits, *out_);
  int scale = type.logical == Logical::kDecimal ? type.scale : 0;
  std::expected<Scaled, Verdict> number = ParseScaled(digits, scale);
  while (type.logical == Logical::kVariableDecimal && number && number->inexact &&
         scale < kMaxDecimalPrecision) {
    number = ParseScaled(digits, ++scale);
  }
  if (!number || number->inexact) return false;
  const Int128 value = number->Floor();
  if (type.logical == Logical::kDecimal || type.logical == Logical::kVariableDecimal) {
    return AppendDecimal(type, value, scale, *out_);
  }
  AppendLong(static_cast<std::int64_t>(value), *out_);
  return (type.kind == Kind::kInt && value == static_cast<std::int32_t>(value)) ||
         (type.kind == Kind::kLong && value == static_cast<std::int64_t>(value));
}

bool FromJson::WriteString(const Node& type, std::string_view text) {
  std::string bytes;
  switch (type.kind) {
    case Kind::kString:
    case Kind::kEnum: return AppendSized(type, text, *out_);
    case Kind::kFloat:
    case Kind::kDouble:
      return (text == "NaN" || text == "Infinity" || text == "-Infinity") &&
             WriteNumber(type, text);
    case Kind::kInt:
    case Kind::kLong: {
      if (type.logical == Logical::kNone) return false;
      const std::optional<Instant> instant = ParseInstant(type.logical, text);
      return instant && AppendCount(type, *instant, *out_);
    }
    case Kind::kBytes:
    case Kind::kFixed:
      if (is_default_) return DecodeLatin1(text, bytes) && AppendSized(type, bytes, *out_);
      if (type.logical == Logical::kDecimal) return WriteNumber(type, text);
      if (type.logical == Logical::kUuid) {
        const std::optional<Uuid> uuid = ParseUuid(text);
        return uuid && AppendSized(type, std::string(uuid->begin(), uuid->end()), *out_);
      }
      return DecodeBase64(text, bytes) && AppendSized(type, bytes, *out_);
    default: return false;
  }
}

bool FromJson::Refuse(const Node& type, Tokens::Mark start) {
  tokens_.Rewind(start);
  const std::string_view value = json::SkipValue(tokens_) ? tokens_.Since(start) : "the JSON";
  return trail_.Refuse(
      {}, fmt::format("{} does not fit Avro's {}", Printable(value, 60), ToString(type)));
}

Status FromJson::AppendAbsent(const Node::Child& field, std::string& out, int depth) {
  const std::optional<std::int64_t> null_branch = field.type->NullBranch();
  if (field.default_value || !null_branch) return AppendDefault(field, out, depth);
  AppendLong(*null_branch, out);
  return {};
}

}  // namespace weir::avro
