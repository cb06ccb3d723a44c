#include "weir/connector/state_file.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "weir/base/text.h"
#include "weir/storage/local.h"

namespace weir {

StateFile::StateFile(const std::string& state_folder, std::string_view name, std::string pipeline)
    : path_(state_folder.empty() ? "" : fmt::format("{}/{}", state_folder, name)),
      pipeline_(std::move(pipeline)) {}

std::string StateFile::Hash(std::string_view key) {
  return fmt::format("{:016x}", XXH3_64bits(key.data(), key.size()));
}

Status StateFile::Prepare() const {
  return path_.empty() ? Status() : CreateFolders(FolderOf(path_));
}

Result<std::optional<PositionRecord>> StateFile::Read() const {
  const Result<std::string> text = ReadFile(path_);
  if (!text && text.error().code == kFileMissing) return std::nullopt;
  if (!text) return std::unexpected(text.error());
  const auto json = nlohmann::json::parse(*text, nullptr, /*allow_exceptions=*/false);
  if (json.is_discarded()) {
    return Fail(ErrorKind::kInvalid, "positions-damaged",
                fmt::format("the position record in {} is not JSON", Printable(path_)),
                "restore it from a backup, or remove it to deliver everything again");
  }
  return ReadPositionRecord(json, Printable(path_));
}

Result<StoredProgress> StateFile::Recover() {
  if (path_.empty()) return StoredProgress();
  WEIR_ASSIGN(known_, Read());
  if (!known_) return StoredProgress();
  WEIR_TRY(CheckOwner(*known_, Printable(path_)));
  return StoredProgress{.own = known_->positions};
}

TargetSurvey StateFile::Survey() const {
  struct stat file{};
  if (stat(path_.c_str(), &file) != 0) return {};
  return {.committed_millis = (file.st_mtim.tv_sec * 1000) + (file.st_mtim.tv_nsec / 1'000'000)};
}

Status StateFile::Publish(const Commit& commit, const std::function<Status()>& deliver) {
  if (path_.empty()) return deliver();
  WEIR_TRY(Prepare());
  WEIR_ASSIGN(const FileLock lock, FileLock::Acquire(FolderOf(path_)));
  WEIR_ASSIGN(const std::optional<PositionRecord> stored, Read());
  if (stored && stored->commit == commit.id) return {};
  if (stored != known_) {
    return Fail(ErrorKind::kFenced, "fenced",
                fmt::format("another writer has moved the positions of pipeline '{}' in {}",
                            Printable(pipeline_), Printable(path_)),
                "run one writer for each pipeline, or give each its own --state");
  }
  WEIR_TRY(deliver());
  const nlohmann::json record = ToJson(PositionRecord{.pipeline = pipeline_,
                                                      .commit = commit.id,
                                                      .sequence = stored ? stored->sequence + 1 : 1,
                                                      .positions = commit.positions});
  WEIR_TRY(ReplaceFile(
      path_, record.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n"));
  // As it reads back, which is how the next commit compares it.
  WEIR_ASSIGN(known_, Read());
  return {};
}

}  // namespace weir
