// A libFuzzer target for a build's SQL. An input's first byte picks the YAML quote before it, and
// the rest is the statement. None may crash the parser, fail without a place, or give a query whose
// text reads otherwise than the statement did.

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include "weir/dialect/sql/translate.h"

namespace weir {
namespace {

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
  if (translation.has_value() == diagnostics.has_errors()) std::abort();
  for (const Diagnostic& finding : diagnostics.all()) {
    if (finding.location.line == 0) std::abort();
  }
  return translation;
}

void Parse(std::string_view input) {
  if (input.empty()) return;
  const std::string_view opening = std::string_view(" '\"|").substr(input[0] & 3, 1);
  const auto translation = Translate(input.substr(1), opening);
  if (!translation) return;
  if (!translation->query) {
    if (translation->mapping.columns.size() != 2) std::abort();
    return;
  }
  const SqlQuery& query = *translation->query;
  const auto again = Translate("INSERT INTO out " + query.text, opening);
  if (again && again->query &&
      (again->query->text != query.text || again->query->stream_names != query.stream_names)) {
    std::abort();
  }
}

}  // namespace
}  // namespace weir

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  weir::Parse({reinterpret_cast<const char*>(data), size});
  return 0;
}
