#include "weir/export/flink/rows.h"

#include <fmt/format.h>

#include <chrono>
#include <optional>

#include "weir/export/flink/quote.h"
#include "weir/export/flink/records.h"
#include "weir/export/flink/select.h"
#include "weir/model/flink.h"

namespace weir::flink {
namespace {

/// An interval's leading field has two digits, unless it says more. Flink takes three.
std::string Interval(std::chrono::seconds length) {
  const auto days = std::chrono::floor<std::chrono::days>(length);
  if (length < std::chrono::seconds(100)) {
    return fmt::format("INTERVAL '{}' SECOND", length.count());
  }
  const std::chrono::hh_mm_ss rest(length - days);
  return fmt::format("INTERVAL '{} {:02}:{:02}:{:02}' DAY(3) TO SECOND", days.count(),
                     rest.hours().count(), rest.minutes().count(), rest.seconds().count());
}

/// Returns the source column that is the event time, or -1.
int AddWatermark(const Plan& plan, const Records& records, std::vector<std::string>& lines) {
  if (!plan.pipeline.flink) return -1;
  const std::optional<FlinkEventTime>& event_time = plan.pipeline.flink->event_time;
  if (!event_time) return -1;
  const std::optional<int> column = FindField(plan.source, event_time->column);
  if (!column) return -1;
  const std::string name = QuoteName(records.event_time_name);
  lines.push_back(fmt::format("{} AS {}", name, ComputeColumn(plan, records, *column)));
  lines.push_back(fmt::format("WATERMARK FOR {0} AS {0} - {1}", name, Interval(event_time->delay)));
  return *column;
}

}  // namespace

RowsSql WriteRows(const Plan& plan, const std::string& source_table) {
  const Pipeline& pipeline = plan.pipeline;
  const Records records = PlanRecords(plan);
  RowsSql rows{.settings = {{"table.local-time-zone", "UTC"},
                            {"table.exec.legacy-cast-behaviour", "DISABLED"},
                            {"table.exec.sink.not-null-enforcer", "ERROR"}},
               .source_columns = DeclareColumns(plan, records),
               .format_options = FormatOptions(plan, records)};
  const int event_time = AddWatermark(plan, records, rows.source_columns);
  if (!pipeline.query) {
    rows.columns = FieldNames(pipeline.sink.fields);
    rows.select = SelectOutputs(plan, records, source_table);
    return rows;
  }
  for (const std::string& name : pipeline.query->stream_names) {
    rows.definitions.push_back(fmt::format("CREATE TEMPORARY VIEW {} AS\n{}", QuoteName(name),
                                           SelectSource(plan, records, source_table, event_time)));
  }
  rows.columns = pipeline.query->columns;
  if (rows.columns.empty()) rows.columns = FieldNames(pipeline.sink.fields);
  rows.select = fmt::format("(\n{}\n)", pipeline.query->text);
  return rows;
}

}  // namespace weir::flink
