#pragma once

#include "weir/model/pipeline.h"

namespace weir {

/// Whether a build's `sql` gave the line. SQL fills a column by position, so its name has no place.
inline bool IsFromSql(const ColumnMapping& line) {
  return line.name.location.file.empty() && !line.from.location.file.empty();
}

inline bool HasSql(const Pipeline& pipeline) {
  const auto& lines = pipeline.mapping.columns;
  return pipeline.query || (!lines.empty() && IsFromSql(lines.front()));
}

}  // namespace weir
