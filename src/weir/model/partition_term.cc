#include "weir/model/partition_term.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "weir/base/text.h"

namespace weir {
namespace {

using enum TransformKind;

struct Spelling {
  TransformKind kind;
  std::string_view name;
  /// What the default name of a partition field adds to its column's.
  std::string_view suffix;
};

constexpr std::array<Spelling, 8> kSpellings = {{{kIdentity, "identity", ""},
                                                 {kBucket, "bucket", "_bucket"},
                                                 {kTruncate, "truncate", "_trunc"},
                                                 {kYear, "year", "_year"},
                                                 {kMonth, "month", "_month"},
                                                 {kDay, "day", "_day"},
                                                 {kHour, "hour", "_hour"},
                                                 {kVoid, "void", "_null"}}};

constexpr std::string_view kPunctuation = "(),` \t\r\n";
constexpr std::string_view kQuotes = "\"'";
constexpr std::string_view kForms =
    "write COLUMN, year(COLUMN), month(COLUMN), day(COLUMN), hour(COLUMN), bucket(N, COLUMN) or "
    "truncate(N, COLUMN), perhaps with 'as NAME'; put an odd name in backticks";

Spelling SpellingOf(TransformKind kind) {
  const auto* const found = std::ranges::find(kSpellings, kind, &Spelling::kind);
  return found == kSpellings.end() ? Spelling{kUnknown, "unknown", "_unknown"} : *found;
}

TransformKind KindNamed(std::string_view name) {
  const auto* const found = std::ranges::find(kSpellings, name, &Spelling::name);
  return found == kSpellings.end() ? kUnknown : found->kind;
}

bool HasParameter(TransformKind kind) { return kind == kBucket || kind == kTruncate; }

std::optional<int> PositiveInt(std::string_view text) {
  const std::optional<std::int64_t> number = ParseInt64(text);
  if (!number || *number < 1 || !std::in_range<int>(*number)) return std::nullopt;
  return static_cast<int>(*number);
}

bool LooksLikeNumber(std::string_view text) {
  return text.find_first_not_of("+-.0123456789") == std::string_view::npos;
}

std::string Quoted(std::string_view name) {
  if (name.find_first_of(kPunctuation) == std::string_view::npos &&
      name.find_first_of(kQuotes) == std::string_view::npos && !LooksLikeNumber(name)) {
    return std::string(name);
  }
  std::string quoted = "`";
  for (const char character : name) quoted.append(character == '`' ? 2 : 1, character);
  return quoted + "`";
}

struct Word {
  std::string text;
  /// Some of it was in backticks or quotes, so it is a name.
  bool quoted = false;

  [[nodiscard]] bool is_number() const { return !quoted && LooksLikeNumber(text); }
};

class TermParser {
 public:
  explicit TermParser(std::string_view text) : whole_(text), rest_(text) {}

  Result<PartitionTerm> Parse() {
    WEIR_ASSIGN(const Word first, TakeWord());
    PartitionTerm term{.column = first.text};
    if (!first.quoted && Take('(')) {
      WEIR_ASSIGN(term, TakeCall(Lowercase(first.text)));
    }
    if (Trim(rest_).empty()) return term;
    const std::string_view tail = Trim(rest_);
    if (const Result<Word> word = TakeWord(); !word || Lowercase(word->text) != "as") {
      return Wrong(fmt::format("'{}' is left over", Printable(tail)));
    }
    WEIR_ASSIGN(const Word name, TakeWord());
    term.name = name.text;
    if (Trim(rest_).empty()) return term;
    return Wrong(fmt::format("'{}' is left over", Printable(Trim(rest_))));
  }

 private:
  Result<PartitionTerm> TakeCall(const std::string& function) {
    std::vector<Word> arguments;
    std::string name = function;
    // `bucket[16](id)`, as Iceberg prints a spec.
    if (const auto open = name.find('['); open != std::string::npos && name.ends_with(']')) {
      arguments.push_back({.text = name.substr(open + 1, name.size() - open - 2)});
      name.resize(open);
    }
    WEIR_ASSIGN(const TransformKind kind, KindCalled(name));
    do {
      WEIR_ASSIGN(arguments.emplace_back(), TakeWord());
    } while (Take(','));
    if (!Take(')')) return Wrong("a ')' is missing");

    if (!HasParameter(kind)) {
      if (arguments.size() != 1) return Wrong(name + " takes one column");
      return PartitionTerm{.column = arguments[0].text, .transform = {.kind = kind}};
    }
    const std::string_view what = kind == kBucket ? "number of buckets" : "width";
    if (arguments.size() != 2 || arguments[0].is_number() == arguments[1].is_number()) {
      return Wrong(fmt::format("{} takes a {} and a column", name, what));
    }
    if (arguments[1].is_number()) std::swap(arguments[0], arguments[1]);
    const std::optional<int> parameter = PositiveInt(arguments[0].text);
    if (!parameter) {
      return Wrong(fmt::format("the {} must be a whole number from 1 to 2,147,483,647", what));
    }
    return PartitionTerm{.column = arguments[1].text, .transform = {kind, *parameter}};
  }

  /// Also by Spark's names: the plurals of the times, `date` and `date_hour`.
  [[nodiscard]] Result<TransformKind> KindCalled(const std::string& name) const {
    if (name == "date") return kDay;
    if (name == "date_hour") return kHour;
    std::vector<std::string> known;
    for (const Spelling& spelling : kSpellings) {
      const bool is_time = spelling.kind >= kYear && spelling.kind <= kHour;
      known.emplace_back(spelling.name);
      if (name == known.back() || (is_time && name == known.back() + "s")) return spelling.kind;
    }
    return Wrong(fmt::format("Iceberg has no transform '{}'", Printable(name)),
                 DidYouMean(name, known));
  }

  Result<Word> TakeWord() {
    rest_ = Trim(rest_);
    Word word;
    while (!rest_.empty()) {
      const char next = rest_.front();
      const bool begins_name = word.text.empty() || word.text.ends_with('.');
      if (next == '`' || (begins_name && kQuotes.contains(next))) {
        WEIR_ASSIGN(const std::string name, TakeQuoted());
        word.text += name;
        word.quoted = true;
      } else if (kPunctuation.contains(next)) {
        break;
      } else {
        word.text += next;
        rest_.remove_prefix(1);
      }
    }
    if (word.text.empty()) return Wrong("a name is missing");
    return word;
  }

  /// Within it, a doubled mark stands for one.
  Result<std::string> TakeQuoted() {
    const char mark = rest_.front();
    std::string name;
    while (true) {
      const std::size_t end = rest_.find(mark, 1);
      if (end == std::string_view::npos) {
        return Wrong(mark == '`' ? "a backtick is not closed" : "a quote is not closed");
      }
      name += rest_.substr(1, end - 1);
      rest_.remove_prefix(end + 1);
      if (!rest_.starts_with(mark)) return name;
      name += mark;
    }
  }

  bool Take(char mark) {
    rest_ = Trim(rest_);
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  [[nodiscard]] std::unexpected<Error> Wrong(std::string_view reason,
                                             const std::string& hint = {}) const {
    return Fail(ErrorKind::kInvalid, "bad-partition",
                fmt::format("cannot partition by '{}': {}", Printable(whole_), reason),
                hint.empty() ? std::string(kForms) : hint);
  }

  std::string_view whole_;
  std::string_view rest_;
};

}  // namespace

Result<PartitionTerm> ParsePartitionTerm(std::string_view text) { return TermParser(text).Parse(); }

std::string ToString(const PartitionTerm& term) {
  const auto [kind, parameter] = term.transform;
  std::string text = Quoted(term.column);
  if (HasParameter(kind)) text = fmt::format("{}, {}", parameter, text);
  if (kind != kIdentity) text = fmt::format("{}({})", SpellingOf(kind).name, text);
  return term.name.empty() ? text : fmt::format("{} as {}", text, Quoted(term.name));
}

PartitionTransform ParseTransform(std::string_view text) {
  const std::size_t open = text.find('[');
  const TransformKind kind = KindNamed(Lowercase(text.substr(0, open)));
  if (open == std::string_view::npos) return {.kind = HasParameter(kind) ? kUnknown : kind};
  const std::optional<int> parameter = PositiveInt(text.substr(open + 1, text.size() - open - 2));
  if (!HasParameter(kind) || !text.ends_with(']') || !parameter) return {.kind = kUnknown};
  return {kind, *parameter};
}

std::string ToString(const PartitionTransform& transform) {
  const std::string_view name = SpellingOf(transform.kind).name;
  return HasParameter(transform.kind) ? fmt::format("{}[{}]", name, transform.parameter)
                                      : std::string(name);
}

std::string PartitionName(const PartitionTerm& term) {
  if (!term.name.empty()) return term.name;
  return term.column + std::string(SpellingOf(term.transform.kind).suffix);
}

std::optional<Type> TransformResult(const PartitionTransform& transform, const Type& source) {
  const TypeKind kind = source.kind;
  if (source.is_nested() || kind == TypeKind::kUnsupported) return std::nullopt;
  const auto only_if = [](bool applies, const Type& result) {
    return applies ? std::optional(result) : std::nullopt;
  };
  const Type ordinal = Type::Of(TypeKind::kInt32);
  const bool has_date = kind == TypeKind::kDate || kind == TypeKind::kTimestamp;
  // A binary with a length is Iceberg's `fixed`.
  const bool can_shorten = source.is_integer() || kind == TypeKind::kDecimal ||
                           kind == TypeKind::kString ||
                           (kind == TypeKind::kBinary && source.max_length == 0);
  switch (transform.kind) {
    case kIdentity:
    case kVoid: return source;
    case kBucket: return only_if(kind != TypeKind::kBoolean && !source.is_floating(), ordinal);
    case kTruncate: return only_if(can_shorten, source);
    case kYear:
    case kMonth: return only_if(has_date, ordinal);
    case kDay: return only_if(has_date, Type::Of(TypeKind::kDate));
    case kHour: return only_if(kind == TypeKind::kTimestamp, ordinal);
    case kUnknown: return std::nullopt;
  }
  std::unreachable();
}

const Field* FindByDottedName(const Schema& fields, std::string_view column) {
  if (const std::optional<int> index = FindField(fields, column)) return &fields[*index];
  for (const Field& field : fields) {
    if (field.type.kind != TypeKind::kStruct || !column.starts_with(field.name + ".")) continue;
    const Field* const inner =
        FindByDottedName(field.type.children, column.substr(field.name.size() + 1));
    if (inner != nullptr) return inner;
  }
  return nullptr;
}

}  // namespace weir
