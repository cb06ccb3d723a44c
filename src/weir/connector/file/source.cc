#include "weir/connector/file/source.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <ranges>
#include <utility>

#include "weir/base/log.h"
#include "weir/base/text.h"
#include "weir/connector/file/avro_cutter.h"
#include "weir/connector/file/feed.h"
#include "weir/connector/file/inputs.h"
#include "weir/connector/file/parquet_cutter.h"
#include "weir/connector/file/starts.h"
#include "weir/connector/file/survey.h"
#include "weir/format/infer.h"

namespace weir {
namespace file {
namespace {

std::unexpected<Error> Rewritten(const Input& input, const FilePosition& stored) {
  return Fail(
      ErrorKind::kInvalid, "input-rewritten",
      fmt::format("{} was rewritten or shortened: it no longer begins with the {} read from it",
                  input.name, Counted(stored.records, "record")),
      fmt::format("if it was rotated, make the old file a part of the input. Otherwise "
                  "`weir reset FILE --input '{}' --to earliest` lands all that it holds now, "
                  "and `--to latest` skips that",
                  input.name));
}

/// What moving a split to `to` would do; empty if nothing.
std::string Consequence(const Split& split, const FilePosition& to) {
  const std::string& name = split.input.name;
  if (split.rewritten) {
    return fmt::format(
        "{} was rewritten, and starts again at offset {}: {} skipped, and any later "
        "one that has landed before is repeated",
        name, to.records, Counted(to.records, "record"));
  }
  const std::int64_t distance = to.records - split.from.records;
  if (distance == 0) return {};
  return fmt::format("{} moves from offset {} to {}: {} {}", name, split.from.records, to.records,
                     Counted(std::abs(distance), "record"), distance > 0 ? "skipped" : "repeated");
}

/// The positions of topics and tables are carried forward.
Positions WithFiles(const Positions& stored, FilePositions files) {
  return {.topics = stored.topics, .fluss_tables = stored.fluss_tables, .files = std::move(files)};
}

class FileSource final : public Source {
 public:
  FileSource(std::string pattern, CutterOpener open, std::vector<Input> inputs,
             const SourceOptions& options)
      : pattern_(std::move(pattern)),
        open_(std::move(open)),
        inputs_(std::move(inputs)),
        options_(options) {}

  Result<bool> Resume(const Positions& stored, const Start& start) override {
    WEIR_ASSIGN(Survey survey, FindBeginnings(stored, start));
    const bool moved = survey.files != stored.files;
    stored_ = WithFiles(stored, {});
    const std::scoped_lock lock(feed_mutex_);
    feed_ = std::make_shared<Feed>(open_, std::move(survey.splits), std::move(survey.files));
    return moved;
  }

  Result<std::unique_ptr<Reader>> NewReader(int /*index*/) override {
    return MakeFeedReader(feed_, options_);
  }

  [[nodiscard]] Positions positions() const override {
    return WithFiles(stored_, feed_->ledger().files());
  }

  /// A position holds the hash of the very bytes that were read, so it is true whatever the file
  /// has become, and the next run sees the change.
  Status ConfirmIdentity() override { return {}; }

  void Committed(const Positions& /*positions*/) override {}

  [[nodiscard]] SourceHealth health() const override {
    const std::scoped_lock lock(feed_mutex_);
    if (!feed_ || is_pipe()) return {};
    return {.lag_bytes = feed_->unread_bytes(), .outage = feed_->outage()};
  }

  Result<SourceHealth> MeasureLag(const Positions& stored, const Start& start) override {
    SourceHealth health;
    if (is_pipe()) return health;
    WEIR_ASSIGN(const Survey survey, FindBeginnings(stored, start));
    health.lag_bytes = 0;
    for (const Split& split : survey.splits) {
      if (!split.has_more) continue;
      // The first leaves out what was read ahead. The second is too low for a compressed file.
      *health.lag_bytes +=
          std::max({split.unread_bytes, split.input.size - split.from.bytes, std::int64_t{1}});
    }
    return health;
  }

  [[nodiscard]] std::optional<std::string> StartAfter(const Positions& others) const override {
    for (const Input& input : inputs_) {
      const auto read = others.files.find(input.path);
      if (is_pipe() || read == others.files.end()) continue;
      return inputs_.size() == 1 ? fmt::format("0:{}", read->second.records) : "latest";
    }
    return std::nullopt;
  }

  Result<ResetProposal> ProposeReset(const Positions& stored, const Start& start) override {
    WEIR_ASSIGN(const FilePositions targets, FindStart(open_, inputs_, start));
    WEIR_ASSIGN(Survey survey, Examine(stored.files));
    ResetProposal proposal{.positions = WithFiles(stored, std::move(survey.files)),
                           .consequences = std::move(survey.renames)};
    for (const Split& split : survey.splits) {
      const FilePosition& target = targets.at(split.input.path);
      std::string consequence = Consequence(split, target);
      if (consequence.empty() && proposal.positions.files.contains(split.input.path)) continue;
      proposal.positions.files[split.input.path] = target;
      if (!consequence.empty()) proposal.consequences.push_back(std::move(consequence));
    }
    return proposal;
  }

 private:
  [[nodiscard]] bool is_pipe() const {
    return !inputs_.empty() && inputs_.front().kind != InputKind::kFile;
  }

  [[nodiscard]] Result<Survey> Examine(const FilePositions& stored) const {
    if (!is_pipe()) return SurveyFiles(open_, inputs_, stored);
    Survey survey{.files = stored};
    survey.splits.push_back({.input = inputs_.front()});
    return survey;
  }

  [[nodiscard]] Result<Survey> FindBeginnings(const Positions& stored, const Start& start) const {
    WEIR_ASSIGN(Survey survey, Examine(stored.files));
    for (const Split& split : survey.splits) {
      if (split.rewritten) return Rewritten(split.input, stored.files.at(split.input.path));
    }
    for (const std::string& rename : survey.renames) Log(LogLevel::kInfo, rename);
    if (IsBeginning(start) || HoldsOwnFile(survey.files)) return survey;
    WEIR_ASSIGN(FilePositions files, FindStart(open_, inputs_, start));
    files.merge(survey.files);
    return Examine(files);
  }

  /// Once anything of this source is stored, a new file begins at its beginning.
  [[nodiscard]] bool HoldsOwnFile(const FilePositions& files) const {
    return std::ranges::any_of(inputs_, [&](const Input& in) { return files.contains(in.path); }) ||
           std::ranges::any_of(std::views::keys(files),
                               [&](const std::string& path) { return Covers(pattern_, path); });
  }

  std::string pattern_;
  CutterOpener open_;
  std::vector<Input> inputs_;
  SourceOptions options_;
  /// Of the other kinds of source.
  Positions stored_;
  /// Only health() reads `feed_` on another thread than the one that sets it.
  mutable std::mutex feed_mutex_;
  std::shared_ptr<Feed> feed_;
};

/// The first that is not empty.
Result<Input> FirstFile(const SourceSpec& spec) {
  const auto& files = std::get<FileSourceSpec>(spec.connector);
  WEIR_ASSIGN(const std::vector<Input> inputs, ListInputs(files));
  const auto first = std::ranges::find_if(inputs, [](const Input& in) { return in.size > 0; });
  if (first != inputs.end()) return *first;
  return Fail(
      ErrorKind::kInvalid, "input-missing",
      fmt::format("the input '{}' has no file to infer the fields from", Printable(files.path)),
      "declare the fields; a pipe cannot be read twice, and an empty file has none", spec.location);
}

}  // namespace
}  // namespace file

Result<std::unique_ptr<Source>> OpenFileSource(const SourceSpec& spec,
                                               const SourceOptions& options) {
  const auto& files = std::get<FileSourceSpec>(spec.connector);
  WEIR_ASSIGN(file::CutterOpener open, file::ChooseCutter(spec));
  WEIR_ASSIGN(std::vector<file::Input> inputs, file::ListInputs(files));
  return std::make_unique<file::FileSource>(files.path, std::move(open), std::move(inputs),
                                            options);
}

Result<Schema> InferFileFields(const SourceSpec& spec) {
  const auto* const avro = std::get_if<AvroFormat>(&spec.format);
  std::string writer_schema;
  if (std::holds_alternative<ParquetFormat>(spec.format)) {
    return file::FirstFile(spec).and_then(file::ReadParquetFields);
  }
  if (avro != nullptr && file::IsContainer(*avro) && avro->reader_schema.empty() &&
      !avro->unstructured) {
    WEIR_ASSIGN(writer_schema, file::FirstFile(spec).and_then(file::ReadAvroSchema));
  }
  WEIR_ASSIGN(auto registry, OpenRegistry(spec.registry));
  return InferFields(spec.format, {std::move(registry), spec.topic + "-value"}, writer_schema);
}

}  // namespace weir
