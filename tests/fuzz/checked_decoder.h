#pragma once

#include <memory>
#include <string_view>

#include "weir/format/record_decoder.h"
#include "weir/plan/plan.h"

namespace weir::fuzz {

/// A decoder that must leave only columns which Arrow finds valid.
class CheckedDecoder {
 public:
  /// Fails if the checker or the format refuses the source.
  static Result<CheckedDecoder> Make(const SourceSpec& source);

  /// Decodes the record twice over, which shows whether undoing a bad one left the decoder sound.
  Batch Decode(const Record& record);
  Batch Decode(std::string_view value) { return Decode(Record{.value = value}); }

 private:
  CheckedDecoder(std::unique_ptr<Plan> plan, RecordDecoder decoder)
      : plan_(std::move(plan)), decoder_(std::move(decoder)) {}

  std::unique_ptr<Plan> plan_;
  RecordDecoder decoder_;
};

void RequireValid(const std::shared_ptr<arrow::ArrayData>& column);

/// For a message that weir has written, or has said that it takes.
void RequireNoReject(const Batch& batch);

}  // namespace weir::fuzz
