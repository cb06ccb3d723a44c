#include "weir/format/parquet/allowance.h"

#include <arrow/memory_pool.h>
#include <arrow/status.h>

#include <utility>

namespace weir::pq {
namespace {

thread_local Allowance* current = nullptr;

}  // namespace

class Allowance::Pool final : public arrow::ProxyMemoryPool {
 public:
  Pool() : ProxyMemoryPool(arrow::default_memory_pool()) {}

  arrow::Status Allocate(std::int64_t size, std::int64_t alignment, std::uint8_t** out) override {
    ARROW_RETURN_NOT_OK(Charge(size));
    return ProxyMemoryPool::Allocate(size, alignment, out);
  }

  arrow::Status Reallocate(std::int64_t old_size, std::int64_t new_size, std::int64_t alignment,
                           std::uint8_t** buffer) override {
    ARROW_RETURN_NOT_OK(Charge(new_size - old_size));
    return ProxyMemoryPool::Reallocate(old_size, new_size, alignment, buffer);
  }

  void Free(std::uint8_t* buffer, std::int64_t size, std::int64_t alignment) override {
    if (current != nullptr) current->left_ += size;
    ProxyMemoryPool::Free(buffer, size, alignment);
  }

 private:
  static arrow::Status Charge(std::int64_t bytes) {
    if (current == nullptr) return arrow::Status::OK();
    if (bytes > current->left_) {
      current->exceeded_ = true;
      return arrow::Status::CapacityError("it needs too much memory");
    }
    current->left_ -= bytes;
    return arrow::Status::OK();
  }
};

Allowance::Allowance(std::int64_t bytes) : outer_(std::exchange(current, this)), left_(bytes) {}
Allowance::~Allowance() { current = outer_; }

arrow::MemoryPool* Allowance::pool() {
  static auto* const pool = new Pool();
  return pool;
}

}  // namespace weir::pq
