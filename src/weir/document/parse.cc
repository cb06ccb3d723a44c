#include "weir/document/parse.h"

#include <fmt/format.h>
#include <libfyaml/libfyaml-core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "weir/base/text.h"

namespace weir {
namespace {

/// Text that is copied from a web page has these where it shows spaces.
constexpr std::string_view kNoBreakSpace = "\u00A0";

/// Gives a syntax error its cause, where that looks like a space and is none.
void NameFalseSpace(std::string_view text, Syntax syntax, Error& error) {
  if (error.code != "syntax-error" || !error.hint.empty()) return;
  const std::vector<std::string_view> lines = Split(text, '\n');
  // A key that lacks its space runs on, and is found wrong only on the next line.
  for (const int number : {error.location.line, error.location.line - 1}) {
    if (number < 1 || number > std::ssize(lines) || !error.hint.empty()) continue;
    const std::string_view line = lines[number - 1];
    if (line.contains(kNoBreakSpace)) {
      error.hint = fmt::format("line {} has a no-break space (U+00A0); write a plain one", number);
    } else if (line.substr(0, line.find_first_not_of(" \t")).contains('\t') &&
               syntax == Syntax::kYaml) {
      error.hint = fmt::format("line {} is indented with a tab; write spaces", number);
    }
  }
}

std::unexpected<Error> TooMuch(Location location) {
  return Fail(ErrorKind::kInvalid, "document-too-large",
              fmt::format("with any aliases expanded, the document is over the limit of {} keys "
                          "and values or {} of text",
                          WithCommas(kMaxDocumentValues), FormatSize(kMaxExpandedBytes)),
              {}, std::move(location));
}

std::string TextOf(fy_token* token) {
  std::size_t length = 0;
  const char* text = token == nullptr ? nullptr : fy_token_get_text(token, &length);
  return text == nullptr ? std::string() : std::string(text, length);
}

/// libfyaml's events, one at a time.
class EventStream {
 public:
  EventStream(std::string_view text, Syntax syntax, std::string file)
      : syntax_(syntax), file_(std::move(file)) {
    fy_diag_cfg quiet{};
    fy_diag_cfg_default(&quiet);
    quiet.fp = nullptr;
    errors_.reset(fy_diag_create(&quiet));
    fy_diag_set_collect_errors(errors_.get(), true);
    // Sloppy: the closing bracket of a value that spans lines may stand under its key.
    const unsigned mode = syntax == Syntax::kJson
                              ? unsigned{FYPCF_JSON_FORCE}
                              : unsigned{FYPCF_JSON_NONE} | unsigned{FYPCF_SLOPPY_FLOW_INDENTATION};
    const fy_parse_cfg settings{.flags = static_cast<fy_parse_cfg_flags>(FYPCF_QUIET | mode),
                                .diag = errors_.get()};
    parser_.reset(fy_parser_create(&settings));
    fy_parser_set_string(parser_.get(), text.data(), text.size());
  }
  EventStream(const EventStream&) = delete;
  EventStream& operator=(const EventStream&) = delete;
  ~EventStream() { fy_parser_event_free(parser_.get(), event_); }

  Status Advance() {
    fy_parser_event_free(parser_.get(), event_);
    event_ = fy_parser_parse(parser_.get());
    if (event_ == nullptr) return SyntaxError();
    if (const fy_mark* mark = fy_event_style_start_mark(event_)) mark_ = *mark;
    return {};
  }

  [[nodiscard]] fy_event& event() const { return *event_; }
  [[nodiscard]] bool At(fy_event_type type) const { return event_->type == type; }
  [[nodiscard]] Location location() const { return {file_, mark_.line + 1, mark_.column + 1}; }

 private:
  [[nodiscard]] std::unexpected<Error> SyntaxError() const {
    void* cursor = nullptr;
    const fy_diag_error* error = fy_diag_errors_iterate(errors_.get(), &cursor);
    std::string message = syntax_ == Syntax::kJson ? "not valid JSON" : "not valid YAML";
    if (error != nullptr) message += ": " + Printable(Trim(error->msg));
    return Fail(ErrorKind::kInvalid, "syntax-error", std::move(message), {},
                error == nullptr ? location() : Location{file_, error->line, error->column});
  }

  Syntax syntax_;
  std::string file_;
  std::unique_ptr<fy_diag, decltype(&fy_diag_destroy)> errors_{nullptr, fy_diag_destroy};
  std::unique_ptr<fy_parser, decltype(&fy_parser_destroy)> parser_{nullptr, fy_parser_destroy};
  fy_event* event_ = nullptr;
  /// The last known place, since an empty value has none.
  fy_mark mark_{};
};

/// Adds the members of a `<<` value that `object` does not have.
Status Merge(Node merged, Node& object) {
  const Location location = merged.key_location;
  std::vector<Node> sources;
  if (merged.is_list()) {
    sources = std::move(merged.children);
  } else {
    sources.push_back(std::move(merged));
  }
  std::set<std::string> keys;
  for (const Node& member : object.children) keys.insert(member.key);
  for (Node& source : sources) {
    if (!source.is_object()) {
      return Fail(ErrorKind::kInvalid, "syntax-error",
                  "'<<' merges an object or a list of objects, not " + Describe(source), {},
                  location);
    }
    for (Node& member : source.children) {
      if (keys.insert(member.key).second) object.children.push_back(std::move(member));
    }
  }
  return {};
}

/// Builds the tree from events, rather than through libfyaml's own, to stop at a limit at once.
class TreeBuilder {
 public:
  explicit TreeBuilder(EventStream& events) : events_(events) {}

  Result<Node> ReadDocument() {
    Node root{.kind = NodeKind::kNull, .location = events_.location()};
    bool found = false;
    do {
      WEIR_TRY(events_.Advance());
      if (!events_.At(FYET_DOCUMENT_START)) continue;
      WEIR_TRY(events_.Advance());
      const Location start = events_.location();
      WEIR_ASSIGN(Node document, ReadValue(0));
      if (document.kind == NodeKind::kNull) continue;
      if (std::exchange(found, true)) {
        return Fail(ErrorKind::kInvalid, "syntax-error", "a second document begins here",
                    "keep one document in a file", start);
      }
      root = std::move(document);
    } while (!events_.At(FYET_STREAM_END));
    return root;
  }

 private:
  /// Reads from the current event to the value's last.
  Result<Node> ReadValue(int depth) {
    if (events_.At(FYET_ALIAS)) return ReadAlias(depth);
    const std::string anchor = TextOf(fy_event_get_anchor_token(&events_.event()));
    WEIR_ASSIGN(Node node, ReadStart());
    WEIR_TRY(Count(node, depth));
    if (node.is_list()) WEIR_TRY(ReadItems(node, depth));
    if (node.is_object()) WEIR_TRY(ReadMembers(node, depth));
    if (!anchor.empty()) {
      // Nested anchors are copies too, and could fill the memory with no alias at all.
      WEIR_TRY(Count(node, depth));
      anchors_.insert_or_assign(anchor, node);
    }
    return node;
  }

  /// A scalar, or a collection with nothing in it yet.
  Result<Node> ReadStart() {
    constexpr std::string_view kCore = "tag:yaml.org,2002:";
    static const std::set<std::string_view> core_tags = {"str",  "int", "float", "bool",
                                                         "null", "seq", "map"};
    const std::string tag = TextOf(fy_event_get_tag_token(&events_.event()));
    const std::string name = tag.starts_with(kCore) ? tag.substr(kCore.size()) : tag;
    if (!tag.empty() && tag != "!" && !core_tags.contains(name)) {
      return Refuse("syntax-error", fmt::format("the YAML tag {} is not known", Quoted(name)),
                    "remove it, or put a value that begins with '!' in quotes");
    }
    Node node{.location = events_.location()};
    if (!events_.At(FYET_SCALAR)) {
      node.kind = events_.At(FYET_SEQUENCE_START) ? NodeKind::kList : NodeKind::kObject;
      return node;
    }
    node.text = TextOf(events_.event().scalar.value);
    const bool is_string = tag.empty() ? !AtPlainScalar() : tag == "!" || name == "str";
    node.kind = is_string ? NodeKind::kString : KindOfPlainScalar(node.text);
    return node;
  }

  Result<Node> ReadAlias(int depth) {
    const std::string name = TextOf(events_.event().alias.anchor);
    const auto anchor = anchors_.find(name);
    if (anchor == anchors_.end()) {
      return Refuse("syntax-error", "this alias has no complete anchor before it",
                    "put a value that begins with '*' in quotes");
    }
    WEIR_TRY(Count(anchor->second, depth));
    return anchor->second;
  }

  Status ReadItems(Node& list, int depth) {
    while (true) {
      WEIR_TRY(events_.Advance());
      if (events_.At(FYET_SEQUENCE_END)) return {};
      WEIR_ASSIGN(Node item, ReadValue(depth + 1));
      list.children.push_back(std::move(item));
    }
  }

  Status ReadMembers(Node& object, int depth) {
    std::map<std::string, int> lines;
    std::optional<Node> merged;
    while (true) {
      WEIR_TRY(events_.Advance());
      if (events_.At(FYET_MAPPING_END)) break;
      const bool is_plain = AtPlainScalar();
      WEIR_ASSIGN(Node member, ReadMember(depth + 1));
      const auto [first, is_new] = lines.emplace(member.key, member.key_location.line);
      if (!is_new) {
        return Fail(ErrorKind::kInvalid, "duplicate-key",
                    fmt::format("the key {} is on line {} and again on line {}", Quoted(member.key),
                                first->second, member.key_location.line),
                    "remove one of them", member.key_location);
      }
      if (is_plain && member.key == "<<") {
        merged = std::move(member);
      } else {
        object.children.push_back(std::move(member));
      }
    }
    return merged ? Merge(*std::move(merged), object) : Status();
  }

  Result<Node> ReadMember(int depth) {
    const Location key_location = events_.location();
    const bool is_plain = AtPlainScalar();
    WEIR_ASSIGN(Node key, ReadValue(depth));
    if (is_plain && key.text.starts_with(kNoBreakSpace)) {
      return Fail(ErrorKind::kInvalid, "syntax-error",
                  "this key has a no-break space (U+00A0) before it", "indent with plain spaces",
                  key_location);
    }
    if (key.is_list() || key.is_object()) {
      return Fail(ErrorKind::kInvalid, "syntax-error", "a key cannot be " + Describe(key),
                  "put a placeholder in quotes: \"{{ env.NAME }}\"", key_location);
    }
    WEIR_TRY(events_.Advance());
    WEIR_ASSIGN(Node member, ReadValue(depth));
    member.key = std::move(key.text);
    member.key_location = key_location;
    if (member.kind == NodeKind::kNull && member.text.empty()) member.location = key_location;
    return member;
  }

  /// Counts `node` and all in it against the limits.
  Status Count(const Node& node, int depth) {
    bytes_ += std::ssize(node.text) + std::ssize(node.key);
    if (depth > kMaxDocumentDepth) {
      return Refuse(
          "document-too-large",
          fmt::format("the document nests deeper than the limit of {} levels", kMaxDocumentDepth));
    }
    if (++values_ > kMaxDocumentValues || bytes_ > kMaxExpandedBytes) {
      return TooMuch(events_.location());
    }
    for (const Node& child : node.children) WEIR_TRY(Count(child, depth + 1));
    return {};
  }

  [[nodiscard]] bool AtPlainScalar() const {
    if (!events_.At(FYET_SCALAR)) return false;
    fy_token* value = events_.event().scalar.value;
    return value == nullptr || fy_token_scalar_style(value) == FYSS_PLAIN;
  }

  [[nodiscard]] std::unexpected<Error> Refuse(std::string code, std::string message,
                                              std::string hint = {}) const {
    return Fail(ErrorKind::kInvalid, std::move(code), std::move(message), std::move(hint),
                events_.location());
  }

  EventStream& events_;
  std::map<std::string, Node> anchors_;
  std::int64_t values_ = 0;
  std::int64_t bytes_ = 0;
};

}  // namespace

std::string WithLineFeeds(std::string_view text) {
  std::string lines;
  lines.reserve(text.size());
  for (const char c : text) {
    if (c == '\n' && lines.ends_with('\r')) lines.pop_back();
    lines += c;
  }
  if (!text.contains('\n')) std::ranges::replace(lines, '\r', '\n');
  return lines;
}

Result<Node> ParseDocument(std::string_view text, Syntax syntax, const std::string& file) {
  // libfyaml holds every token of a bracketed value before it gives the first event.
  const auto starts_value = [](char c) { return c == '[' || c == '{' || c == ','; };
  if (std::ranges::count_if(text, starts_value) > kMaxDocumentValues) return TooMuch({file});
  // In JSON, libfyaml counts CRLF as two lines.
  const std::string lines = WithLineFeeds(text);
  EventStream events(lines, syntax, file);
  Result<Node> root = TreeBuilder(events).ReadDocument();
  if (!root) NameFalseSpace(lines, syntax, root.error());
  return root;
}

}  // namespace weir
