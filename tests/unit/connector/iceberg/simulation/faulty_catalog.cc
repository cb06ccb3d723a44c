#include "connector/iceberg/simulation/faulty_catalog.h"

#include <fmt/format.h>

#include <optional>
#include <string>
#include <utility>

#include "weir/storage/local.h"

namespace weir::simulation {
namespace {

using iceberg::Table;
using iceberg::TableName;

std::string NameOf(const std::string& uri) { return uri.substr(uri.rfind('/') + 1); }

struct Link {
  Network& network;
  Process& process;

  /// For a request that is never delayed, so `read` may refer to its caller's variables.
  template <typename Read>
  auto Ask(Step step, std::string what, Read read) const -> decltype(read()) {
    std::optional<decltype(read())> answer;
    const auto act = [&] { return answer.emplace(read()).transform([](auto&&) { return true; }); };
    WEIR_TRY(network.Send(process, {step, std::move(what), act}));
    return *std::move(answer);
  }

  Status Tell(Step step, std::string what, std::function<Status()> change,
              std::function<void()> in_part = {}) const {
    const auto act = [change = std::move(change)] {
      return change().transform([] { return true; });
    };
    WEIR_TRY(network.Send(process, {step, std::move(what), act, std::move(in_part)}));
    return {};
  }
};

class FaultyStore final : public FileStore {
 public:
  FaultyStore(std::shared_ptr<FileStore> real, Link link) : real_(std::move(real)), link_(link) {}

  Result<std::string> Read(const std::string& uri) override {
    return link_.Ask(uri.contains("/snap-") ? Step::kReadList : Step::kReadManifest, NameOf(uri),
                     [&] { return real_->Read(uri); });
  }

  Result<std::shared_ptr<arrow::io::RandomAccessFile>> Open(const std::string& uri) override {
    return link_.Ask(Step::kReadRows, NameOf(uri), [&] { return real_->Open(uri); });
  }

  Result<std::vector<ListedFile>> List(const std::string& folder, ListDepth depth) override {
    return link_.Ask(Step::kReadList, NameOf(folder), [&] { return real_->List(folder, depth); });
  }

  Status Write(const std::string& uri, std::string_view bytes) override {
    return Put(uri.contains("/snap-") ? Step::kWriteList : Step::kWriteManifest, uri,
               std::string(bytes));
  }

  Status Upload(const std::string& local_path, const std::string& uri) override {
    WEIR_ASSIGN(const std::string bytes, ReadFile(local_path));
    return Put(Step::kUpload, uri, bytes);
  }

  Result<bool> CreateIfAbsent(const std::string& uri, std::string_view /*bytes*/) override {
    return Unforeseen(uri);
  }

  Status Move(const std::string& from, const std::string& /*to*/) override {
    return Unforeseen(from);
  }

  Status Remove(const std::string& uri) override {
    return link_.Tell(Step::kRemove, NameOf(uri),
                      [real = real_, uri] { return real->Remove(uri); });
  }

 private:
  static std::unexpected<Error> Unforeseen(const std::string& uri) {
    return Fail(ErrorKind::kInvalid, "unforeseen", "no step stands for this request on " + uri);
  }

  Status Put(Step step, const std::string& uri, const std::string& bytes) {
    return link_.Tell(
        step, NameOf(uri), [real = real_, uri, bytes] { return real->Write(uri, bytes); },
        [real = real_, uri, bytes] {
          std::ignore = real->Write(uri, bytes.substr(0, bytes.size() / 2));
        });
  }

  std::shared_ptr<FileStore> real_;
  Link link_;
};

class FaultyCatalog final : public iceberg::Catalog {
 public:
  FaultyCatalog(iceberg::Catalog& real, Link link, OnLanding on_landing)
      : real_(real), link_(link), on_landing_(std::move(on_landing)) {}

  Result<std::optional<Table>> Load(const TableName& name) override {
    WEIR_ASSIGN(auto table, link_.Ask(Step::kLoad, "", [&] { return real_.Load(name); }));
    if (table) table->store = std::make_shared<FaultyStore>(table->store, link_);
    return table;
  }

  Result<Table> LoadOrCreate(const TableName& name, const iceberg::NewTable& wanted) override {
    WEIR_ASSIGN(std::optional<Table> table, Load(name));
    if (table) return *std::move(table);
    WEIR_TRY(link_.Tell(Step::kCreate, "", [&real = real_, name, wanted] {
      return real.LoadOrCreate(name, wanted).transform([](auto&&) {});
    }));
    WEIR_ASSIGN(table, Load(name));
    return *std::move(table);
  }

  Result<bool> Commit(const TableName& name, const Table& base,
                      const iceberg::TableUpdate& update) override {
    Request request{update.expired_snapshots.empty() ? Step::kCommitLayout : Step::kCommitExpiry,
                    fmt::format("on sequence {}", base.metadata.last_sequence)};
    if (update.snapshot) request.step = Step::kCommitSnapshot;
    request.act = [&real = real_, on_landing = on_landing_, name, base, update] {
      Result<bool> landed = real.Commit(name, base, update);
      if (landed == true) on_landing(update);
      return landed;
    };
    return link_.network.Send(link_.process, request);
  }

 private:
  iceberg::Catalog& real_;
  Link link_;
  OnLanding on_landing_;
};

}  // namespace

std::unique_ptr<iceberg::Catalog> MakeFaultyCatalog(iceberg::Catalog& real, Network& network,
                                                    Process& process, OnLanding on_landing) {
  return std::make_unique<FaultyCatalog>(real, Link{network, process}, std::move(on_landing));
}

}  // namespace weir::simulation
