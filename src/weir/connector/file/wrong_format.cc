#include "weir/connector/file/wrong_format.h"

#include <fmt/format.h>

#include <array>

#include "weir/base/text.h"
#include "weir/connector/file/byte_stream.h"

namespace weir::file {
namespace {

using namespace std::string_view_literals;

struct WrongFormat {
  std::string_view beginning;
  std::string_view name;
  std::string_view hint;
};

constexpr std::string_view kIconv = "convert it: iconv -f UTF-32 -t UTF-8";
constexpr std::string_view kUnpack = "weir unpacks only gzip and zstd: pipe the lines to --input -";

constexpr auto kWrongFormats = std::to_array<WrongFormat>({
    {"\xff\xfe\0\0"sv, "UTF-32 text", kIconv},
    {"\0\0\xfe\xff"sv, "UTF-32 text", kIconv},
    {"PAR1", "a Parquet file",
     "leave it out, or read it with a pipeline file whose format is parquet"},
    {"Obj\1", "an Avro container file",
     "leave it out, or read it with a pipeline file whose format is avro"},
    {"BZh", "compressed with bzip2", kUnpack},
    {"\3757zXZ", "compressed with xz", kUnpack},
    {"PK\3\4", "a zip archive", kUnpack},
});

std::unexpected<Error> Refuse(const std::string& name, std::string_view format,
                              std::string_view expected, std::string_view hint) {
  return Fail(ErrorKind::kInvalid, "input-format",
              fmt::format("{} is {}, and not {}", name, format, expected), std::string(hint));
}

}  // namespace

Status CheckFirstLine(const std::string& name, std::string_view line) {
  for (const WrongFormat& format : kWrongFormats) {
    if (line.starts_with(format.beginning)) return Refuse(name, format.name, "JSON", format.hint);
  }
  return {};
}

Status CheckIsText(const std::string& name, std::string_view line) {
  if (IsUtf8(line) && !line.contains('\0')) return {};
  for (const WrongFormat& format : kWrongFormats) {
    if (!line.starts_with(format.beginning)) continue;
    return Refuse(name, format.name, "delimited text in UTF-8 or UTF-16",
                  format.hint == kUnpack ? "weir unpacks only gzip and zstd" : format.hint);
  }
  return {};
}

std::unexpected<Error> RefuseAs(const std::string& name, std::string_view head,
                                std::string_view expected) {
  constexpr std::string_view kHint = "leave it out of the input, or change the source's format";
  constexpr std::size_t kShownCharacters = 16;
  for (const WrongFormat& format : kWrongFormats) {
    if (head.starts_with(format.beginning)) return Refuse(name, format.name, expected, kHint);
  }
  if (IsPacked(head)) return Refuse(name, "compressed as a whole", expected, "unpack it");
  return Fail(ErrorKind::kInvalid, "input-format",
              fmt::format("{} is not {}: it begins with {}", name, expected,
                          Printable(head, kShownCharacters)),
              std::string(kHint));
}

}  // namespace weir::file
