#include "checked_decoder.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>

#include <array>

#include "support.h"
#include "weir/plan/check.h"

namespace weir::fuzz {

Result<CheckedDecoder> CheckedDecoder::Make(const SourceSpec& source) {
  Diagnostics diagnostics;
  std::optional<Plan> checked = CheckPipeline(
      {.source = source,
       .sink = {.connector = ConsoleSinkSpec(), .format = JsonFormat(), .inferred = true}},
      diagnostics);
  if (!checked) return std::unexpected(Error{diagnostics.all().at(0)});
  auto plan = std::make_unique<Plan>(*std::move(checked));
  WEIR_ASSIGN(RecordDecoder decoder, RecordDecoder::Make(*plan, nullptr));
  return CheckedDecoder(std::move(plan), std::move(decoder));
}

Batch CheckedDecoder::Decode(const Record& record) {
  Batch batch = Checked(decoder_.Decode(std::array{record, record}));
  // A record that halts the run is the last that is looked at.
  Require(batch.rejects.size() != 1 || batch.rejects[0].fault.halt,
          "a message is either good or bad");
  for (const auto& column : batch.columns) {
    Require(column->length == std::ssize(batch.record_of_row), "the columns are aligned");
    RequireValid(column);
  }
  return batch;
}

void RequireValid(const std::shared_ptr<arrow::ArrayData>& column) {
  const arrow::Status valid = arrow::MakeArray(column)->ValidateFull();
  Require(valid.ok(), "the column is valid", valid.message());
}

void RequireNoReject(const Batch& batch) {
  for (const Reject& reject : batch.rejects) {
    Require(false, "the message is read", reject.fault.field + ": " + reject.fault.reason);
  }
}

}  // namespace weir::fuzz
