#include "weir/dialect/fluid/schema_errors.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "weir/dialect/fluid/embedded_schemas.h"
#include "weir/dialect/fluid/types.h"
#include "weir/document/placeholders.h"
#include "weir/document/pointer.h"
#include "weir/document/regex.h"

namespace weir::fluid {
namespace {

/// Compiling takes longer than validating, and one command may check many files.
Result<const JsonSchema*> Compiled(const EmbeddedSchema& embedded) {
  thread_local std::map<std::string_view, JsonSchema> compiled;
  if (!compiled.contains(embedded.version)) {
    WEIR_ASSIGN(JsonSchema schema, JsonSchema::Compile(embedded.json));
    compiled.emplace(embedded.version, std::move(schema));
  }
  return &compiled.at(embedded.version);
}

/// The schema of `version` and all later ones. Empty if there is no such version.
std::span<const EmbeddedSchema> SchemasFrom(const Node& version) {
  const std::span<const EmbeddedSchema> all = EmbeddedSchemas();
  return {std::ranges::find(all, version.text, &EmbeddedSchema::version), all.end()};
}

/// Says more than the schema can, for the mistakes that are made most.
void Reword(SchemaError& error) {
  const Node& node = *error.node;
  Diagnostic& diagnostic = error.diagnostic;
  const std::string& keyword = error.keyword->key;
  if (keyword == "additionalProperties" && node.key.ends_with(')')) {
    diagnostic.hint = "this is the rest of a type that needs quotes";
  }
  if (!node.is_string() || keyword == "additionalProperties") return;
  if (HasPlaceholder(node.text)) {
    diagnostic.hint = "FLUID allows no placeholder here; give the value with --set";
  } else if (keyword == "anyOf" && (node.key == "type" || node.key == "cast")) {
    diagnostic.message = Quoted(node.text) + " is not a type";
    diagnostic.hint = SuggestType(node.text);
  }
}

void NameMissingPattern(const Node& contract, Diagnostic& diagnostic) {
  static const Regex of_build(R"(\A(/build|/builds/\d+)/properties\z)");
  if (!diagnostic.violation) return;
  for (const Regex::Match& match : of_build.FindAll(diagnostic.violation->pointer)) {
    if (FollowPointer(contract, match[1])["pattern"].exists()) continue;
    diagnostic.hint = "give the build a 'pattern': without one, the rules of every pattern apply";
  }
}

/// Names, in each error that a later version does not find, the first such version.
Status NameLaterVersions(const Node& contract, std::span<const EmbeddedSchema> later,
                         std::vector<SchemaError>& errors) {
  const auto identity = [](const SchemaError& error) {
    const bool is_absence = error.keyword->key == "required" && error.diagnostic.violation;
    return std::tuple(error.node, error.keyword->key,
                      is_absence ? error.diagnostic.violation->detail : "");
  };
  std::map<SchemaError*, std::string_view> allowed_from;
  // Newest first: most errors are errors there too, and then no other schema is compiled.
  std::vector<SchemaError*> suspects;
  for (SchemaError& error : errors) suspects.push_back(&error);
  for (const EmbeddedSchema& embedded : std::views::reverse(later)) {
    if (suspects.empty()) break;
    WEIR_ASSIGN(const JsonSchema* schema, Compiled(embedded));
    const std::vector<SchemaError> found = schema->Validate(contract, Mistyped::kEveryKeyword);
    if (found.size() >= kMostSchemaErrors) break;
    std::erase_if(suspects, [&](const SchemaError* error) {
      return std::ranges::contains(found, identity(*error), identity);
    });
    for (SchemaError* error : suspects) allowed_from[error] = embedded.version;
  }
  const std::string& declared = contract["fluidVersion"].text;
  for (const auto& [error, version] : allowed_from) {
    std::string& message = error->diagnostic.message;
    message = error->keyword->key == "additionalProperties"
                  ? fmt::format("{} needs FLUID {}, but the contract declares {}",
                                Quoted(error->node->key), version, declared)
                  : fmt::format("in FLUID {}, {}; as written, it needs FLUID {}", declared, message,
                                version);
    error->diagnostic.hint = fmt::format(R"(set fluidVersion: "{}")", version);
  }
  return {};
}

}  // namespace

bool IsUnknownVersion(const Node& version) {
  return version.is_string() && SchemasFrom(version).empty();
}

std::string KnownVersions() {
  const std::span<const EmbeddedSchema> all = EmbeddedSchemas();
  return fmt::format("weir reads {} to {}", all.front().version, all.back().version);
}

Result<std::vector<SchemaError>> FindSchemaErrors(const Node& contract, Mistyped mistyped) {
  std::span<const EmbeddedSchema> schemas = SchemasFrom(contract["fluidVersion"]);
  if (schemas.empty()) schemas = EmbeddedSchemas().last(1);
  WEIR_ASSIGN(const JsonSchema* schema, Compiled(schemas.front()));
  std::vector<SchemaError> errors = schema->Validate(contract, mistyped);
  for (SchemaError& error : errors) {
    Reword(error);
    NameMissingPattern(contract, error.diagnostic);
  }
  WEIR_TRY(NameLaterVersions(contract, schemas.subspan(1), errors));
  return errors;
}

Result<std::vector<SchemaError>> FindSchemaErrors(std::span<const Node* const> way,
                                                  std::span<const std::string_view> definition) {
  WEIR_ASSIGN(const JsonSchema* schema, Compiled(EmbeddedSchemas().back()));
  std::vector<SchemaError> errors = schema->ValidatePart(way, definition);
  std::ranges::for_each(errors, Reword);
  return errors;
}

}  // namespace weir::fluid
