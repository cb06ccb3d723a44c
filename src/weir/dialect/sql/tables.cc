#include "weir/dialect/sql/tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "weir/dialect/sql/statement.h"
#include "weir/document/node.h"

namespace weir::sql {
namespace {

using TableName = std::vector<Written>;

/// Finds the tables by the keywords around them, so that it needs no grammar of expressions.
class TableFinder {
 public:
  explicit TableFinder(Tokens query) : cursor_(query) {}

  Result<std::vector<TableName>> Run() && {
    while (!cursor_.at_end()) WEIR_TRY(Step());
    if (levels_.back().wants_table) {
      return BadSql(cursor_.Peek().location, "the SQL ends where a table must be named",
                    "name the stream, as in FROM source_events");
    }
    return std::move(tables_);
  }

 private:
  /// What is known within one pair of brackets.
  struct Level {
    bool is_at_start = true;
    /// Between SELECT and its FROM. Any other FROM is a function's, as in EXTRACT(DAY FROM x).
    bool in_select_list = false;
    bool in_tables = false;
    bool wants_table = false;
    /// The query that WITH is defining. Within it, its name still means what it did before.
    std::optional<std::string> defining;
    std::set<std::string> defined;
  };

  [[nodiscard]] bool IsDefined(const TableName& name) const {
    return name.size() == 1 && std::ranges::any_of(levels_, [&](const Level& level) {
             return level.defined.contains(name[0].text);
           });
  }

  Status Step() {
    Level& level = levels_.back();
    const bool is_first = std::exchange(level.is_at_start, false);
    const bool wants_table = std::exchange(level.wants_table, false);
    const Token& token = cursor_.Peek();
    if (wants_table && token.is_name() &&
        !token.IsAny({"select", "with", "values", "table", "lateral", "unnest"})) {
      WEIR_ASSIGN(TableName name, ParseNames(cursor_, "."));
      // A table function, such as TUMBLE, names its table with TABLE.
      const bool is_function = name.size() == 1 && cursor_.Peek().Is("(");
      if (!is_function && !IsDefined(name)) tables_.push_back(std::move(name));
    } else if (token.opens()) {
      cursor_.Next();
      levels_.push_back({.in_tables = wants_table, .wants_table = wants_table});
    } else if (token.closes()) {
      cursor_.Next();
      levels_.pop_back();
      EndDefinition(levels_.back());
    } else if (!cursor_.Take({"distinct", "from"})) {
      Follow(cursor_.Next(), is_first, level);
    }
    return {};
  }

  /// After a closing bracket, which AS follows if it was that of the definition's column names.
  void EndDefinition(Level& level) {
    if (!level.defining || cursor_.Peek().Is("as")) return;
    level.defined.insert(*std::exchange(level.defining, std::nullopt));
    if (cursor_.Take({","})) level.defining = cursor_.Peek().text;
  }

  void Follow(const Token& token, bool is_first, Level& level) {
    if (token.Is("with") && is_first) {
      level.in_tables = false;
      level.defining = cursor_.Peek().text;
    } else if (token.IsAny({"select", "values"}) || EndsTables(token)) {
      // A select list may hold such a word too, as in WITHIN GROUP.
      level.in_select_list = level.in_select_list || token.Is("select");
      level.in_tables = false;
    } else if (token.Is("from") && level.in_select_list) {
      level.in_select_list = false;
      level.in_tables = level.wants_table = true;
    } else if (token.Is("table")) {
      level.wants_table = !cursor_.Peek().Is("(");
    } else if (token.IsAny({",", "join", "apply"})) {
      level.wants_table = level.in_tables;
    }
  }

  Cursor cursor_;
  std::vector<Level> levels_ = {Level()};
  std::vector<TableName> tables_;
};

}  // namespace

Result<std::vector<std::string>> FindStreamNames(Tokens query, const std::string& topic) {
  WEIR_ASSIGN(const std::vector<TableName> tables, TableFinder(query).Run());
  if (tables.empty()) {
    return BadSql(query.front().location, "the SQL does not read the stream",
                  "select FROM source_events, or from any other one name");
  }
  const auto is_own = [&](const TableName& name) {
    return name.size() == 1 && (name[0].text == topic || name[0].text == "source_events");
  };
  const bool has_own = std::ranges::any_of(tables, is_own);
  std::vector<std::string> names;
  for (const TableName& table : tables) {
    const auto& [name, location] = table.front();
    if (table.size() > 1) {
      return Unsupported(location, "reading the catalog's table " + QuotedPath(table),
                         fmt::format("a build reads only its stream, by a name of one part: "
                                     "source_events, or `{}` in backticks",
                                     topic));
    }
    if (has_own ? !is_own(table) : name != tables[0][0].text) {
      return Unsupported(location, fmt::format("reading a second table, {},", Quoted(name)),
                         "a build reads only its stream; give that the same name everywhere");
    }
    if (!std::ranges::contains(names, name)) names.push_back(name);
  }
  return names;
}

bool EndsTables(const Token& token) {
  return token.IsAny({"where", "group", "having", "window", "qualify", "order", "limit", "offset",
                      "fetch", "union", "intersect", "except", "minus"});
}

}  // namespace weir::sql
