#pragma once

#include <memory>
#include <vector>

#include "weir/connector/sink.h"
#include "weir/iceberg/data_writer.h"

namespace weir {

class KeyLog;

/// What an Iceberg writer seals. Publishing takes the files out of it.
struct IcebergStaged final : Staged {
  std::vector<iceberg::NewFile> files;
  /// In a keyed table: what became of each key.
  std::shared_ptr<KeyLog> keys;
};

}  // namespace weir
