#pragma once

#include <arrow/type_fwd.h>

#include <cstddef>
#include <memory>
#include <string_view>

#include "weir/base/short_bytes.h"

namespace weir {

/// While one lives, it hears of each GrowingBuffer of its thread that is about to take more memory.
class GrowthWatch {
 public:
  GrowthWatch();
  GrowthWatch(const GrowthWatch&) = delete;
  GrowthWatch& operator=(const GrowthWatch&) = delete;
  virtual ~GrowthWatch();

  /// If it throws, the buffer stays as it was.
  virtual void BeforeGrowth(std::size_t bytes) = 0;

 private:
  GrowthWatch* outer_;
};

/// An Arrow buffer that is appended to. Like a std::vector, it throws if memory runs out.
class GrowingBuffer {
 public:
  GrowingBuffer();
  GrowingBuffer(GrowingBuffer&&) noexcept;
  GrowingBuffer& operator=(GrowingBuffer&&) noexcept;
  ~GrowingBuffer();

  /// Adds `count` bytes, which the caller fills.
  char* Extend(std::size_t count) {
    if (size_ + count >= capacity_) [[unlikely]] {
      Grow(count);
    }
    char* const added = data_ + size_;
    size_ += count;
    return added;
  }

  template <typename T>
  void Append(T value) {
    StoreAt(Extend(sizeof(T)), value);
  }

  template <typename T>
  [[nodiscard]] T At(std::size_t index) const {
    return LoadAt<T>(data_ + (index * sizeof(T)));
  }

  [[nodiscard]] const char* data() const { return data_; }
  [[nodiscard]] char* data() { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] std::string_view view() const { return {data_, size_}; }
  void Truncate(std::size_t size) { size_ = size; }

  /// Hands the bytes over and starts again, expecting about as many.
  std::shared_ptr<arrow::Buffer> Finish();

 private:
  void Grow(std::size_t count);

  std::unique_ptr<arrow::ResizableBuffer> buffer_;
  char* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
  std::size_t expected_size_ = 0;
};

}  // namespace weir
