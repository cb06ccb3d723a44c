#include "weir/cli/presentation/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "weir/base/inert.h"

namespace weir::cli {

std::size_t DisplayWidth(std::string_view text) {
  // fmt knows the wide characters, and tells of them only by how it pads. No text is wider than
  // its bytes are many.
  const std::size_t padding = fmt::formatted_size("{:{}}", text, text.size()) - text.size();
  return text.size() - padding;
}

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)) {
  for (Column& column : columns_) {
    column.heading = InertLine(column.heading);
    widths_.push_back(DisplayWidth(column.heading));
  }
}

void Table::AddRow(std::vector<std::string> cells) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cells[i] = InertLine(cells[i]);
    widths_[i] = std::max(widths_[i], DisplayWidth(cells[i]));
  }
  rows_.push_back(std::move(cells));
}

std::string Table::Render() const {
  std::vector<std::string> headings;
  std::vector<std::string> rules;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    headings.push_back(columns_[i].heading);
    rules.emplace_back(widths_[i], '-');
  }
  std::string text = RenderRow(headings) + RenderRow(rules);
  for (const std::vector<std::string>& row : rows_) text += RenderRow(row);
  return text;
}

std::string Table::RenderRow(const std::vector<std::string>& cells) const {
  std::string line;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::string padding(widths_[i] - DisplayWidth(cells[i]), ' ');
    line += (columns_[i].align_right ? padding + cells[i] : cells[i] + padding) + "  ";
  }
  line.erase(line.find_last_not_of(' ') + 1);
  return line + "\n";
}

}  // namespace weir::cli
