#include "weir/columnar/growing_buffer.h"

#include <arrow/buffer.h>

#include <algorithm>
#include <new>
#include <utility>

#include "weir/base/units.h"

namespace weir {
namespace {

thread_local GrowthWatch* watch = nullptr;

}  // namespace

GrowthWatch::GrowthWatch() : outer_(std::exchange(watch, this)) {}
GrowthWatch::~GrowthWatch() { watch = outer_; }

GrowingBuffer::GrowingBuffer() = default;
GrowingBuffer::GrowingBuffer(GrowingBuffer&&) noexcept = default;
GrowingBuffer& GrowingBuffer::operator=(GrowingBuffer&&) noexcept = default;
GrowingBuffer::~GrowingBuffer() = default;

void GrowingBuffer::Grow(std::size_t count) {
  constexpr std::size_t kSpare = 64;
  // So that a watch hears of a huge buffer long before it has doubled.
  constexpr std::size_t kLargestStep = 128 * kMiB;
  const std::size_t capacity =
      kSpare + std::max({size_ + count, capacity_ + std::min(capacity_, kLargestStep),
                         expected_size_ + (expected_size_ / 8)});
  if (watch != nullptr) watch->BeforeGrowth(capacity - capacity_);
  capacity_ = capacity;
  if (!buffer_) buffer_ = arrow::AllocateResizableBuffer(0).ValueOr(nullptr);
  if (!buffer_ || !buffer_->Resize(static_cast<std::int64_t>(capacity_)).ok()) {
    throw std::bad_alloc();
  }
  data_ = buffer_->mutable_data_as<char>();
}

std::shared_ptr<arrow::Buffer> GrowingBuffer::Finish() {
  Extend(0);
  expected_size_ = std::exchange(size_, 0);
  capacity_ = 0;
  data_ = nullptr;
  return arrow::SliceBuffer(std::move(buffer_), 0, static_cast<std::int64_t>(expected_size_));
}

}  // namespace weir
