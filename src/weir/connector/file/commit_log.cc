#include "weir/connector/file/commit_log.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "weir/base/text.h"
#include "weir/storage/local.h"

namespace weir::file {
namespace {

using Json = nlohmann::json;

constexpr int kLogVersion = 1;
/// The older ones are for people, and let a reader know that the head it read was not pruned.
constexpr std::int64_t kKeptEntries = 10;

std::optional<std::int64_t> SequenceOf(std::string_view name) {
  constexpr std::string_view kEnding = ".json";
  if (!name.ends_with(kEnding)) return std::nullopt;
  return ParseInt64(name.substr(0, name.size() - kEnding.size()));
}

Json ToJson(const Contents& contents) {
  Json fields = Json::array();
  for (const Contents::Column& column : contents.columns) {
    fields.push_back({{"name", column.name}, {"type", column.type}, {"required", column.required}});
  }
  return {{"format", contents.format}, {"fields", std::move(fields)}};
}

Contents ReadContents(const Json& json) {
  Contents contents{.format = json.at("format")};
  for (const Json& field : json.at("fields").get_ref<const Json::array_t&>()) {
    contents.columns.push_back(
        {.name = field.at("name"), .type = field.at("type"), .required = field.at("required")});
  }
  return contents;
}

std::string Serialize(const LogEntry& entry) {
  Json files = Json::array();
  for (const LogEntry::File& file : entry.files) {
    files.push_back({{"staged", file.staged}, {"name", file.name}});
  }
  Json records = Json::array();
  for (const auto& [pipeline, record] : entry.records) records.push_back(ToJson(record));
  Json json = {{"version", kLogVersion},
               {"sequence", entry.sequence},
               {"files", std::move(files)},
               {"records", std::move(records)}};
  if (entry.contents) json["contents"] = ToJson(*entry.contents);
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::unexpected<Error> Damaged(const std::string& where, std::string_view reason) {
  return Fail(ErrorKind::kInvalid, "positions-damaged",
              fmt::format("the commit {} is damaged: {}", where, Printable(reason)),
              "restore it from a backup; weir does not guess where to go on");
}

/// Whether a path has so many parts, and stays below the folder from which it starts.
bool HasPlainParts(std::string_view path, std::size_t count) {
  const std::vector<std::string_view> parts = Split(path, '/');
  return parts.size() == count && std::ranges::none_of(parts, [](std::string_view part) {
           return part.empty() || part.starts_with('.') || part.contains('\0');
         });
}

Result<LogEntry> ReadMembers(const Json& json, std::int64_t sequence, const std::string& where) {
  if (json.at("version") != kLogVersion) {
    return Fail(ErrorKind::kInvalid, "positions-version",
                fmt::format("the commit {} has version {}, which this release does not know", where,
                            Printable(json.at("version").dump())),
                "run the release of weir that wrote it, or a later one");
  }
  if (json.at("sequence") != sequence) return Damaged(where, "it holds another commit's number");
  LogEntry entry{.sequence = sequence};
  for (const Json& member : json.at("files").get_ref<const Json::array_t&>()) {
    LogEntry::File file{.staged = member.at("staged"), .name = member.at("name")};
    if (!HasPlainParts(file.staged, 2) || !HasPlainParts(file.name, 1)) {
      return Damaged(where, "it names a file outside the folder");
    }
    entry.files.push_back(std::move(file));
  }
  for (const Json& member : json.at("records").get_ref<const Json::array_t&>()) {
    WEIR_ASSIGN(const PositionRecord record, ReadPositionRecord(member, where));
    entry.records[record.pipeline] = record;
  }
  if (json.contains("contents")) entry.contents = ReadContents(json.at("contents"));
  return entry;
}

Result<LogEntry> Parse(const std::string& text, std::int64_t sequence, const std::string& where) {
  try {
    return ReadMembers(Json::parse(text), sequence, where);
  } catch (const Json::exception& error) {
    return Damaged(where, error.what());
  }
}

}  // namespace

std::string CommitLog::EntryPath(std::int64_t sequence) const {
  return fmt::format("{}/{}.json", place_->log_folder(), sequence);
}

std::string CommitLog::StagedPath(const LogEntry::File& file) const {
  return place_->log_folder() + "/" + file.staged;
}

Result<std::optional<std::int64_t>> CommitLog::WrittenMillis(std::int64_t sequence) const {
  WEIR_ASSIGN(const auto files, place_->store().List(place_->log_folder(), ListDepth::kOneLevel));
  const auto entry = std::ranges::find(files, fmt::format("{}.json", sequence), &ListedFile::name);
  if (entry == files.end()) return std::nullopt;
  return entry->modified_millis;
}

Result<std::int64_t> CommitLog::Newest() const {
  WEIR_ASSIGN(const std::vector<ListedFile> files,
              place_->store().List(place_->log_folder(), ListDepth::kOneLevel));
  std::int64_t newest = 0;
  for (const ListedFile& file : files) newest = std::max(newest, SequenceOf(file.name).value_or(0));
  return newest;
}

Result<LogEntry> CommitLog::ReadHead() const {
  WEIR_ASSIGN(std::int64_t newest, Newest());
  while (newest != 0) {
    const std::int64_t sequence = newest;
    const Result<std::string> text = place_->store().Read(EntryPath(sequence));
    if (!text && text.error().kind == ErrorKind::kUnavailable) return std::unexpected(text.error());
    // If the number was pruned meanwhile, what was read may be the entry of a stale writer.
    WEIR_ASSIGN(newest, Newest());
    if (newest - sequence >= kKeptEntries) continue;
    if (!text) return std::unexpected(text.error());
    return Parse(*text, sequence, Printable(EntryPath(sequence)));
  }
  return LogEntry();
}

Result<bool> CommitLog::Append(const LogEntry& entry) const {
  return place_->store().CreateIfAbsent(EntryPath(entry.sequence), Serialize(entry));
}

Result<std::vector<ListedFile>> CommitLog::List() const {
  return place_->store().List(place_->log_folder(), ListDepth::kRecursive);
}

std::vector<LogEntry::File> CommitLog::StillStaged(const LogEntry& head,
                                                   std::span<const ListedFile> in_log) {
  std::vector<LogEntry::File> staged;
  for (const LogEntry::File& file : head.files) {
    if (std::ranges::binary_search(in_log, file.staged, {}, &ListedFile::name)) {
      staged.push_back(file);
    }
  }
  return staged;
}

Status CommitLog::PublishFiles(const LogEntry& head, std::span<const ListedFile> in_log) const {
  if (head.files.empty()) return {};
  // The entry's writer may have died before its own syncs. The entry must be on the disk before
  // its files show, and their names before their stage is removed.
  WEIR_TRY(place_->Flush(place_->log_folder()));
  for (const LogEntry::File& file : StillStaged(head, in_log)) {
    const Status moved = place_->store().Move(StagedPath(file), place_->folder() + "/" + file.name);
    // Another writer may be publishing them too.
    if (!moved && moved.error().code != kFileMissing) return moved;
  }
  return place_->Flush(place_->folder());
}

Status CommitLog::Prune(const LogEntry& head, std::span<const ListedFile> in_log) const {
  for (const ListedFile& file : in_log) {
    const bool old = SequenceOf(file.name).value_or(head.sequence) <= head.sequence - kKeptEntries;
    if (old || ScratchFile::IsBesideName(file.name)) {
      WEIR_TRY(place_->store().Remove(place_->log_folder() + "/" + file.name));
    }
  }
  return {};
}

}  // namespace weir::file
