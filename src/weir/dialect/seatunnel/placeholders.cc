#include "weir/dialect/seatunnel/placeholders.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "weir/base/text.h"
#include "weir/base/uri.h"
#include "weir/document/variables.h"

namespace weir::seatunnel {
namespace {

class Placeholders {
 public:
  Placeholders(const SourceTable& table, std::span<const std::string> columns)
      : names_{{"database_name", table.id.database},
               {"schema_name", table.id.schema},
               {"table_name", table.id.table},
               {"schema_full_name", ToString(TableId{table.id.database, table.id.schema})},
               {"table_full_name", ToString(table.id)}},
        lists_{{"primary_key",
                table.primary_key.empty() ? table.source.primary_key : table.primary_key},
               {"unique_key", table.unique_key},
               {"field_names", columns}} {}

  void Resolve(Node& option) const {
    if (option.is_list()) return ResolveItems(option);
    option.text =
        ReplaceMentions(option.text, [this](const Mention& mention) { return ValueOf(mention); });
  }

  [[nodiscard]] std::optional<std::string> ValueOf(const Mention& mention) const {
    if (const auto name = names_.find(mention.name); name != names_.end()) {
      return name->second.empty() ? std::string(mention.fallback.value_or("")) : name->second;
    }
    const auto list = lists_.find(mention.name);
    if (list == lists_.end()) return std::nullopt;
    if (list->second.empty()) return std::optional<std::string>(mention.fallback);
    return fmt::to_string(fmt::join(list->second, ","));
  }

 private:
  /// `["${primary_key}"]` becomes an item for each column.
  void ResolveItems(Node& list) const {
    if (list.children.size() != 1) return;
    Node item = list.children.front();
    for (const auto& [name, columns] : lists_) {
      if (columns.empty() || item.text != fmt::format("${{{}}}", name)) continue;
      list.children.clear();
      for (const std::string& column : columns) {
        item.text = column;
        list.children.push_back(item);
      }
      return;
    }
  }

  std::map<std::string_view, std::string> names_;
  std::map<std::string_view, std::span<const std::string>> lists_;
};

}  // namespace

Node ResolvePlaceholders(Node block, const SourceTable& table,
                         std::span<const std::string> columns) {
  const Placeholders placeholders(table, columns);
  for (Node& option : block.children) placeholders.Resolve(option);
  return block;
}

bool LeavesFolder(const std::string& path, const SourceTable& table,
                  std::span<const std::string> columns) {
  const Placeholders placeholders(table, columns);
  const auto real = [&](const Mention& mention) { return placeholders.ValueOf(mention); };
  // A default is the job's own text, and may lead anywhere.
  const auto harmless = [&](const Mention& mention) -> std::optional<std::string> {
    const std::optional<std::string> value = real(mention);
    return !value || value == mention.fallback ? value : "name";
  };
  const auto reach = [](std::string_view text) {
    const bool is_absolute = text.starts_with('/') || !SchemeOf(text).empty();
    return std::pair(is_absolute, std::ranges::count(Split(text, '/'), std::string_view("..")));
  };
  return reach(ReplaceMentions(path, real)) != reach(ReplaceMentions(path, harmless));
}

}  // namespace weir::seatunnel
