#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "weir/base/diagnostic.h"
#include "weir/cli/json.h"

namespace weir::cli {

/// As a compiler would: the place and the message, the file's line with a caret, and the hint.
std::string FormatDiagnostic(const Diagnostic& diagnostic, bool colour);

/// As a workflow command of GitHub Actions. One that has no place in a file goes to `file`.
std::string FormatAnnotation(const Diagnostic& diagnostic, const std::string& file);

/// By file, line and column.
std::vector<Diagnostic> InOrderOfPlace(std::vector<Diagnostic> diagnostics);

Json ToJson(const Diagnostic& diagnostic);

/// `hint` with `file`, as a shell takes it, for the FILE in each `weir COMMAND FILE`.
std::string WithFileName(std::string hint, std::string_view file);

}  // namespace weir::cli
