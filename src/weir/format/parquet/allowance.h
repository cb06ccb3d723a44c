#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>

namespace weir::pq {

/// While one lives, its thread may take only so much more from pool(). A Parquet file does not say
/// what its pages, dictionaries and runs come to, so the library is stopped as it asks for that.
class Allowance {
 public:
  explicit Allowance(std::int64_t bytes);
  Allowance(const Allowance&) = delete;
  Allowance& operator=(const Allowance&) = delete;
  ~Allowance();

  /// It lives for ever, since buffers outlive their reader.
  static arrow::MemoryPool* pool();

  /// Whether the pool has refused a request.
  [[nodiscard]] bool exceeded() const { return exceeded_; }

 private:
  class Pool;

  Allowance* outer_;
  std::int64_t left_;
  bool exceeded_ = false;
};

}  // namespace weir::pq
