#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "weir/format/avro/binary.h"

namespace weir::iceberg {

/// One statistic of a file's columns, packed as a manifest holds it. A commit may have thousands of
/// files, and a std::map would take ten times the memory.
class ByFieldId {
 public:
  void Add(int id, std::int64_t number) {
    Begin(id);
    avro::AppendLong(number, encoded_);
  }

  void Add(int id, std::string_view bytes) {
    Begin(id);
    avro::AppendBytes(bytes, encoded_);
  }

  [[nodiscard]] std::int64_t count() const { return count_; }
  /// Each id and its value, in Avro's binary encoding.
  [[nodiscard]] const std::string& encoded() const { return encoded_; }

 private:
  void Begin(int id) {
    ++count_;
    avro::AppendLong(id, encoded_);
  }

  std::int64_t count_ = 0;
  std::string encoded_;
};

}  // namespace weir::iceberg
