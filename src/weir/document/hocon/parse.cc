#include "weir/document/hocon/parse.h"

#include "weir/document/hocon/resolve.h"
#include "weir/document/hocon/syntax.h"
#include "weir/document/parse.h"

namespace weir::hocon {

Result<Document> Parse(std::string_view text, const std::string& file, const Scope& scope) {
  WEIR_ASSIGN(const Values values, ReadSyntax(WithLineFeeds(text), file, scope));
  return Resolve(values.front(), scope);
}

}  // namespace weir::hocon
