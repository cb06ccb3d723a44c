#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "weir/base/result.h"
#include "weir/base/short_bytes.h"

// What the readers and writers of a batch's parts share.

namespace weir::fluss {

/// The message is a bare reason, to which the caller adds the place.
inline std::unexpected<Error> Unreadable(std::string reason) {
  return Fail(ErrorKind::kExternal, "fluss-corrupt", std::move(reason));
}

/// A little-endian number that lies within `bytes`, aligned or not.
template <typename T>
T LoadAt(std::string_view bytes, std::size_t position) {
  return weir::LoadAt<T>(bytes.data() + position);
}

/// Over bytes that are there.
template <typename T>
void StoreAt(std::string& bytes, std::size_t position, T value) {
  weir::StoreAt(&bytes[position], value);
}

}  // namespace weir::fluss
