#include "weir/format/avro/schema.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "weir/base/exact_json.h"
#include "weir/base/limits.h"
#include "weir/base/text.h"
#include "weir/format/connect_names.h"

namespace weir::avro {
namespace {

using Json = nlohmann::json;

constexpr int kMaxDepth = 256;
/// Of a decimal. Far more than a column holds, and few enough to print.
constexpr int kMaxDigits = 1000;

/// In the order of Kind.
constexpr std::array<std::string_view, 14> kKindNames = {
    "null",   "boolean", "int",  "long",   "float", "double", "bytes",
    "string", "fixed",   "enum", "record", "array", "map",    "union"};

struct Meaning {
  std::string_view name;
  Kind kind;
  Logical logical;
  int scale = 0;
};

/// The specification has a logical type on any other kind ignored.
constexpr auto kMeanings = std::to_array<Meaning>({
    {"decimal", Kind::kBytes, Logical::kDecimal},
    {"decimal", Kind::kFixed, Logical::kDecimal},
    {"uuid", Kind::kString, Logical::kUuid},
    {"uuid", Kind::kFixed, Logical::kUuid},
    {"date", Kind::kInt, Logical::kDate},
    {"time-millis", Kind::kInt, Logical::kTime, 3},
    {"time-micros", Kind::kLong, Logical::kTime, 6},
    {"time-nanos", Kind::kLong, Logical::kTime, 9},
    {"timestamp-millis", Kind::kLong, Logical::kTimestamp, 3},
    {"timestamp-micros", Kind::kLong, Logical::kTimestamp, 6},
    {"timestamp-nanos", Kind::kLong, Logical::kTimestamp, 9},
    {"local-timestamp-millis", Kind::kLong, Logical::kLocalTimestamp, 3},
    {"local-timestamp-micros", Kind::kLong, Logical::kLocalTimestamp, 6},
    {"local-timestamp-nanos", Kind::kLong, Logical::kLocalTimestamp, 9},
});

/// Nothing for a type that is read as the string that it is.
std::optional<Meaning> MeaningOf(const ConnectName& named) {
  using enum ConnectName::Meaning;
  const auto as = [&](Kind kind, Logical logical) {
    return Meaning{named.name, kind, logical, named.digits};
  };
  switch (named.meaning) {
    case kDecimal: return as(Kind::kBytes, Logical::kDecimal);
    case kVariableDecimal: return as(Kind::kRecord, Logical::kVariableDecimal);
    case kDays: return as(Kind::kInt, Logical::kDate);
    case kTime: return as(named.digits == 3 ? Kind::kInt : Kind::kLong, Logical::kTime);
    case kTimestamp: return as(Kind::kLong, Logical::kTimestamp);
    case kLocalTimestamp: return as(Kind::kLong, Logical::kLocalTimestamp);
    case kTimestampText: return as(Kind::kString, Logical::kTimestampText);
    case kJsonText: return as(Kind::kString, Logical::kJsonText);
    case kUuid: return as(Kind::kString, Logical::kUuid);
    default: return std::nullopt;
  }
}

std::optional<Meaning> FindMeaning(std::string_view name, Kind kind) {
  for (const Meaning& meaning : kMeanings) {
    if (meaning.name == name && meaning.kind == kind) return meaning;
  }
  const ConnectName* const named = FindConnectName(name);
  const std::optional<Meaning> meaning = named != nullptr ? MeaningOf(*named) : std::nullopt;
  return meaning && meaning->kind == kind ? meaning : std::nullopt;
}

std::string TextOf(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found != object.end() && found->is_string() ? found->get<std::string>() : "";
}

/// Kafka Connect quotes its numbers. Anything that is no number is -1.
std::int64_t DigitsOf(const Json& object, const char* key) {
  const auto found = object.find(key);
  if (found == object.end()) return 0;
  if (found->is_number_integer()) return found->get<std::int64_t>();
  return ParseInt64(TextOf(object, key)).value_or(-1);
}

bool ReadDigits(const Json& json, Node& node) {
  const bool standard = json.contains("logicalType") || !json.contains("connect.parameters");
  const Json& holder = standard ? json : json.at("connect.parameters");
  const std::int64_t precision =
      DigitsOf(holder, standard ? "precision" : "connect.decimal.precision");
  const std::int64_t scale = DigitsOf(holder, "scale");
  if (precision < 0 || scale < 0 || scale > (precision > 0 ? precision : kMaxDigits) ||
      precision > kMaxDigits) {
    return false;
  }
  node.precision = static_cast<int>(precision);
  node.scale = static_cast<int>(scale);
  return true;
}

bool CanMean(Logical logical, const Json& json, Node& node) {
  constexpr std::size_t kUuidBytes = 16;
  switch (logical) {
    case Logical::kDecimal: return ReadDigits(json, node);
    case Logical::kUuid: return node.kind == Kind::kString || node.size == kUuidBytes;
    case Logical::kVariableDecimal:
      return node.children.size() == 2 && node.children[0].type->kind == Kind::kInt &&
             node.children[1].type->kind == Kind::kBytes;
    default: return true;
  }
}

void Annotate(const Json& json, Node& node) {
  for (const std::string& name : {TextOf(json, "logicalType"), TextOf(json, "connect.name")}) {
    const std::optional<Meaning> meaning = FindMeaning(name, node.kind);
    if (!meaning) continue;
    node.scale = meaning->scale;
    if (CanMean(meaning->logical, json, node)) node.logical = meaning->logical;
    return;
  }
}

std::vector<std::string> AliasesOf(const Json& json) {
  const auto found = json.find("aliases");
  if (found == json.end() || found->is_null()) return {};
  return found->get<std::vector<std::string>>();
}

/// How deep the brackets of a JSON text go.
int DepthOf(std::string_view json) {
  int depth = 0;
  int deepest = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const char c = json[at];
    if (c == '\\') ++at;
    if (c == '"') quoted = !quoted;
    if (quoted) continue;
    if (c == '[' || c == '{') deepest = std::max(deepest, ++depth);
    if (c == ']' || c == '}') --depth;
  }
  return deepest;
}

/// Throws Json::exception where a member is missing or has the wrong type.
class Parser {
 public:
  explicit Parser(std::vector<std::unique_ptr<Node>>& nodes) : nodes_(nodes) {}

  Result<const Node*> ParseText(std::string_view text) {
    if (std::ssize(text) > kMaxSchemaBytes) {
      return Malformed(
          fmt::format("the schema is larger than the limit of {}", FormatSize(kMaxSchemaBytes)));
    }
    // Parsing the types recurses, and so does printing a default.
    if (DepthOf(text) > kMaxDepth) return Malformed("the schema is nested too deeply");
    return Parse(Json::parse(text), "");
  }

 private:
  Result<const Node*> Parse(const Json& json, const std::string& space) {
    if (json.is_array()) return ParseUnion(json, space);
    const Json& type = json.is_string() ? json : json.at("type");
    if (!type.is_string()) return Parse(type, space);
    const std::string name = type == "error" ? "record" : type.get<std::string>();
    const auto kind = static_cast<Kind>(std::ranges::find(kKindNames, name) - kKindNames.begin());
    if (kind > (json.is_string() ? Kind::kString : Kind::kMap)) {
      return Resolve(type.get<std::string>(), space);
    }
    Node& node = Add(kind);
    if (json.is_string()) return &node;
    WEIR_TRY(ParseDetails(json, space, node));
    Annotate(json, node);
    return &node;
  }

  Status ParseDetails(const Json& json, const std::string& space, Node& node) {
    switch (node.kind) {
      case Kind::kArray: return AddChild(node, json.at("items"), space);
      case Kind::kMap: return AddChild(node, json.at("values"), space);
      case Kind::kRecord: return ParseFields(json.at("fields"), Define(json, space, node), node);
      case Kind::kFixed:
        Define(json, space, node);
        if (!json.at("size").is_number_unsigned()) return Malformed("a fixed has no valid size");
        node.size = json.at("size").get<std::size_t>();
        return {};
      case Kind::kEnum:
        Define(json, space, node);
        node.symbols = json.at("symbols").get<std::vector<std::string>>();
        if (node.symbols.empty()) return Malformed("the schema has an enum with no symbols");
        if (const std::string symbol = TextOf(json, "default"); !symbol.empty()) {
          node.default_symbol = symbol;
        }
        return {};
      default: return {};
    }
  }

  Result<const Node*> ParseUnion(const Json& json, const std::string& space) {
    if (json.empty()) return Malformed("the schema has a union with no branches");
    Node& node = Add(Kind::kUnion);
    for (const Json& branch : json) {
      WEIR_TRY(AddChild(node, branch, space));
      if (node.children.back().type->kind == Kind::kUnion) {
        return Malformed("the schema has a union directly within a union");
      }
    }
    return &node;
  }

  Status ParseFields(const Json& fields, const std::string& space, Node& node) {
    for (const Json& json : fields) {
      WEIR_TRY(AddChild(node, json.at("type"), space));
      Node::Child& field = node.children.back();
      field.name = json.at("name").get<std::string>();
      field.aliases = AliasesOf(json);
      field.doc = TextOf(json, "doc");
      if (json.contains("default")) field.default_value = json.at("default").dump();
      if (json.contains("field-id")) field.field_id = json.at("field-id").get<Exact<int>>();
    }
    return {};
  }

  Node& Add(Kind kind) { return *nodes_.emplace_back(std::make_unique<Node>(kind)); }

  Status AddChild(Node& parent, const Json& json, const std::string& space) {
    WEIR_ASSIGN(const Node* type, Parse(json, space));
    parent.children.push_back({.type = type});
    return {};
  }

  static std::string FullName(const std::string& space, const std::string& name) {
    return name.contains('.') || space.empty() ? name : space + "." + name;
  }

  /// Returns the new type's namespace.
  std::string Define(const Json& json, const std::string& space, Node& node) {
    const bool own_space = json.contains("namespace") && !json.at("namespace").is_null();
    node.name = FullName(own_space ? json.at("namespace").get<std::string>() : space,
                         json.at("name").get<std::string>());
    node.aliases = AliasesOf(json);
    named_[node.name] = &node;
    return node.name.contains('.') ? node.name.substr(0, node.name.rfind('.')) : "";
  }

  Result<const Node*> Resolve(const std::string& name, const std::string& space) {
    for (const std::string& candidate : {FullName(space, name), name}) {
      if (named_.contains(candidate)) return named_.at(candidate);
    }
    return Malformed(fmt::format("the schema does not define the type '{}'", Printable(name, 80)));
  }

  std::vector<std::unique_ptr<Node>>& nodes_;
  std::map<std::string, const Node*> named_;
};

/// Sets each record's weight. One that contains itself with no way out goes too deep.
Status Weigh(const Node& type, std::map<const Node*, Node*>& unweighed, int depth) {
  const auto found = unweighed.find(&type);
  if (found == unweighed.end()) return {};
  if (depth > kMaxDepth) return Malformed("the schema is nested too deeply");
  std::int64_t weight = 1;
  for (const Node::Child& field : type.children) {
    WEIR_TRY(Weigh(*field.type, unweighed, depth + 1));
    weight += field.type->weight;
  }
  // Named types that each use the one before twice would otherwise double at every step. A change
  // event has its row twice.
  constexpr std::int64_t kMaxFields = 2 * kMaxColumns;
  if (weight - 1 > kMaxFields) {
    return Malformed(fmt::format("the schema's {} has too many fields: {}, and the limit is {}",
                                 ToString(type), WithCommas(weight - 1), WithCommas(kMaxFields)));
  }
  found->second->weight = weight;
  unweighed.erase(found);
  return {};
}

Status WeighRecords(const std::vector<std::unique_ptr<Node>>& nodes) {
  std::map<const Node*, Node*> unweighed;
  for (const std::unique_ptr<Node>& node : nodes) {
    if (node->kind == Kind::kRecord) unweighed[node.get()] = node.get();
  }
  for (const std::unique_ptr<Node>& node : nodes) WEIR_TRY(Weigh(*node, unweighed, 0));
  return {};
}

std::string_view NameOf(Logical logical) {
  switch (logical) {
    case Logical::kDecimal:
    case Logical::kVariableDecimal: return "decimal";
    case Logical::kUuid: return "uuid";
    case Logical::kDate: return "date";
    case Logical::kTime: return "time";
    case Logical::kJsonText: return "json";
    default: return "timestamp";
  }
}

}  // namespace

std::vector<const Node*> Node::Branches() const {
  if (kind != Kind::kUnion) return {this};
  std::vector<const Node*> branches;
  for (const Child& branch : children) branches.push_back(branch.type);
  return branches;
}

std::vector<const Node*> Node::ValueBranches() const {
  std::vector<const Node*> branches = Branches();
  std::erase_if(branches, [](const Node* branch) { return branch->kind == Kind::kNull; });
  return branches;
}

std::optional<std::int64_t> Node::NullBranch() const {
  for (std::int64_t index = 0; kind == Kind::kUnion && index < std::ssize(children); ++index) {
    if (children[index].type->kind == Kind::kNull) return index;
  }
  return std::nullopt;
}

std::string_view Node::ShortName() const {
  return name.empty() ? NameOf(kind) : std::string_view(name).substr(name.rfind('.') + 1);
}

Result<Schema> Schema::Parse(std::string_view json,
                             std::span<const registry::Reference> references) {
  try {
    Schema schema;
    Parser parser(schema.nodes_);
    for (const registry::Reference& reference : references) {
      WEIR_TRY(parser.ParseText(reference.text));
    }
    WEIR_ASSIGN(schema.root_, parser.ParseText(json));
    WEIR_TRY(WeighRecords(schema.nodes_));
    return schema;
  } catch (const Json::exception& error) {
    return Malformed("the schema is not valid: " + Printable(error.what(), 200));
  }
}

std::string_view NameOf(Kind kind) { return kKindNames[std::to_underlying(kind)]; }

std::string ToString(const Node& type) {
  std::string text(NameOf(type.kind));
  if (!type.name.empty()) text += " " + Printable(type.name, 80);
  if (type.logical != Logical::kNone) text += fmt::format(" ({})", NameOf(type.logical));
  if (type.kind < Kind::kArray) return text;
  std::vector<std::string> children;
  for (const Node::Child& child : type.children) children.push_back(ToString(*child.type));
  return fmt::format("{}<{}>", text, fmt::join(children, ", "));
}

std::unexpected<Error> Malformed(std::string message) {
  return Fail(ErrorKind::kInvalid, "avro-malformed", std::move(message));
}

}  // namespace weir::avro
