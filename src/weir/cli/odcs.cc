#include "weir/cli/commands.h"

namespace weir::cli {

Status ExportOdcs(const Invocation& /*invocation*/, Report& /*report*/) {
  return Fail(ErrorKind::kUsage, "not-supported", "this command is not supported in this release");
}

}  // namespace weir::cli
