#include <fmt/format.h>

#include <algorithm>

#include "weir/format/json/syntax.h"
#include "weir/format/protobuf/json.h"
#include "weir/format/protobuf/put.h"

namespace weir::protobuf {
namespace {

/// Whether JSON's null is a value of the field's type.
bool HoldsNull(const Member& member) {
  return member.meaning() == Meaning::kJsonValue ||
         (member.enumeration != nullptr && member.enumeration->is_json_null());
}

}  // namespace

bool JsonParser::Open(std::string_view json, int depth) {
  depth_ = depth;
  if (!tokens_.Index(json)) {
    const json::Tokens::Mark start = tokens_.mark();
    overridden_keys_.clear();
    const bool valid = json::SkipValue(tokens_, overridden_keys_) && tokens_.at_end();
    tokens_.Rewind(start);
    if (valid) return true;
  }
  return trail_->Refuse(json, "not valid JSON");
}

bool JsonParser::Expect(char first, std::string_view what) {
  if (tokens_.Peek() == first) return true;
  const json::Tokens::Mark start = tokens_.mark();
  json::SkipValue(tokens_);
  return trail_->Refuse(tokens_.Since(start), fmt::format("expected {}", what));
}

bool JsonParser::TakeString(std::string& text) {
  if (!Expect('"', "a string")) return false;
  const std::string_view token = tokens_.Take();
  return json::Unescape(json::Unquoted(token), text) == json::Escapes::kValid ||
         trail_->Refuse(token, Explain(Verdict::kNotUtf8, {}));
}

bool JsonParser::IsAbsent(const Member& member) const {
  return tokens_.Peek() == 'n' && (member.repeated || !HoldsNull(member));
}

template <typename Take>
bool JsonParser::ForEachKey(const Take& take) {
  if (!Expect('{', "an object")) return false;
  tokens_.Consume('{');
  for (std::string key; !tokens_.Consume('}'); tokens_.Consume(',')) {
    const bool overridden = std::ranges::binary_search(overridden_keys_, tokens_.mark());
    if (!TakeString(key) || !tokens_.Consume(':')) return false;
    if (!(overridden ? json::SkipValue(tokens_) : take(key))) return false;
  }
  return true;
}

template <typename Put>
bool JsonParser::Descend(const Put& put) {
  if (depth_ >= kMaxDepth) {
    return trail_->Refuse({}, fmt::format("messages are nested more than {} deep", kMaxDepth));
  }
  ++depth_;
  const bool done = put();
  --depth_;
  return done;
}

bool JsonParser::PutMessage(const MessageType& type, std::string& out) {
  return Descend([&] { return PutBody(type, out); });
}

bool JsonParser::PutBody(const MessageType& type, std::string& out) {
  if (IsJsonString(type.meaning)) {
    return TakeString(scratch_) && PutWellKnown(type, scratch_, out, *trail_);
  }
  if (IsJsonOfItsField(type.meaning)) {
    const Member& inner = type.members[0];
    if (tokens_.Peek() == 'n' && !inner.has_presence) {
      return trail_->Refuse({}, fmt::format("null, which {} cannot hold", type.name));
    }
    return PutWhole(inner, out);
  }
  if (type.meaning == Meaning::kJsonValue) return PutJsonValue(type, out);
  if (type.meaning == Meaning::kAny) return PutAny(type, out);
  return PutMembers(type, /*in_any=*/false, out);
}

bool JsonParser::PutMembers(const MessageType& type, bool in_any, std::string& out) {
  OneofGuard oneofs;
  std::vector<const Member*> required;
  const bool put = ForEachKey([&](const std::string& key) {
    if (in_any && key == "@type") return json::SkipValue(tokens_);
    const Member* const member = type.Find(key);
    if (member == nullptr) return trail_->Refuse({}, type.ExplainMissing(key));
    if (IsAbsent(*member)) return json::SkipValue(tokens_);
    if (member->required) required.push_back(member);
    return (oneofs.Admit(*member, *trail_) && PutWhole(*member, out)) || trail_->InField(key);
  });
  return put && std::ranges::all_of(type.members, [&](const Member& member) {
           return !member.required || std::ranges::contains(required, &member) ||
                  trail_->Refuse({}, "required, but missing") || trail_->InField(member.name);
         });
}

bool JsonParser::PutAny(const MessageType& any, std::string& out) {
  const json::Tokens::Mark start = tokens_.mark();
  std::string url;
  std::size_t keys = 0;
  json::Tokens::Mark value = nullptr;
  const bool read = ForEachKey([&](const std::string& key) {
    ++keys;
    if (key == "value") value = tokens_.mark();
    return key == "@type" ? TakeString(url) : json::SkipValue(tokens_);
  });
  if (!read || keys == 0) return read;

  const json::Tokens::Mark end = tokens_.mark();
  const MessageType* const type = FindByUrl(*types_, url);
  const bool is_inline = type != nullptr && !HasOwnJson(type->meaning);
  if (!is_inline && (value == nullptr || keys != 2 || url.empty())) {
    return trail_->Refuse(url,
                          "an Any needs the '@type' of a message of the schema with its "
                          "fields, or another '@type' with only a 'value'");
  }
  tokens_.Rewind(is_inline ? start : value);
  const bool put =
      PutField(any.members[0], out, [&] { return PutText(any.members[0], url, out, *trail_); }) &&
      PutField(any.members[1], out, [&] {
        if (is_inline) return Descend([&] { return PutMembers(*type, /*in_any=*/true, out); });
        return type != nullptr ? PutMessage(*type, out) : PutValue(any.members[1], out);
      });
  tokens_.Rewind(end);
  return put;
}

bool JsonParser::PutJsonValue(const MessageType& type, std::string& out) {
  // The first character of each of Value's fields. A number has none of its own.
  constexpr std::string_view kFirsts = "n0\"t{[";
  const std::size_t index = kFirsts.find(tokens_.Peek() == 'f' ? 't' : tokens_.Peek());
  return PutWhole(type.members[index == std::string_view::npos ? 1 : index], out);
}

bool JsonParser::PutWhole(const Member& member, std::string& out) {
  if (IsAbsent(member)) return json::SkipValue(tokens_);
  if (member.is_map()) return PutMap(member, out);
  if (member.repeated) return PutList(member, out);
  return PutField(member, out, [&] { return PutValue(member, out); });
}

bool JsonParser::PutList(const Member& member, std::string& out) {
  if (!Expect('[', "an array")) return false;
  tokens_.Consume('[');
  std::size_t index = 0;
  const auto put_element = [&] {
    if (!PutValue(member, out)) return trail_->InElement(index);
    ++index;
    tokens_.Consume(',');
    return true;
  };
  return PutRepeated(member, out, [&] { return !tokens_.Consume(']'); }, put_element);
}

bool JsonParser::PutMap(const Member& member, std::string& out) {
  const Member& keys = member.message->members[0];
  const Member& values = member.message->members[1];
  return ForEachKey([&](const std::string& key) {
    const auto put_entry = [&] {
      return PutTagged(keys.tag, out, [&] { return PutText(keys, key, out, *trail_); }) &&
             PutTagged(values.tag, out, [&] { return PutValue(values, out); });
    };
    return Descend([&] { return PutTagged(member.tag, out, put_entry); }) || trail_->InEntry(key);
  });
}

bool JsonParser::PutValue(const Member& member, std::string& out) {
  if (member.message != nullptr) return PutMessage(*member.message, out);
  const char first = tokens_.Peek();
  if (first == 'n' && HoldsNull(member)) {
    PutInteger(Kind::kEnum, 0, out);
    return json::SkipValue(tokens_);
  }
  if (first == '"' || member.tag.wire == Wire::kLength) {
    return TakeString(scratch_) && PutText(member, scratch_, out, *trail_);
  }
  const json::Tokens::Mark start = tokens_.mark();
  return json::SkipValue(tokens_) && PutText(member, tokens_.Since(start), out, *trail_);
}

}  // namespace weir::protobuf
