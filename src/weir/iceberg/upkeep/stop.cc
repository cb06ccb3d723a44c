#include "weir/iceberg/upkeep/stop.h"

#include <utility>

namespace weir::iceberg {
namespace {

class StoppableStore final : public FileStore {
 public:
  StoppableStore(std::shared_ptr<FileStore> store, std::stop_token stop)
      : store_(std::move(store)), stop_(std::move(stop)) {}

  Result<std::string> Read(const std::string& uri) override {
    WEIR_TRY(CheckNotStopped(stop_));
    return store_->Read(uri);
  }

  Result<std::shared_ptr<arrow::io::RandomAccessFile>> Open(const std::string& uri) override {
    WEIR_TRY(CheckNotStopped(stop_));
    return store_->Open(uri);
  }

  Result<std::vector<ListedFile>> List(const std::string& folder, ListDepth depth) override {
    WEIR_TRY(CheckNotStopped(stop_));
    return store_->List(folder, depth);
  }

  Status Upload(const std::string& local_path, const std::string& uri) override {
    WEIR_TRY(CheckNotStopped(stop_));
    return store_->Upload(local_path, uri);
  }

  Status Write(const std::string& uri, std::string_view bytes) override {
    return store_->Write(uri, bytes);
  }

  Result<bool> CreateIfAbsent(const std::string& uri, std::string_view bytes) override {
    return store_->CreateIfAbsent(uri, bytes);
  }

  Status Move(const std::string& from, const std::string& to) override {
    return store_->Move(from, to);
  }

  Status Remove(const std::string& uri) override { return store_->Remove(uri); }

 private:
  std::shared_ptr<FileStore> store_;
  std::stop_token stop_;
};

}  // namespace

Status CheckNotStopped(const std::stop_token& stop) {
  if (!stop.stop_requested()) return {};
  return Fail(ErrorKind::kExternal, "upkeep-stopped", "upkeep was stopped before its end",
              "run it again; what it had committed stays");
}

Table Stoppable(Table table, std::stop_token stop) {
  table.store = std::make_shared<StoppableStore>(std::move(table.store), std::move(stop));
  return table;
}

}  // namespace weir::iceberg
