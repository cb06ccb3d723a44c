#include "weir/format/json/row_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>

#include "weir/base/text.h"
#include "weir/columnar/append.h"
#include "weir/columnar/short_number.h"
#include "weir/format/json/syntax.h"

namespace weir::json {
namespace {

/// The first attempt at a row gives up at anything unusual. Only then is its syntax examined for a
/// message, and are its repeated keys found, which a second attempt passes over.
class Walker final : public RowReader {
 public:
  Tokens& tokens() override { return tokens_; }

  std::optional<Fault> Append(Node& root, Tokens::Mark end, std::string_view bytes,
                              std::vector<Verdict>& adjusted) override {
    adjusted_ = &adjusted;
    repeated_keys_.clear();
    const Tokens::Mark start = tokens_.mark();
    const std::int32_t length = root.column->length();
    const std::size_t adjusted_count = adjusted.size();
    if (DecodeStruct(root) && tokens_.mark() == end) [[likely]] {
      return std::nullopt;
    }

    fault_ = {};
    tokens_.Rewind(start);
    if (!SkipValue(tokens_, repeated_keys_) || tokens_.mark() != end) {
      return SyntaxFault(bytes, tokens_);
    }
    tokens_.Rewind(start);
    root.column->Truncate(length);
    adjusted.resize(adjusted_count);
    if (DecodeStruct(root)) return std::nullopt;
    if (fault_.field.starts_with('.')) fault_.field.erase(0, 1);
    return std::exchange(fault_, {});
  }

 private:
  // Each of these moves past one value, and returns whether it was appended.

  /// The commonest values take no call. Whatever is in doubt goes the long way.
  [[gnu::always_inline]] bool Decode(Node& node) {
    const Tokens::Mark start = tokens_.mark();
    const char first = tokens_.Peek();
    if (node.step == Step::kString && first == '"') {
      const std::string_view text = Unquoted(tokens_.Take());
      if (!tokens_.IsEscaped(text) && text.size() <= node.sure_bytes) {
        node.column->AppendBytes(text);
        return true;
      }
    } else if (node.step == Step::kNumber && first != '\0') {
      const std::optional<ShortNumber> number = ReadShortNumber(tokens_.Take());
      if (number && AppendExactly(*node.column, *number)) return true;
    }
    tokens_.Rewind(start);
    return DecodeAny(node);
  }

  bool DecodeAny(Node& node) {
    const Tokens::Mark start = tokens_.mark();
    const char first = tokens_.Peek();
    if (first == 'n') {
      if (tokens_.Take() != "null") return false;
      if (node.column->field().required) return Refuse({}, "required, but null");
      node.column->AppendNull();
      return true;
    }
    switch (node.step) {
      case Step::kStruct: return DecodeStruct(node);
      case Step::kList: return DecodeList(node);
      case Step::kMap: return DecodeMap(node);
      case Step::kJson: return DecodeJson(node);
      case Step::kLogical: return DecodeLogical(node);
      default: break;
    }
    if (first == '{' || first == '[' || tokens_.at_end()) return RefuseKind(node, start);
    return first == '"' ? DecodeString(node) : DecodeLiteral(node);
  }

  bool DecodeString(Node& node) {
    const Tokens::Mark start = tokens_.mark();
    if (node.step == Step::kBoolean) return RefuseKind(node, start);
    std::string_view text;
    const Escapes escapes = TakeString(text);
    if (escapes != Escapes::kValid) return Note(Verdict::kNotUtf8, node, start);
    return Note(node.step == Step::kString ? AppendLimited(*node.column, text)
                                           : AppendText(*node.column, text),
                node, start);
  }

  bool DecodeLiteral(Node& node) {
    const Tokens::Mark start = tokens_.mark();
    const std::string_view token = tokens_.Take();
    ColumnBuilder& column = *node.column;
    const bool is_number = IsNumber(token);
    if (is_number && node.step == Step::kNumber)
      return Note(AppendNumber(column, token), node, start);
    if (!is_number && token != "true" && token != "false") return false;
    if (node.step == Step::kString || (is_number && column.type().kind == TypeKind::kTimestamp)) {
      return Note(AppendText(column, token), node, start);
    }
    if (is_number || node.step != Step::kBoolean) return RefuseKind(node, start);
    column.Append(token == "true");
    return true;
  }

  bool DecodeJson(Node& node) {
    const Tokens::Mark start = tokens_.mark();
    if (!SkipValue(tokens_)) return false;
    node.column->AppendBytes(tokens_.Since(start));
    return true;
  }

  /// Out of line, so that plain JSON does not pay for it.
  [[gnu::noinline]] bool DecodeLogical(Node& node) {
    using Kind = Logical::Kind;
    const Logical& logical = node.logical;
    const Tokens::Mark start = tokens_.mark();
    const char first = tokens_.Peek();
    if (logical.kind == Kind::kJsonText && first != '"') return DecodeJson(node);
    if (logical.kind == Kind::kVariableDecimal && first == '{') return DecodeVariableDecimal(node);
    if (tokens_.at_end()) return false;
    std::string_view text;
    if (first == '"') {
      if (TakeString(text) != Escapes::kValid) return Note(Verdict::kNotUtf8, node, start);
    } else if (text = tokens_.Take(); !IsNumber(text)) {
      return RefuseKind(node, start);
    }
    // The usual form of a value is taken too, where it cannot be mistaken for the logical one.
    const bool applies = logical.is_count()
                             ? IsNumber(text)
                             : first == '"' && logical.kind != Kind::kVariableDecimal;
    return Note(
        applies ? AppendLogical(*node.column, logical, text) : AppendText(*node.column, text), node,
        start);
  }

  bool DecodeVariableDecimal(Node& node) {
    const Tokens::Mark start = tokens_.mark();
    std::optional<std::int64_t> scale;
    std::string_view value;
    const bool valid = VisitMembers(tokens_, [&](std::string_view key) {
      const Tokens::Mark member = tokens_.mark();
      if (!SkipValue(tokens_)) return false;
      if (key == R"("scale")") scale = ParseInt64(tokens_.Since(member));
      if (key == R"("value")") value = tokens_.Since(member);
      return true;
    });
    if (!valid) return false;
    if (!scale || !std::in_range<int>(*scale) || !value.starts_with('"')) {
      return Refuse(tokens_.Since(start), "a VariableScaleDecimal needs a scale and a value");
    }
    Unescape(Unquoted(value), unescaped_);
    const Logical decimal{.kind = Logical::Kind::kDecimal, .scale = static_cast<int>(*scale)};
    return Note(AppendLogical(*node.column, decimal, unescaped_), node, start);
  }

  bool DecodeStruct(Node& node) {
    const std::int32_t length = node.column->length();
    std::size_t found = 0;
    Node** guess = &node.first_guess;
    const bool may_guess = repeated_keys_.empty();
    const bool decoded = DecodeMembers(node, [&] {
      Node* field = *guess;
      if (field == nullptr || !may_guess || !tokens_.ConsumeKey(field->written_key)) {
        const Key key = TakeKey();
        if (key.escapes == Escapes::kInvalid) return false;
        field = key.overridden ? nullptr : node.Find(key.text, *guess);
        if (field == nullptr) return tokens_.SkipPlainString() || SkipValue(tokens_);
      }
      const bool repeated = field->column->length() > length;
      if (repeated || !Decode(*field)) return Within(*field->column);
      guess = &field->next_guess;
      ++found;
      return true;
    });
    if (!decoded || (found < node.children.size() && !FillAbsentFields(node))) return false;
    node.column->EndStruct();
    return true;
  }

  bool FillAbsentFields(Node& node) {
    for (ColumnBuilder& column : node.column->children()) {
      if (column.length() > node.column->length()) continue;
      if (column.field().required) {
        Refuse({}, "required, but missing");
        return Within(column);
      }
      column.AppendNull();
    }
    return true;
  }

  bool DecodeList(Node& node) {
    if (!tokens_.Consume('[')) return RefuseKind(node, tokens_.mark());
    if (!tokens_.Consume(']')) {
      std::size_t index = 0;
      do {
        if (!Decode(node.children[0])) return Within(fmt::format("[{}]", index));
        ++index;
      } while (tokens_.Consume(','));
      if (!tokens_.Consume(']')) return false;
    }
    node.column->EndSequence();
    return true;
  }

  bool DecodeMap(Node& node) {
    ColumnBuilder& keys = *node.children[0].column;
    const std::int32_t first_key = keys.length();
    const bool decoded = DecodeMembers(node, [&] {
      const Key key = TakeKey();
      if (key.escapes == Escapes::kInvalid) return false;
      if (key.overridden) return SkipValue(tokens_);
      const Verdict verdict =
          key.escapes == Escapes::kValid ? AppendLimited(keys, key.text) : Verdict::kNotUtf8;
      if (!Landed(verdict)) return Refuse(key.text, "a key is " + Explain(verdict, keys.type()));
      const std::int32_t index = keys.length() - 1;
      return Decode(node.children[1]) || Within(fmt::format("['{}']", keys.BytesAt(index)));
    });
    if (!decoded || HasRepeats(keys, first_key)) return false;
    node.column->EndSequence();
    return true;
  }

  bool HasRepeats(const ColumnBuilder& keys, std::int32_t first) {
    constexpr std::int32_t kFewKeys = 8;
    if (keys.length() - first <= kFewKeys) {
      for (std::int32_t i = first + 1; i < keys.length(); ++i) {
        for (std::int32_t j = first; j < i; ++j) {
          if (SameBytes(keys.BytesAt(i), keys.BytesAt(j))) return true;
        }
      }
      return false;
    }
    map_keys_.clear();
    for (std::int32_t i = first; i < keys.length(); ++i) map_keys_.push_back(keys.BytesAt(i));
    // Lengths first, which settles most comparisons.
    std::ranges::sort(map_keys_, [](std::string_view left, std::string_view right) {
      return left.size() != right.size() ? left.size() < right.size() : left < right;
    });
    return std::ranges::adjacent_find(map_keys_) != map_keys_.end();
  }

  template <typename DecodeMember>
  bool DecodeMembers(const Node& node, const DecodeMember& decode_member) {
    if (!tokens_.Consume('{')) return RefuseKind(node, tokens_.mark());
    if (tokens_.Consume('}')) return true;
    do {
      if (!decode_member()) return false;
    } while (tokens_.Consume(','));
    return tokens_.Consume('}');
  }

  struct Key {
    /// It lasts until the next string is taken.
    std::string_view text;
    /// Also invalid if there is no key and colon.
    Escapes escapes = Escapes::kInvalid;
    /// A later member has it too.
    bool overridden = false;
  };

  [[gnu::always_inline]] Key TakeKey() {
    Key key;
    if (tokens_.Peek() != '"') return key;
    key.overridden =
        !repeated_keys_.empty() && std::ranges::binary_search(repeated_keys_, tokens_.mark());
    key.escapes = TakeString(key.text);
    if (!tokens_.Consume(':')) key.escapes = Escapes::kInvalid;
    return key;
  }

  Escapes TakeString(std::string_view& text) { return json::TakeString(tokens_, text, unescaped_); }

  /// Records what became of the value that was taken from `start` on.
  bool Note(Verdict verdict, const Node& node, Tokens::Mark start) {
    if (verdict == Verdict::kExact) [[likely]] {
      return true;
    }
    if (!Landed(verdict))
      return Refuse(tokens_.Since(start), Explain(verdict, node.column->type()));
    adjusted_->push_back(verdict);
    return true;
  }

  [[gnu::cold]] bool RefuseKind(const Node& node, Tokens::Mark start) {
    tokens_.Rewind(start);
    const std::string_view found = KindOf(tokens_.Peek());
    if (!SkipValue(tokens_)) return false;
    std::string expected = node.step == Step::kList ? "an array" : "an object";
    if (node.children.empty()) expected = ToString(node.column->type());
    return Refuse(tokens_.Since(start), fmt::format("expected {}, found {}", expected, found));
  }

  [[gnu::cold]] bool Refuse(std::string_view value, std::string_view reason) {
    fault_ = {.value = std::string(value), .reason = std::string(reason)};
    return false;
  }

  /// Each level puts its own step before the fault's path on the way out.
  [[gnu::cold]] bool Within(std::string step) {
    fault_.field = std::move(step) + fault_.field;
    return false;
  }

  [[gnu::cold, gnu::noinline]] bool Within(const ColumnBuilder& field) {
    return Within("." + field.field().name);
  }

  Tokens tokens_;
  std::vector<Tokens::Mark> repeated_keys_;
  std::vector<Verdict>* adjusted_ = nullptr;
  std::string unescaped_;
  std::vector<std::string_view> map_keys_;
  Fault fault_;
};

}  // namespace

std::unique_ptr<RowReader> MakeRowReader() { return std::make_unique<Walker>(); }

std::string_view KindOf(char first) {
  switch (first) {
    case '{': return "an object";
    case '[': return "an array";
    case '"': return "a string";
    case 't':
    case 'f': return "a boolean";
    case 'n': return "null";
    default: return "a number";
  }
}

Fault NotJson(std::string_view bytes, std::string_view reason) {
  return {.value = std::string(bytes),
          .reason = fmt::format("not valid JSON: {}", reason),
          .incomplete = true};
}

Fault SyntaxFault(std::string_view bytes, const Tokens& tokens) {
  if (tokens.at_end()) return NotJson(bytes, "it is cut off");
  return NotJson(bytes, fmt::format("byte {} is unexpected", tokens.byte_offset() + 1));
}

}  // namespace weir::json
