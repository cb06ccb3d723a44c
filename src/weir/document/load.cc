#include "weir/document/load.h"

#include <vector>

#include "weir/base/text.h"
#include "weir/document/assignment.h"
#include "weir/document/find_secrets.h"
#include "weir/document/parse.h"
#include "weir/document/text_file.h"

namespace weir {
namespace {

Result<Node> ParseEither(std::string_view text, const std::string& path) {
  // YAML reads nearly all of JSON, but not a character escaped as a surrogate pair.
  if (Trim(text).starts_with('{')) {
    Result<Node> json = ParseDocument(text, Syntax::kJson, path);
    if (json || Lowercase(path).ends_with(".json")) return json;
  }
  return ParseDocument(text, Syntax::kYaml, path);
}

}  // namespace

Result<Node> LoadDocument(const std::string& path) {
  WEIR_ASSIGN(const std::string text, ReadTextFile(path));
  return ReadDocument(text, path, {});
}

Result<Node> ReadDocument(std::string_view text, const std::string& path,
                          std::span<const Assignment> assignments) {
  Result<Node> root = ParseEither(text, path);
  if (!root) {
    RegisterSecretsInText(text);
    return root;
  }
  RegisterSecretsIn(*root);
  for (const Assignment& assignment : assignments) WEIR_TRY(assignment.ApplyTo(*root));
  return root;
}

}  // namespace weir
