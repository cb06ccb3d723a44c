#include "weir/deploy/savepoint.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <fmt/format.h>

#include <cstddef>
#include <string_view>

#include "weir/base/arrow_status.h"
#include "weir/base/text.h"

namespace weir::deploy {
namespace {

constexpr std::string_view kMetadataName = "_metadata";
constexpr std::string_view kCheckpointPrefix = "chk-";
constexpr std::string_view kSavepointPrefix = "savepoint-";
constexpr std::size_t kJobIdLength = 32;
constexpr std::size_t kJobPrefixLength = 6;

// `_metadata` starts with these, big-endian: 4 bytes of magic, 4 of version, 8 of checkpoint id.
constexpr std::string_view kMagic = "\x49\x60\x67\x2d";
constexpr std::size_t kCheckpointOffset = 8;
constexpr std::size_t kHeaderBytes = 16;

/// Removes the last name from `path`, and returns it.
std::string_view PopName(std::string_view& path) {
  while (path.ends_with('/')) path.remove_suffix(1);
  const std::string_view name = path.substr(path.rfind('/') + 1);
  path.remove_suffix(name.size());
  return name;
}

bool IsHex(std::string_view text, std::size_t length) {
  return text.size() == length &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

Result<std::string> ReadHeader(const std::string& path, FileStore& store) {
  std::string_view folder = path;
  const std::string_view name = PopName(folder);
  const std::string uri = name == kMetadataName
                              ? fmt::format("{}{}", folder, name)
                              : fmt::format("{}{}/{}", folder, name, kMetadataName);
  WEIR_TRY(CheckScheme(uri));
  WEIR_ASSIGN(const auto file, store.Open(uri));
  WEIR_ASSIGN(const auto header, FromArrow(file->Read(kHeaderBytes), "read " + Printable(uri)));
  return header->ToString();
}

}  // namespace

Savepoint SavepointNamed(const std::string& path) {
  Savepoint savepoint{.path = path};
  std::string_view rest = path;
  std::string_view name = PopName(rest);
  if (name == kMetadataName) name = PopName(rest);
  if (name.starts_with(kCheckpointPrefix)) {
    savepoint.checkpoint = ParseInt64(name.substr(kCheckpointPrefix.size()));
    const std::string_view job = PopName(rest);
    if (IsHex(job, kJobIdLength)) savepoint.job_prefix = job;
  } else if (name.starts_with(kSavepointPrefix)) {
    name.remove_prefix(kSavepointPrefix.size());
    const std::string_view job = name.substr(0, name.find('-'));
    if (IsHex(job, kJobPrefixLength)) savepoint.job_prefix = job;
  }
  return savepoint;
}

Result<Savepoint> InspectSavepoint(const std::string& path, FileStore& store) {
  Savepoint savepoint = SavepointNamed(path);
  if (savepoint.checkpoint) return savepoint;
  const Result<std::string> header = ReadHeader(path, store);
  if (!header) {
    savepoint.obstacle = header.error().message;
    return savepoint;
  }
  if (header->size() < kHeaderBytes || !header->starts_with(kMagic)) {
    return Fail(ErrorKind::kInvalid, "savepoint-unfit",
                fmt::format("{} is no savepoint or checkpoint: its {} is not Flink's",
                            Printable(path), kMetadataName),
                "give the folder that Flink names when it stops a job");
  }
  std::uint64_t checkpoint = 0;
  for (const char byte : std::string_view(*header).substr(kCheckpointOffset)) {
    checkpoint = (checkpoint << 8U) | static_cast<unsigned char>(byte);
  }
  savepoint.checkpoint = static_cast<std::int64_t>(checkpoint);
  return savepoint;
}

}  // namespace weir::deploy
