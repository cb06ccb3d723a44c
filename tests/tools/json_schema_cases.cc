// Takes files that each hold a `schema` and `instances`, both as JSON text. Prints a line for each
// file: `refused: ` and the reason, or for each instance `+` if it is valid and `-` if not.

#include <fmt/format.h>

#include <span>
#include <string>

#include "weir/document/json_schema.h"
#include "weir/document/load.h"
#include "weir/document/parse.h"

namespace weir {
namespace {

Result<std::string> Judge(const std::string& path) {
  WEIR_ASSIGN(const Node group, LoadDocument(path));
  const Result<JsonSchema> schema = JsonSchema::Compile(group["schema"].text);
  if (!schema) return "refused: " + schema.error().message;
  std::string verdicts;
  for (const Node& text : group["instances"].items()) {
    WEIR_ASSIGN(const Node instance, ParseDocument(text.text, Syntax::kJson, path));
    const bool is_valid = schema->Validate(instance).empty();
    const bool agrees = is_valid == schema->Validate(instance, Mistyped::kEveryKeyword).empty();
    verdicts += agrees ? (is_valid ? '+' : '-') : '?';
  }
  return verdicts;
}

}  // namespace
}  // namespace weir

// NOLINTNEXTLINE(bugprone-exception-escape): a test fails either way.
int main(int count, char** arguments) {
  for (const char* path : std::span(arguments, count).subspan(1)) {
    const weir::Result<std::string> line = weir::Judge(path);
    fmt::println("{}", line ? *line : "error: " + line.error().message);
  }
  return 0;
}
