#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "weir/storage/file_store.h"

namespace weir::fuzz {

/// A store in which every file holds `bytes`, and gives at most `step` of them to one read. It
/// takes no writes.
std::shared_ptr<FileStore> StoreOf(std::string_view bytes, std::int64_t step = INT64_MAX);

}  // namespace weir::fuzz
