#include "weir/document/json_schema.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "weir/base/text.h"
#include "weir/document/parse.h"
#include "weir/document/pointer.h"

namespace weir {
namespace {

/// What the value of a keyword is.
enum class Holds : std::uint8_t { kData, kSchema, kSchemas, kItems, kPattern, kReference };

const std::map<std::string_view, Holds>& Keywords() {
  using enum Holds;
  static const std::map<std::string_view, Holds> keywords = {
      {"$comment", kData},
      {"$defs", kSchemas},
      {"$id", kData},
      {"$ref", kReference},
      {"$schema", kData},
      {"additionalProperties", kSchema},
      {"allOf", kSchemas},
      {"anyOf", kSchemas},
      {"const", kData},
      {"default", kData},
      {"dependentRequired", kData},
      {"deprecated", kData},
      {"description", kData},
      {"else", kSchema},
      {"enum", kData},
      {"errorMessage", kData},
      {"examples", kData},
      {"exclusiveMinimum", kData},
      {"format", kData},
      {"if", kSchema},
      {"items", kItems},
      {"maxItems", kData},
      {"maximum", kData},
      {"minItems", kData},
      {"minLength", kData},
      {"minProperties", kData},
      {"minimum", kData},
      {"not", kSchema},
      {"oneOf", kSchemas},
      {"pattern", kPattern},
      {"properties", kSchemas},
      {"propertyNames", kSchema},
      {"required", kData},
      {"then", kSchema},
      {"title", kData},
      {"type", kData},
      {"unevaluatedProperties", kSchema},
      {"uniqueItems", kData},
  };
  return keywords;
}

std::unexpected<Error> Unsupported(std::string_view what) {
  return Fail(ErrorKind::kInvalid, "not-supported",
              fmt::format("a JSON Schema with {} is not supported", what));
}

/// The URI that `reference` names as seen from `base`, by RFC 3986. Neither has a fragment.
std::string ResolveUri(const std::string& base, std::string_view reference) {
  static const Regex scheme(R"(\A[A-Za-z][A-Za-z0-9+.-]*:)");
  if (reference.empty()) return base;
  if (scheme.Matches(reference)) return std::string(reference);
  if (reference.starts_with("//")) return base.substr(0, base.find(':') + 1).append(reference);
  const std::size_t slashes = base.find("//");
  const std::size_t path_at =
      slashes == std::string::npos ? 0 : std::min(base.find('/', slashes + 2), base.size());
  const std::filesystem::path path = "/" + base.substr(std::min(path_at + 1, base.size()));
  return base.substr(0, path_at) + (path.parent_path() / reference).lexically_normal().string();
}

}  // namespace

/// Checks every keyword, compiles the patterns and resolves the references.
class JsonSchema::Compiler {
 public:
  explicit Compiler(JsonSchema& compiled) : compiled_(compiled) {}

  Status Run() && {
    resources_.emplace("", compiled_.root_.get());
    WEIR_TRY(Prepare(*compiled_.root_, Scope()));
    for (const auto& [keyword, base] : references_) WEIR_TRY(Resolve(*keyword, base));
    if (unreferenced_.empty()) return {};
    return Unsupported("the keyword " + Quoted((*unreferenced_.begin())->key));
  }

 private:
  struct Scope {
    std::string_view base;
    bool is_2019 = false;
  };

  Status Prepare(const Node& schema, Scope scope) {
    if (!schema.is_object() && schema.kind != NodeKind::kBoolean) {
      return Unsupported(Describe(schema) + " in the place of a schema");
    }
    schemas_.insert(&schema);
    if (const Node& draft = schema["$schema"]; draft.exists()) {
      scope.is_2019 = draft.text == "https://json-schema.org/draft/2019-09/schema";
      if (!scope.is_2019 && draft.text != "https://json-schema.org/draft/2020-12/schema") {
        return Unsupported("the draft " + Quoted(draft.text));
      }
    }
    if (const Node& id = schema["$id"]; id.exists()) {
      const std::string uri = ResolveUri(std::string(scope.base), Split(id.text, '#')[0]);
      scope.base = resources_.emplace(uri, &schema).first->first;
    }
    for (const Node& keyword : schema.members()) WEIR_TRY(PrepareKeyword(keyword, scope));
    return {};
  }

  Status PrepareKeyword(const Node& keyword, Scope scope) {
    const auto known = Keywords().find(keyword.key);
    if (known == Keywords().end()) return PrepareDefinition(keyword, scope);
    if (keyword.key == "unevaluatedProperties") compiled_.has_unevaluated_properties_ = true;
    switch (known->second) {
      case Holds::kData: break;
      case Holds::kSchema: return Prepare(keyword, scope);
      case Holds::kReference: references_.emplace_back(&keyword, scope.base); break;
      case Holds::kItems:
        if (!scope.is_2019 || !keyword.is_list()) return Prepare(keyword, scope);
        [[fallthrough]];
      case Holds::kSchemas:
        for (const Node& schema : keyword.children) WEIR_TRY(Prepare(schema, scope));
        break;
      case Holds::kPattern:
        if (!compiled_.patterns_.try_emplace(&keyword, keyword.text).first->second.is_valid()) {
          return Unsupported("the pattern " + Quoted(keyword.text));
        }
        break;
    }
    return {};
  }

  /// ODCS keeps definitions such as `KafkaServer` where keywords belong. No draft has a keyword
  /// in capitals, so such a member is a definition, provided that a reference leads to it.
  Status PrepareDefinition(const Node& member, Scope scope) {
    if (!member.is_object() || member.key[0] < 'A' || member.key[0] > 'Z') {
      return Unsupported("the keyword " + Quoted(member.key));
    }
    unreferenced_.insert(&member);
    return Prepare(member, scope);
  }

  Status Resolve(const Node& keyword, std::string_view base) {
    const std::string_view reference = keyword.text;
    const std::string_view uri = reference.substr(0, reference.find('#'));
    const auto resource = resources_.find(ResolveUri(std::string(base), uri));
    if (resource == resources_.end()) return Unsupported("the reference " + Quoted(reference));
    const std::string_view pointer = reference.substr(std::min(uri.size() + 1, reference.size()));
    const Node* target = &FollowPointer(*resource->second, pointer);
    if (!schemas_.contains(target)) {
      return Unsupported("the dangling reference " + Quoted(reference));
    }
    unreferenced_.erase(target);
    compiled_.references_.emplace(&keyword, target);
    return {};
  }

  JsonSchema& compiled_;
  std::set<const Node*> schemas_;
  /// The schemas that have a URI.
  std::map<std::string, const Node*> resources_;
  /// Each `$ref`, with its base URI.
  std::vector<std::pair<const Node*, std::string_view>> references_;
  std::set<const Node*> unreferenced_;
};

Result<JsonSchema> JsonSchema::Compile(std::string_view json) {
  WEIR_ASSIGN(Node root, ParseDocument(json, Syntax::kJson, {}));
  JsonSchema schema;
  schema.root_ = std::make_unique<const Node>(std::move(root));
  WEIR_TRY(Compiler(schema).Run());
  return schema;
}

}  // namespace weir
