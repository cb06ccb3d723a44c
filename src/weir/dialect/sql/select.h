#pragma once

#include <expected>
#include <optional>
#include <string>
#include <vector>

#include "weir/dialect/sql/tokens.h"
#include "weir/model/pipeline.h"

namespace weir::sql {

/// The error is the first thing that no mapping can say, for people: "a WHERE clause".
template <typename T>
using Mappable = std::expected<T, std::string>;

/// `.name`, or `['name']`.
struct Step {
  std::string name;
  bool is_key = false;
};

struct Item {
  /// Its first name may be a table's. Empty for a bare `*`.
  std::vector<Step> path;
  bool is_star = false;
  std::optional<Type> cast;
  Location cast_location;
  std::string alias;
  Location location;
};

struct Unnest {
  Item array;
  std::string alias;
  std::vector<Written> columns;
};

/// `SELECT items FROM table [CROSS JOIN UNNEST (array)]`.
struct Select {
  std::vector<Item> items;
  /// Its alias, or else its name.
  std::string table;
  std::optional<Unnest> unnest;
  /// The clause that follows, such as a WHERE; empty if none does.
  std::string further_clause;
};

Mappable<Select> ParseSelect(Tokens query);

/// Whether `token` is a word that begins a value, or is one, and so names no column.
bool IsValueKeyword(const Token& token);

/// The words that may follow an item or a table, and so are no alias.
bool IsReserved(const Token& token);

}  // namespace weir::sql
