#include "weir/connector/file/sink.h"

#include <fmt/format.h>

#include <optional>
#include <string>
#include <utility>

#include "weir/base/text.h"
#include "weir/base/uri.h"
#include "weir/connector/file/folder_sink.h"
#include "weir/connector/file/output.h"
#include "weir/connector/file/single_file_sink.h"
#include "weir/storage/file_store.h"

namespace weir {

Result<std::unique_ptr<Sink>> MakeFileSink(const Pipeline& pipeline, const FileSinkSpec& spec) {
  if (Status reachable = CheckUri(spec.path); !reachable) {
    reachable.error().location = pipeline.sink.location;
    return std::unexpected(std::move(reachable).error());
  }
  FileSinkSpec target{.path = LocalPath(spec.path).value_or(spec.path),
                      .properties = spec.properties};
  WEIR_ASSIGN(file::Output output, file::Output::Make(pipeline, target.path));
  if (output.is_single_file()) {
    return file::MakeSingleFileSink(std::move(output), std::move(target));
  }
  while (target.path.size() > 1 && target.path.ends_with('/')) target.path.pop_back();
  if (target.path.empty() || target.path.ends_with(':')) {
    return Fail(ErrorKind::kInvalid, "target-mismatch",
                fmt::format("'{}' names no folder or file", Printable(spec.path)),
                "write a local path, or s3://BUCKET/FOLDER", pipeline.sink.location);
  }
  return file::MakeFolderSink(pipeline.id, std::move(output), std::move(target));
}

}  // namespace weir
