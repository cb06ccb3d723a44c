#include "weir/cli/presentation/rows.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weir/base/inert.h"
#include "weir/base/text.h"
#include "weir/cli/presentation/table.h"
#include "weir/format/json/encoder.h"

namespace weir::cli {
namespace {

using Cells = std::vector<std::optional<std::string>>;

Cells ReadCells(const arrow::RecordBatch& batch, const Schema& schema, std::int64_t row) {
  Cells cells(schema.size());
  for (std::size_t i = 0; i < schema.size(); ++i) {
    const arrow::Array& column = *batch.columns()[i];
    if (column.IsValid(row)) cells[i] = CellText(column, schema[i].type, row);
  }
  return cells;
}

class TablePrinter : public RowPrinter {
 public:
  TablePrinter(Schema schema, StandardOutput& output)
      : schema_(std::move(schema)), output_(output), table_(Columns(schema_)) {}

  void Print(const arrow::RecordBatch& batch, std::int64_t row) override {
    constexpr std::size_t kWidestCell = 80;
    std::vector<std::string> texts;
    for (const auto& cell : ReadCells(batch, schema_, row)) {
      texts.push_back(cell ? Printable(*cell, kWidestCell) : "NULL");
    }
    table_.AddRow(std::move(texts));
  }

  Json::Members Finish() override {
    output_.Write(table_.Render());
    return {};
  }

 private:
  static std::vector<Table::Column> Columns(const Schema& schema) {
    std::vector<Table::Column> columns;
    for (const Field& field : schema) {
      columns.push_back({.heading = field.name, .align_right = field.type.is_numeric()});
    }
    return columns;
  }

  Schema schema_;
  StandardOutput& output_;
  Table table_;
};

class JsonLinesPrinter : public RowPrinter {
 public:
  JsonLinesPrinter(Schema schema, StandardOutput& output)
      : schema_(std::move(schema)), output_(output) {}

  void Print(const arrow::RecordBatch& batch, std::int64_t row) override {
    line_.clear();
    AppendJsonRow(batch, schema_, row, line_);
    line_ += '\n';
    output_.WriteDocument(line_);
  }

 private:
  Schema schema_;
  StandardOutput& output_;
  std::string line_;
};

/// RFC 4180. A null is an empty field, and the empty string is `""`.
class CsvPrinter : public RowPrinter {
 public:
  /// Only with `disarms` is a value changed: one that would be a formula gets a `'` before it.
  CsvPrinter(Schema schema, bool disarms, Report& report)
      : schema_(std::move(schema)), disarms_(disarms), report_(report) {
    Cells names;
    for (const Field& field : schema_) NoteFormula(*names.emplace_back(field.name));
    WriteLine(names);
  }

  void Print(const arrow::RecordBatch& batch, std::int64_t row) override {
    Cells cells = ReadCells(batch, schema_, row);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (cells[i] && !schema_[i].type.is_numeric()) NoteFormula(*cells[i]);
    }
    WriteLine(cells);
  }

  Json::Members Finish() override {
    if (formulas_ == 0) return {};
    const std::string cells = Counted(formulas_, "cell");
    if (disarms_) {
      report_.Note(fmt::format("put ' before {} that a spreadsheet could run as a formula", cells));
    } else {
      report_.Warn({.code = "csv-formula",
                    .message = fmt::format("a spreadsheet could run {} as a formula", cells),
                    .hint = "the values are exact; --format spreadsheet puts ' before text that "
                            "begins with =, +, - or @"});
    }
    return {};
  }

 private:
  static std::string Escaped(const std::string& text) {
    if (!text.empty() && text.find_first_of(",\"\r\n") == std::string::npos) return text;
    std::string quoted = "\"";
    for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
    return quoted + '"';
  }

  void NoteFormula(std::string& text) {
    // A spreadsheet may trim a cell before it looks.
    if (Trim(text).substr(0, 1).find_first_of("=+-@") != 0) return;
    ++formulas_;
    if (disarms_) text.insert(0, "'");
  }

  void WriteLine(const Cells& cells) {
    StandardOutput& output = report_.output();
    std::string line;
    std::string_view separator;
    for (const auto& cell : cells) {
      line += std::exchange(separator, ",");
      if (cell) line += Escaped(*cell);
    }
    if (output.is_terminal()) line = InertLine(line);
    output.Write(line + "\r\n");
  }

  Schema schema_;
  bool disarms_;
  Report& report_;
  std::int64_t formulas_ = 0;
};

class EnvelopePrinter : public RowPrinter {
 public:
  explicit EnvelopePrinter(Schema schema) : schema_(std::move(schema)) {}

  void Print(const arrow::RecordBatch& batch, std::int64_t row) override {
    if (!rows_.empty()) rows_ += ',';
    AppendJsonRow(batch, schema_, row, rows_);
  }

  Json::Members Finish() override {
    std::vector<Json> columns;
    for (const Field& field : schema_) {
      columns.push_back(Json::Object(
          {{"name", field.name}, {"type", ToString(field.type)}, {"required", field.required}}));
    }
    return {{"columns", Json::Array(columns)}, {"rows", Json::Raw("[" + rows_ + "]")}};
  }

 private:
  Schema schema_;
  std::string rows_;
};

}  // namespace

std::unique_ptr<RowPrinter> RowPrinter::Make(RowFormat format, const Schema& schema,
                                             Report& report) {
  if (report.wants_json()) return std::make_unique<EnvelopePrinter>(schema);
  switch (format) {
    case RowFormat::kTable: return std::make_unique<TablePrinter>(schema, report.output());
    case RowFormat::kJsonLines: return std::make_unique<JsonLinesPrinter>(schema, report.output());
    case RowFormat::kCsv:
    case RowFormat::kSpreadsheet:
      return std::make_unique<CsvPrinter>(schema, format == RowFormat::kSpreadsheet, report);
  }
  std::unreachable();
}

}  // namespace weir::cli
