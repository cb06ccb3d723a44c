#include "weir/document/text_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <optional>
#include <system_error>
#include <vector>

#include "weir/base/text.h"
#include "weir/base/utf16.h"
#include "weir/document/parse.h"

namespace weir {
namespace {

Result<std::string> ReadBytes(const std::string& path) {
  const auto unreadable = [&] {
    return Fail(ErrorKind::kInvalid, "unreadable-file",
                "cannot read the file: " + std::generic_category().message(errno), {}, {path});
  };
  const auto close = [](std::FILE* file) { static_cast<void>(std::fclose(file)); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"));
  if (!file) return unreadable();
  // In pieces, because a pipe has no size to ask for.
  std::string bytes;
  std::array<char, 16 * kKiB> piece{};
  while (const std::size_t size = std::fread(piece.data(), 1, piece.size(), file.get())) {
    bytes.append(piece.data(), size);
    if (std::ssize(bytes) > kMaxDocumentBytes) {
      return Fail(ErrorKind::kInvalid, "document-too-large",
                  "the file is larger than the limit of " + FormatSize(kMaxDocumentBytes),
                  "if it holds records, pass it with --input", {path});
    }
  }
  if (std::ferror(file.get()) != 0) return unreadable();
  return bytes;
}

/// Without a mark, UTF-16 shows by the zero byte of a first character in ASCII, as YAML says.
std::string ToUtf8(std::string bytes) {
  const auto order = Utf16OrderByMark(bytes).or_else([&] { return Utf16OrderByZeros(bytes, 1); });
  if (!order) return bytes;
  std::string text;
  AppendFromUtf16(bytes, *order, /*last=*/true, text);
  return text;
}

}  // namespace

Result<std::string> ReadTextFile(const std::string& path) {
  WEIR_ASSIGN(std::string text, ReadBytes(path).transform(ToUtf8));
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());

  const auto is_text = [](std::string_view part) { return IsUtf8(part) && !part.contains('\0'); };
  if (is_text(text)) return WithLineFeeds(text);
  const std::vector<std::string_view> lines = Split(text, '\n');
  const auto line = std::ranges::find_if_not(lines, is_text) - lines.begin() + 1;
  // The line goes in the message: as a location it would be printed, with any secret on it.
  return Fail(ErrorKind::kInvalid, "unreadable-file",
              fmt::format("line {} is not text in UTF-8 or UTF-16", line), "save the file as UTF-8",
              {path});
}

}  // namespace weir
