#include "weir/connector/console/row_log.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <unistd.h>

#include <iterator>
#include <string>
#include <string_view>
#include <utility>

#include "weir/base/inert.h"
#include "weir/base/text.h"
#include "weir/connector/console/java_text.h"
#include "weir/connector/console/print.h"

namespace weir::console {
namespace {

std::string_view KindName(ChangeKind kind) {
  switch (kind) {
    case ChangeKind::kInsert: return "INSERT";
    case ChangeKind::kUpdateBefore: return "UPDATE_BEFORE";
    case ChangeKind::kUpdateAfter: return "UPDATE_AFTER";
    case ChangeKind::kDelete: return "DELETE";
  }
  std::unreachable();
}

class RowLogWriter final : public Writer {
 public:
  RowLogWriter(ConsoleSinkSpec::RowLog log, Schema fields, int subtask, int descriptor)
      : log_(std::move(log)),
        fields_(std::move(fields)),
        subtask_(subtask),
        descriptor_(descriptor),
        terminal_(isatty(descriptor) == 1) {}

  Status Write(const arrow::RecordBatch& batch, std::span<const ChangeKind> changes) override {
    has_rows_ = true;
    if (!log_.prints) return {};
    for (std::int64_t row = 0; row < batch.num_rows(); ++row) {
      AddLine(batch, row, changes.empty() ? ChangeKind::kInsert : changes[row]);
      if (std::ssize(lines_) >= kPrintedAtOnce || row + 1 == batch.num_rows()) {
        WEIR_TRY(PrintLines(descriptor_, lines_));
        lines_.clear();
      }
    }
    return {};
  }

  Result<std::unique_ptr<Staged>> Seal() override {
    return std::exchange(has_rows_, false) ? std::make_unique<Staged>() : nullptr;
  }

 private:
  void AddLine(const arrow::RecordBatch& batch, std::int64_t row, ChangeKind kind) {
    const std::size_t start = lines_.size();
    fmt::format_to(std::back_inserter(lines_),
                   "subtaskIndex={}  rowIndex={}:  SeaTunnelRow#tableId={} SeaTunnelRow#kind={} : ",
                   subtask_, ++printed_, log_.table_id, KindName(kind));
    const arrow::ArrayDataVector& columns = batch.column_data();
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      if (i > 0) lines_ += ", ";
      if (!columns[i]->IsNull(row)) AppendJavaText(columns[i], fields_[i].type, row, lines_);
    }
    if (terminal_) {
      lines_.replace(start, std::string::npos, InertLine(std::string_view(lines_).substr(start)));
    }
    lines_ += '\n';
  }

  ConsoleSinkSpec::RowLog log_;
  Schema fields_;
  int subtask_;
  int descriptor_;
  bool terminal_;
  std::int64_t printed_ = 0;
  bool has_rows_ = false;
  std::string lines_;
};

}  // namespace

std::unique_ptr<Writer> MakeRowLogWriter(ConsoleSinkSpec::RowLog log, Schema fields, int subtask,
                                         int descriptor) {
  return std::make_unique<RowLogWriter>(std::move(log), std::move(fields), subtask, descriptor);
}

}  // namespace weir::console
