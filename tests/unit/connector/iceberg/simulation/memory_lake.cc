#include "connector/iceberg/simulation/memory_lake.h"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>

#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "weir/iceberg/hadoop_metadata.h"
#include "weir/iceberg/rest_requests.h"
#include "weir/storage/local.h"

namespace weir::simulation {
namespace {

using iceberg::Table;
using iceberg::TableName;
using Json = nlohmann::json;

class MemoryStore final : public FileStore {
 public:
  Result<std::string> Read(const std::string& uri) override {
    if (files_.contains(uri)) return files_.at(uri);
    return Fail(ErrorKind::kExternal, std::string(kFileMissing), "there is no " + uri);
  }

  Result<std::shared_ptr<arrow::io::RandomAccessFile>> Open(const std::string& uri) override {
    WEIR_ASSIGN(std::string bytes, Read(uri));
    return std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(std::move(bytes)));
  }

  Result<std::vector<ListedFile>> List(const std::string& folder, ListDepth depth) override {
    std::vector<ListedFile> listed;
    for (const auto& [uri, bytes] : files_) {
      if (!uri.starts_with(folder + "/")) continue;
      std::string name = uri.substr(folder.size() + 1);
      if (depth == ListDepth::kOneLevel && name.contains('/')) continue;
      listed.push_back({.name = std::move(name), .size = std::ssize(bytes)});
    }
    return listed;
  }

  Status Write(const std::string& uri, std::string_view bytes) override {
    files_[uri] = bytes;
    return {};
  }

  Status Upload(const std::string& local_path, const std::string& uri) override {
    WEIR_ASSIGN(const std::string bytes, ReadFile(local_path));
    return Write(uri, bytes);
  }

  Result<bool> CreateIfAbsent(const std::string& uri, std::string_view bytes) override {
    return files_.emplace(uri, bytes).second;
  }

  Status Move(const std::string& from, const std::string& to) override {
    WEIR_ASSIGN(const std::string bytes, Read(from));
    files_.erase(from);
    return Write(to, bytes);
  }

  Status Remove(const std::string& uri) override {
    files_.erase(uri);
    return {};
  }

 private:
  std::map<std::string, std::string> files_;
};

bool Holds(const Json& requirement, const iceberg::TableMetadata& table) {
  const std::string what = requirement.at("type").get<std::string>().substr(sizeof "assert");
  if (what == "table-uuid") return requirement.at("uuid") == table.uuid;
  if (what == "ref-snapshot-id") {
    const auto ref = table.refs.find(requirement.at("ref").get<std::string>());
    const Json& id = requirement.at("snapshot-id");
    return ref == table.refs.end() ? id.is_null() : id == ref->second.snapshot_id;
  }
  const std::map<std::string, int> ids = {{"current-schema-id", table.schema_id},
                                          {"default-spec-id", table.spec_id},
                                          {"last-assigned-field-id", table.last_column_id},
                                          {"last-assigned-partition-id", table.last_partition_id}};
  return requirement.at(what) == ids.at(what);
}

class MemoryCatalog final : public iceberg::Catalog {
 public:
  Result<std::optional<Table>> Load(const TableName& /*name*/) override { return table_; }

  Result<Table> LoadOrCreate(const TableName& /*name*/, const iceberg::NewTable& wanted) override {
    if (!table_) {
      table_.emplace().store = std::make_shared<MemoryStore>();
      WEIR_TRY(Become(iceberg::FirstMetadata(wanted, "s3://memory/table")));
    }
    return *table_;
  }

  Result<bool> Commit(const TableName& /*name*/, const Table& base,
                      const iceberg::TableUpdate& update) override {
    const Json request = iceberg::CommitRequest(base.metadata, update);
    for (const Json& requirement : request.at("requirements")) {
      if (!Holds(requirement, table_->metadata)) return false;
    }
    Json next = iceberg::NextMetadata(*table_, update);
    iceberg::TrimMetadataLog(next, 0);
    WEIR_TRY(Become(std::move(next)));
    return true;
  }

 private:
  Status Become(Json document) {
    WEIR_ASSIGN(table_->metadata, iceberg::ReadTableMetadata(std::move(document), "the table"));
    return {};
  }

  std::optional<Table> table_;
};

}  // namespace

std::unique_ptr<iceberg::Catalog> MakeMemoryCatalog() { return std::make_unique<MemoryCatalog>(); }

}  // namespace weir::simulation
