#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/columnar/verdict.h"
#include "weir/model/change.h"

namespace weir {

/// Why a record is bad. Its parts are as the record has them, and not yet safe to print.
struct Fault {
  std::string field;
  std::string value;
  std::string reason;
  /// The bytes are not a whole message, so more of them might mend it.
  bool incomplete = false;
  /// Set if the record is not to blame, and so must not be dropped. With kUnavailable its chunk is
  /// tried again; with any other kind the run stops before it.
  std::optional<Error> halt;
};

/// `record` is an index into the chunk that was decoded.
struct Reject {
  std::int32_t record = 0;
  Fault fault;
};

/// A value that was rounded or cut. It counts only if its record lands.
struct Adjustment {
  std::int32_t record = 0;
  Verdict verdict = Verdict::kRounded;
};

/// A chunk's records as the columns of Plan::source. Each row knows its record, so that a cast
/// that fails later can still reject the record whole.
struct Batch {
  std::vector<std::shared_ptr<arrow::ArrayData>> columns;
  /// Never descends. Skipped tombstones and the records that could not be decoded have no row; a
  /// container or an update has several.
  std::vector<std::int32_t> record_of_row;
  /// One for each row of a changelog, and otherwise empty.
  std::vector<ChangeKind> changes;
  /// The tombstones that delete nothing, ascending.
  std::vector<std::int32_t> tombstones;
  /// In no order, and a record may have several.
  std::vector<Reject> rejects;
  std::vector<Adjustment> adjustments;
  std::int64_t largest_record_bytes = 0;
};

}  // namespace weir
