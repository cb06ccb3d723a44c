#include <arrow/record_batch.h>
#include <fmt/format.h>

#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "weir/base/text.h"
#include "weir/cli/commands.h"
#include "weir/cli/job.h"
#include "weir/cli/presentation/rows.h"
#include "weir/connector/open.h"

namespace weir::cli {
namespace {

constexpr std::int64_t kDefaultTableRows = 20;

struct Shown {
  std::int64_t rows = 0;
  bool has_more = false;
};

Result<Shown> PrintRows(Scan& scan, std::int64_t limit, RowPrinter& printer,
                        const StandardOutput& output) {
  Shown shown;
  while (output.is_open()) {
    WEIR_ASSIGN(const std::shared_ptr<arrow::RecordBatch> batch, scan.Next());
    if (batch == nullptr) break;
    for (std::int64_t row = 0; row < batch->num_rows(); ++row, ++shown.rows) {
      if (shown.rows == limit) return Shown{.rows = limit, .has_more = true};
      printer.Print(*batch, row);
    }
  }
  return shown;
}

}  // namespace

Status Show(const Invocation& invocation, Report& report) {
  WEIR_ASSIGN(const std::vector<Plan> plans, LoadBuild(invocation, {.target = true}, report));
  if (plans.empty()) return {};
  if (plans.size() > 1) {
    return Fail(ErrorKind::kUsage, "usage",
                fmt::format("the build has {} outputs, and `weir show` reads one", plans.size()),
                ListOutputs(plans));
  }
  WEIR_ASSIGN(const std::unique_ptr<Sink> sink, MakeSink(plans.front().pipeline));
  WEIR_ASSIGN(const std::unique_ptr<Scan> scan, sink->OpenScan());

  const bool is_table = invocation.format == RowFormat::kTable;
  const std::int64_t limit = invocation.limit.value_or(
      is_table ? kDefaultTableRows : std::numeric_limits<std::int64_t>::max());
  const auto printer = RowPrinter::Make(invocation.format, scan->schema(), report);
  WEIR_ASSIGN(const Shown shown, PrintRows(*scan, limit, *printer, report.output()));

  Json::Members data = printer->Finish();
  data.emplace(data.begin(), "target", sink->Describe());
  data.emplace_back("has_more", shown.has_more);
  report.SetData(Json::Object(data));
  if (is_table) {
    const std::string count = Counted(shown.rows, "row");
    report.Note(shown.has_more
                    ? fmt::format("the first {}; use --limit N, or --format jsonl for all", count)
                    : count);
  }
  return {};
}

}  // namespace weir::cli
