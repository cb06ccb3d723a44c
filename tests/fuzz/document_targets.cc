// The languages of a user's files: YAML, JSON, HOCON and SQL.

#include <optional>
#include <string>
#include <tuple>

#include "sandbox.h"
#include "support.h"
#include "targets.h"
#include "weir/base/text.h"
#include "weir/cli/presentation/excerpt.h"
#include "weir/dialect/sql/translate.h"
#include "weir/document/emit.h"
#include "weir/document/hocon/parse.h"
#include "weir/document/load.h"
#include "weir/document/parse.h"
#include "weir/document/pointer.h"
#include "weir/document/text_file.h"

namespace weir::fuzz {
namespace {

void RequireSameTree(const Node& root, const std::string& text, Syntax syntax) {
  const Result<Node> again = ParseDocument(text, syntax, "again");
  if (!again && again.error().code == "document-too-large") return;
  Require(ToJsonText(Checked(again)) == ToJsonText(root), "a tree is read as it was written", text);
}

SourceSpec Stream() {
  const Field text{.name = "s"};
  const Field number{.name = "id", .type = Type::Of(TypeKind::kInt64)};
  const Field pair{.name = "r", .type = Type::Struct({text, number})};
  return {.topic = "t",
          .fields = {number,
                     pair,
                     {.name = "m", .type = Type::Map(text, text)},
                     {.name = "items", .type = Type::List(pair)}},
          .metadata = {{.name = "at"}}};
}

std::optional<sql::Translation> Translate(std::string_view text, std::string_view opening) {
  static const SourceSpec source = Stream();
  static const sql::Target target{.names = {"out"}, .database = "db", .columns = {"a", "b"}};
  const sql::Places places(text, {"c.yaml", 1, 1}, std::string(opening) + std::string(text));
  Diagnostics diagnostics;
  auto translation = sql::Translate(text, places, source, target, diagnostics);
  Require(translation.has_value() != diagnostics.has_errors(), "it has a result or an error");
  for (const Diagnostic& finding : diagnostics.all()) {
    Require(finding.location.line > 0, "an error has a place", finding.message);
  }
  return translation;
}

}  // namespace

/// A file in any encoding. Its tree must come back from the YAML and the JSON that weir writes.
void FuzzDocument(Input input) {
  const std::string path = PutFile(input.choice % 2 == 0 ? "a.yaml" : "a.json", input.bytes);
  const Result<std::string> text = ReadTextFile(path);
  if (!text) return;
  Require(IsUtf8(*text), "a text file is read as UTF-8");
  const Result<Node> root = ReadDocument(*text, path, {});
  const Location& place = root ? root->location : root.error().location;
  std::ignore = cli::CutExcerpt(*text, place.line, place.column);
  if (!root) return;
  std::ignore = FollowPointer(*root, (*root)["pointer"].text);
  RequireSameTree(*root, EmitJson(*root), Syntax::kJson);
  RequireSameTree(*root, EmitYaml(*root), Syntax::kYaml);
}

/// The choice says whether variables are set. The JSON of the tree must be read again.
void FuzzHocon(Input input) {
  if (!IsUtf8(input.bytes)) return;
  hocon::Scope scope{.reserved = {"table_name"}};
  if (input.choice % 2 != 0) scope.variables = {{"v", "[1,\"a,b\"]"}, {"w", ""}, {"x", "${x}"}};
  const Result<hocon::Document> document = hocon::Parse(input.bytes, "job.conf", scope);
  if (!document) {
    Require(document.error().location.line > 0, "an error has a place", document.error().message);
    return;
  }
  const std::string json = ToJsonText(document->root);
  // Variables would be replaced again, and these blocks would turn into lists.
  for (const std::string_view text : {"${", "\"source\":{", "\"transform\":{", "\"sink\":{"}) {
    if (json.contains(text)) return;
  }
  Result<hocon::Document> again = hocon::Parse(json, "job.json", {});
  if (!again && again.error().code == "document-too-large") return;
  Require(Checked(std::move(again)).root.children.size() == document->root.children.size(),
          "its JSON has the same keys", json);
}

/// The choice picks the YAML quote before the statement. The text of a query must read as the
/// statement did.
void FuzzSql(Input input) {
  const std::string_view opening = std::string_view(" '\"|").substr(input.choice % 4, 1);
  const auto translation = Translate(input.bytes, opening);
  if (!translation) return;
  if (!translation->query) {
    Require(translation->mapping.columns.size() == 2, "a mapping fills every column");
    return;
  }
  const SqlQuery& query = *translation->query;
  const auto again = Translate("INSERT INTO out " + query.text, opening);
  if (!again || !again->query) return;
  Require(again->query->text == query.text && again->query->stream_names == query.stream_names,
          "a query reads as its statement did", query.text);
}

}  // namespace weir::fuzz
