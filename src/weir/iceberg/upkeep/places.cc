#include "weir/iceberg/upkeep/places.h"

#include <filesystem>

#include "weir/base/uri.h"
#include "weir/iceberg/metadata.h"

namespace weir::iceberg {
namespace {

std::string Normal(std::string_view uri) {
  const std::string scheme = SchemeOf(uri);
  const std::string store = scheme == "s3a" || scheme == "s3n" ? "s3" : scheme;
  const std::optional<std::string> local = LocalPath(uri);
  const std::filesystem::path path =
      local ? *local : store + std::string(uri.substr(scheme.size()));
  return WithoutTrailingSlashes(path.lexically_normal().string());
}

}  // namespace

std::string NameOf(std::string_view uri) { return std::string(uri.substr(uri.rfind('/') + 1)); }

std::optional<std::string> PathBelow(std::string_view folder, std::string_view uri) {
  const std::string base = Normal(folder);
  const std::string path = Normal(uri);
  if (path == base) return "";
  if (!path.starts_with(base + "/")) return std::nullopt;
  return path.substr(base.size() + 1);
}

}  // namespace weir::iceberg
