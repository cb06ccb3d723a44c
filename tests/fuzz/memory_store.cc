#include "memory_store.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/result.h>

#include <algorithm>
#include <string>

namespace weir::fuzz {
namespace {

class TricklingFile final : public arrow::io::RandomAccessFile {
 public:
  TricklingFile(std::string_view bytes, std::int64_t step) : bytes_(bytes), step_(step) {}

  arrow::Status Close() override { return arrow::Status::OK(); }
  [[nodiscard]] bool closed() const override { return false; }
  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Result<std::int64_t> GetSize() override { return std::ssize(bytes_); }
  arrow::Status Seek(std::int64_t position) override {
    position_ = position;
    return arrow::Status::OK();
  }
  arrow::Result<std::int64_t> Read(std::int64_t size, void* out) override {
    return static_cast<std::int64_t>(Take(size).copy(static_cast<char*>(out), size));
  }
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t size) override {
    return std::make_shared<arrow::Buffer>(Take(size));
  }

 private:
  std::string_view Take(std::int64_t size) {
    const std::string_view taken = bytes_.substr(position_, std::min(size, step_));
    position_ += std::ssize(taken);
    return taken;
  }

  std::string_view bytes_;
  std::int64_t step_;
  std::int64_t position_ = 0;
};

class MemoryStore final : public FileStore {
 public:
  MemoryStore(std::string_view bytes, std::int64_t step) : bytes_(bytes), step_(step) {}

  Result<std::string> Read(const std::string& /*uri*/) override { return std::string(bytes_); }
  Result<std::shared_ptr<arrow::io::RandomAccessFile>> Open(const std::string& /*uri*/) override {
    return std::make_shared<TricklingFile>(bytes_, step_);
  }
  Result<std::vector<ListedFile>> List(const std::string& /*folder*/,
                                       ListDepth /*depth*/) override {
    return Refuse();
  }
  Status Write(const std::string& /*uri*/, std::string_view /*bytes*/) override { return Refuse(); }
  Status Upload(const std::string& /*path*/, const std::string& /*uri*/) override {
    return Refuse();
  }
  Result<bool> CreateIfAbsent(const std::string& /*uri*/, std::string_view /*bytes*/) override {
    return Refuse();
  }
  Status Move(const std::string& /*from*/, const std::string& /*to*/) override { return Refuse(); }
  Status Remove(const std::string& /*uri*/) override { return Refuse(); }

 private:
  static std::unexpected<Error> Refuse() {
    return Fail(ErrorKind::kExternal, "io-failed", "this store only reads");
  }

  std::string_view bytes_;
  std::int64_t step_;
};

}  // namespace

std::shared_ptr<FileStore> StoreOf(std::string_view bytes, std::int64_t step) {
  return std::make_shared<MemoryStore>(bytes, step);
}

}  // namespace weir::fuzz
