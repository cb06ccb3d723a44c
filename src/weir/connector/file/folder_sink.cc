#include "weir/connector/file/folder_sink.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <utility>
#include <vector>

#include "weir/base/log.h"
#include "weir/base/text.h"
#include "weir/connector/file/commit_log.h"
#include "weir/connector/file/place.h"
#include "weir/connector/file/scan.h"
#include "weir/connector/file/stage.h"
#include "weir/connector/file/stored_schema.h"
#include "weir/connector/lines.h"
#include "weir/model/file_format.h"

namespace weir::file {
namespace {

/// By name, which for weir's own files is the order of their commits.
using CommittedFiles = std::map<std::string, CommittedFile>;

constexpr std::string_view kPartPrefix = "weir-";
constexpr std::size_t kSequenceDigits = 10;

bool IsDataFile(std::string_view name) {
  return FormatOfPath(name) && !name.starts_with('.') && !name.starts_with('_');
}

/// The commit that added a file, if weir did.
std::optional<std::int64_t> CommitOf(std::string_view name) {
  if (!name.starts_with(kPartPrefix)) return std::nullopt;
  return ParseInt64(name.substr(kPartPrefix.size(), kSequenceDigits));
}

std::unexpected<Error> Mismatch(const std::string& message) {
  return Fail(ErrorKind::kInvalid, "target-mismatch", Printable(message),
              "make the output match the folder's files, or write to another folder");
}

Status CheckSame(const std::string& holder, const std::vector<std::string>& differences) {
  if (differences.empty()) return {};
  return Mismatch(fmt::format("{} has another schema: {}", holder, fmt::join(differences, "; ")));
}

class FolderSink final : public Sink {
 public:
  FolderSink(std::string pipeline, Output output, FileSinkSpec target, std::int64_t file_bytes)
      : pipeline_(std::move(pipeline)),
        output_(std::move(output)),
        properties_(std::move(target.properties)),
        place_(Place::Make(std::move(target.path), properties_, pipeline_)),
        log_(*place_),
        file_bytes_(file_bytes) {}

  [[nodiscard]] std::string Describe() const override {
    return fmt::format("{} folder {}", output_.name(), Printable(place_->folder()));
  }

  [[nodiscard]] std::string Guarantee() const override {
    return "exactly once: one entry in the folder's _weir log commits the files and their "
           "positions";
  }

  [[nodiscard]] bool keeps_order() const override {
    return output_.spec().envelope != Envelope::kNone;
  }

  Result<TargetOutlook> Inspect() override {
    WEIR_ASSIGN(const bool exists, place_->Exists());
    if (!exists) {
      return TargetOutlook{.changes = {"create the folder " + Printable(place_->folder())}};
    }
    WEIR_ASSIGN(const std::optional<FileLock> lock, place_->Lock());
    WEIR_ASSIGN(const LogEntry head, log_.ReadHead());
    WEIR_TRY(CheckFit(head));
    return TargetOutlook{.exists = true};
  }

  Result<Schema> Prepare() override {
    WEIR_TRY(Inspect());
    WEIR_TRY(place_->Create());
    WEIR_ASSIGN(const std::optional<FileLock> lock, place_->Lock());
    WEIR_ASSIGN(const LogEntry head, log_.ReadHead());
    WEIR_TRY(Finish(head));
    WEIR_ASSIGN(stage_, place_->OpenStage());
    return output_.schema();
  }

  Result<StoredProgress> Recover() override {
    WEIR_TRY(place_->Exists());
    WEIR_ASSIGN(const std::optional<FileLock> lock, place_->Lock());
    WEIR_ASSIGN(const LogEntry head, log_.ReadHead());
    StoredProgress progress;
    for (const auto& [pipeline, record] : head.records) {
      if (pipeline != pipeline_) progress.others[pipeline] = record.positions;
    }
    known_ = OwnRecord(head);
    if (known_) {
      WEIR_TRY(CheckOwner(*known_, Describe()));
      progress.own = known_->positions;
    }
    return progress;
  }

  Result<TargetSurvey> Survey() override {
    WEIR_ASSIGN(const std::optional<FileLock> lock, place_->Lock());
    WEIR_ASSIGN(const LogEntry head, log_.ReadHead());
    const std::optional<PositionRecord> own = OwnRecord(head);
    TargetSurvey survey;
    if (!own) return survey;
    WEIR_ASSIGN(survey.committed_millis, log_.WrittenMillis(own->sequence));
    return survey;
  }

  [[nodiscard]] RowScreen screen() const override {
    return MakeLineScreen(output_.spec().format, output_.schema());
  }

  Result<std::unique_ptr<Writer>> NewWriter(std::int64_t buffer_bytes) override {
    return MakeStageWriter(stage_, output_, buffer_bytes, file_bytes_);
  }

  Status Publish(Commit& commit) override {
    WEIR_TRY(place_->Create());
    WEIR_ASSIGN(const std::optional<FileLock> lock, place_->Lock());
    // The second turn finds the commit at the head of the log, and finishes it.
    while (true) {
      WEIR_ASSIGN(const LogEntry head, log_.ReadHead());
      WEIR_TRY(Finish(head));
      std::optional<PositionRecord> own = OwnRecord(head);
      if (own && own->commit == commit.id) {
        known_ = std::move(own);
        return {};
      }
      if (own != known_) return Fenced();
      WEIR_TRY(AppendOnTop(head, commit));
    }
  }

  Result<std::unique_ptr<Scan>> OpenScan() override {
    WEIR_ASSIGN(const bool exists, place_->Exists());
    if (!exists) return NothingLanded(Describe());
    WEIR_ASSIGN(const std::optional<FileLock> lock, place_->Lock());
    WEIR_ASSIGN(const LogEntry head, log_.ReadHead());
    WEIR_ASSIGN(const CommittedFiles files, FilesAsOf(head));
    WEIR_TRY(CheckFormat(head, files));
    return MakeScan(std::ranges::to<std::vector>(std::views::values(files)), output_, properties_);
  }

 private:
  [[nodiscard]] std::optional<PositionRecord> OwnRecord(const LogEntry& entry) const {
    const auto found = entry.records.find(pipeline_);
    if (found == entry.records.end()) return std::nullopt;
    return found->second;
  }

  [[nodiscard]] Contents OwnContents() const {
    return Contents::Of(output_.Layout(), output_.schema());
  }

  [[nodiscard]] Result<CommittedFiles> FilesAsOf(const LogEntry& head) const {
    CommittedFiles files;
    WEIR_ASSIGN(const std::vector<ListedFile> in_log, log_.List());
    for (const LogEntry::File& file : CommitLog::StillStaged(head, in_log)) {
      files[file.name].staged_path = log_.StagedPath(file);
    }
    WEIR_ASSIGN(const std::vector<ListedFile> listed,
                place_->store().List(place_->folder(), ListDepth::kOneLevel));
    // Where there is no lock, the listing may have a part of the commits since the head.
    WEIR_ASSIGN(const std::int64_t newest, log_.Newest());
    for (const ListedFile& file : listed) {
      const std::int64_t commit = CommitOf(file.name).value_or(0);
      const bool later = commit > head.sequence && commit <= newest;
      if (IsDataFile(file.name) && !later) files.try_emplace(file.name);
    }
    for (auto& [name, file] : files) file.path = fmt::format("{}/{}", place_->folder(), name);
    return files;
  }

  /// By the files' names and by the log, which binds only while some of weir's files are there.
  [[nodiscard]] Status CheckFormat(const LogEntry& head, const CommittedFiles& files) const {
    bool has_own = false;
    for (const auto& [name, file] : files) {
      has_own = has_own || CommitOf(name).has_value();
      if (HasExtensionOf(name, output_.spec().format)) continue;
      const std::string_view format =
          FormatOfPath(name).transform(FileFormatName).value_or("unknown");
      return Mismatch(fmt::format("{} has another format: it is {}, and the output is {}",
                                  file.path, format, output_.name()));
    }
    if (!has_own || !head.contents || output_.is_parquet()) return {};
    const Contents own = OwnContents();
    if (head.contents->format != own.format) {
      return Mismatch(fmt::format("{} has another format: it holds {}, and the output is {}",
                                  place_->folder(), head.contents->format, own.format));
    }
    return CheckSame(place_->folder(), SchemaDifferences(*head.contents, own));
  }

  [[nodiscard]] Status CheckFit(const LogEntry& head) const {
    WEIR_ASSIGN(const CommittedFiles files, FilesAsOf(head));
    WEIR_TRY(CheckFormat(head, files));
    if (!output_.is_parquet()) return {};
    // weir's own files agree with one another, so the newest stands for them all.
    bool own_checked = false;
    for (const auto& [name, file] : std::views::reverse(files)) {
      if (CommitOf(name) && std::exchange(own_checked, true)) continue;
      WEIR_ASSIGN(const Schema stored, ReadSchema(place_->store(), file));
      WEIR_TRY(CheckSame(file.path, SchemaDifferences(stored, output_.schema())));
    }
    return {};
  }

  /// Completes the newest commit, whoever made it. Only then can a dead run's stage go, since that
  /// commit may name files in it.
  [[nodiscard]] Status Finish(const LogEntry& head) const {
    WEIR_ASSIGN(std::vector<ListedFile> in_log, log_.List());
    WEIR_TRY(log_.PublishFiles(head, in_log));
    const auto published =
        std::ranges::to<std::set>(std::views::transform(head.files, &LogEntry::File::staged));
    std::erase_if(in_log, [&](const ListedFile& file) { return published.contains(file.name); });
    const Status tidied = log_.Prune(head, in_log).and_then([&] {
      return place_->Sweep(in_log, OwnRecord(head).value_or(PositionRecord()).sequence);
    });
    if (!tidied) Log(LogLevel::kWarning, tidied.error().message);
    return {};
  }

  /// Succeeds also if the number was taken, which the caller sees at the head.
  [[nodiscard]] Status AppendOnTop(const LogEntry& head, Commit& commit) {
    const std::vector<StagedFile*> files = FilesOf(commit);
    // Another pipeline may have been the first to put files in the folder.
    if (!files.empty() && checked_sequence_ != head.sequence) WEIR_TRY(CheckFit(head));
    WEIR_ASSIGN(const LogEntry entry, NextEntry(head, commit, files));
    const Result<bool> appended = log_.Append(entry);
    // A failure can come after the entry is in place.
    if (appended ? *appended : log_.Newest().value_or(entry.sequence) >= entry.sequence) {
      for (StagedFile* file : files) place_->Entrust(*file);
    }
    WEIR_TRY(appended);
    if (*appended && (!files.empty() || checked_sequence_ == head.sequence)) {
      checked_sequence_ = entry.sequence;
    }
    return {};
  }

  [[nodiscard]] Result<LogEntry> NextEntry(const LogEntry& head, const Commit& commit,
                                           const std::vector<StagedFile*>& files) const {
    LogEntry entry{.sequence = head.sequence + 1, .records = head.records};
    if (files.empty()) {
      entry.contents = head.contents;
    } else if (!output_.is_parquet()) {
      entry.contents = OwnContents();
    }
    entry.records[pipeline_] = {.pipeline = pipeline_,
                                .commit = commit.id,
                                .sequence = entry.sequence,
                                .positions = commit.positions};
    const std::size_t index_digits = std::max<std::size_t>(5, std::to_string(files.size()).size());
    for (StagedFile* file : files) {
      WEIR_ASSIGN(std::string staged, place_->Deposit(*file, known_ ? known_->sequence : 0));
      entry.files.push_back(
          {.staged = std::move(staged),
           .name = fmt::format("{}{:0{}}-{:0{}}-{}{}", kPartPrefix, entry.sequence, kSequenceDigits,
                               entry.files.size(), index_digits, file->name, output_.extension())});
    }
    return entry;
  }

  [[nodiscard]] std::unexpected<Error> Fenced() const {
    return Fail(ErrorKind::kFenced, "fenced",
                fmt::format("another writer has moved the positions of pipeline '{}' in the {}",
                            Printable(pipeline_), Describe()),
                "run one writer for each pipeline; nothing is lost, and nothing has landed twice");
  }

  std::string pipeline_;
  Output output_;
  Properties properties_;
  std::unique_ptr<Place> place_;
  CommitLog log_;
  std::int64_t file_bytes_;
  std::shared_ptr<Stage> stage_;
  /// The pipeline's record, as last recovered or committed.
  std::optional<PositionRecord> known_;
  /// A commit after which the folder's files are known to have our format and schema.
  std::optional<std::int64_t> checked_sequence_;
};

}  // namespace

std::unique_ptr<Sink> MakeFolderSink(std::string pipeline, Output output, FileSinkSpec target,
                                     std::int64_t file_bytes) {
  return std::make_unique<FolderSink>(std::move(pipeline), std::move(output), std::move(target),
                                      file_bytes);
}

}  // namespace weir::file
