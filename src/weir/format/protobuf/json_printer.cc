#include <fmt/format.h>

#include <cmath>
#include <iterator>

#include "weir/base/base64.h"
#include "weir/base/text.h"
#include "weir/format/json/encoder.h"
#include "weir/format/protobuf/json.h"
#include "weir/format/protobuf/well_known.h"
#include "weir/format/record.h"
#include "weir/format/utf8.h"

namespace weir::protobuf {

template <typename Print>
bool JsonPrinter::Descend(const Print& print) {
  if (depth_ == kMaxDepth) {
    return trail_->Refuse({}, fmt::format("messages are nested more than {} deep", kMaxDepth));
  }
  // Names and defaults can make the JSON a thousand times as large as the message.
  if (std::ssize(text_) > kMaxRecordBytes) {
    return trail_->Refuse({}, fmt::format("more than {} as JSON", FormatSize(kMaxRecordBytes)));
  }
  if (depth_ == scans_.size()) scans_.emplace_back();
  Scan& scan = scans_[depth_];
  ++depth_;
  const bool printed = print(scan);
  --depth_;
  return printed;
}

bool JsonPrinter::PrintMessage(const MessageType& type, std::string_view bytes) {
  return Descend(
      [&](Scan& scan) { return scan.Read(type, bytes, *trail_) && PrintScanned(type, scan); });
}

bool JsonPrinter::PrintScanned(const MessageType& type, Scan& scan) {
  if (IsJsonString(type.meaning)) {
    return ReadText(type, scan, scratch_, *trail_) && PrintString(scratch_);
  }
  if (type.meaning == Meaning::kAny) return PrintAny(scan);
  if (IsJsonOfItsField(type.meaning) || type.meaning == Meaning::kJsonValue) {
    for (const Member& member : type.members) {
      if (scan.Has(member) || !member.has_presence) return PrintField(member, scan);
    }
    text_ += "null";
    return true;
  }
  text_ += '{';
  return PrintMembers(type, scan);
}

/// Ends the object too.
bool JsonPrinter::PrintMembers(const MessageType& type, Scan& scan) {
  for (const Member& member : type.members) {
    if (member.has_presence && !scan.Has(member)) continue;
    Separate();
    AppendJsonString(member.name, text_);
    text_ += ':';
    if (!PrintField(member, scan)) return trail_->InField(member.name);
  }
  text_ += '}';
  return true;
}

bool JsonPrinter::PrintAny(const Scan& scan) {
  const std::string_view url = scan.Scalar(0).bytes;
  const std::string_view bytes = scan.Scalar(1).bytes;
  if (url.empty() && bytes.empty()) {
    text_ += "{}";
    return true;
  }
  text_ += R"({"@type":)";
  if (!PrintString(url)) return false;
  const MessageType* const type = FindByUrl(*types_, url);
  if (type != nullptr && !HasOwnJson(type->meaning)) {
    return Descend([&](Scan& inner) {
      return inner.Read(*type, bytes, *trail_) && PrintMembers(*type, inner);
    });
  }
  text_ += R"(,"value":)";
  if (!(type != nullptr ? PrintMessage(*type, bytes) : PrintString(EncodeBase64(bytes)))) {
    return false;
  }
  text_ += '}';
  return true;
}

bool JsonPrinter::PrintField(const Member& member, Scan& scan) {
  if (member.is_map()) return PrintMap(member, scan);
  if (!member.repeated) {
    Value value;
    return scan.Get(member, value, *trail_) && PrintValue(member, value);
  }
  text_ += '[';
  std::size_t index = 0;
  const bool printed = scan.ForEach(member, *trail_, [&](Value value) {
    Separate();
    if (!PrintValue(member, value)) return trail_->InElement(index);
    ++index;
    return true;
  });
  text_ += ']';
  return printed;
}

bool JsonPrinter::PrintMap(const Member& member, Scan& scan) {
  const Member& keys = member.message->members[0];
  const std::string_view quote = keys.kind == Kind::kString ? "" : "\"";
  text_ += '{';
  const bool printed = !scan.Has(member) || Descend([&](Scan& entry) {
    return scan.ForEachEntry(member, entry, *trail_, [&](Value key) {
      Separate();
      text_ += quote;
      if (!PrintValue(keys, key)) return false;
      text_ += quote;
      text_ += ':';
      return PrintField(member.message->members[1], entry) || trail_->InEntry(KeyText(keys, key));
    });
  });
  text_ += '}';
  return printed;
}

bool JsonPrinter::PrintValue(const Member& member, Value value) {
  if (member.message != nullptr) return PrintMessage(*member.message, value.bytes);
  if (member.kind == Kind::kString) return PrintString(value.bytes);
  if (member.kind == Kind::kBytes) return PrintString(EncodeBase64(value.bytes));
  if (const EnumType* const type = member.enumeration) {
    if (type->is_json_null()) {
      text_ += "null";
      return true;
    }
    if (const auto* const symbol = type->Find(static_cast<std::int32_t>(value.bits))) {
      return PrintString(symbol->name);
    }
  }
  if (member.is_floating()) {
    PrintFloating(member.kind, value.bits);
  } else if (member.kind == Kind::kBool) {
    text_ += value.bits != 0 ? "true" : "false";
  } else {
    fmt::format_to(std::back_inserter(text_), "{}", IntegerOf(member.kind, value.bits));
  }
  return true;
}

bool JsonPrinter::PrintString(std::string_view text) {
  if (!IsValidUtf8(text)) return trail_->Refuse(text, Explain(Verdict::kNotUtf8, {}));
  AppendJsonString(text, text_);
  return true;
}

void JsonPrinter::PrintFloating(Kind kind, std::uint64_t bits) {
  const double value = DoubleOf(kind, bits);
  if (!std::isfinite(value)) {
    AppendJsonString(FormatFloating(value), text_);
  } else if (kind == Kind::kFloat) {
    fmt::format_to(std::back_inserter(text_), "{}", FloatOf(bits));
  } else {
    fmt::format_to(std::back_inserter(text_), "{}", value);
  }
}

void JsonPrinter::Separate() {
  if (text_.back() != '{' && text_.back() != '[') text_ += ',';
}

}  // namespace weir::protobuf
