#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace weir::cli {

/// How many of a terminal's cells the text takes.
std::size_t DisplayWidth(std::string_view text);

/// Text in aligned columns, under a ruled heading. It escapes what a cell cannot show.
class Table {
 public:
  struct Column {
    std::string heading;
    bool align_right = false;
  };

  explicit Table(std::vector<Column> columns);

  void AddRow(std::vector<std::string> cells);
  [[nodiscard]] std::string Render() const;

 private:
  [[nodiscard]] std::string RenderRow(const std::vector<std::string>& cells) const;

  std::vector<Column> columns_;
  std::vector<std::size_t> widths_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace weir::cli
