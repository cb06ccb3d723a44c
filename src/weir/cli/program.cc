#include "weir/cli/program.h"

#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <tuple>

#include "weir/base/log.h"
#include "weir/base/units.h"
#include "weir/cli/arguments.h"
#include "weir/cli/commands.h"
#include "weir/cli/exceptions.h"
#include "weir/cli/report.h"
#include "weir/storage/file_store.h"

namespace weir::cli {
namespace {

/// One allocator holds less than two. By itself, glibc's would keep ever larger blocks once freed.
void LimitIdleMemory() {
  // NOLINTBEGIN(concurrency-mt-unsafe): there is no other thread yet.
  setenv("ARROW_DEFAULT_MEMORY_POOL", "system", /*replace=*/0);
  mallopt(M_MMAP_THRESHOLD, 4 * kMiB);
  mallopt(M_TRIM_THRESHOLD, 8 * kMiB);
  // NOLINTEND(concurrency-mt-unsafe)
}

/// Kerberos is a plugin of libsasl2, which an installed weir has beside its other libraries.
void FindSaslPlugins() {
  std::error_code ignored;
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", ignored);
  const std::filesystem::path plugins = program.parent_path().parent_path() / "lib/weir/sasl2";
  if (!plugins.is_absolute() || !std::filesystem::is_directory(plugins, ignored)) return;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): there is no other thread yet.
  setenv("SASL_PATH", plugins.c_str(), /*replace=*/0);
}

void PrepareProcess() {
  LimitIdleMemory();
  FindSaslPlugins();
  // A write then fails with an error that can be reported, instead of ending the process.
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  // Otherwise a data file could take a closed stream's number, and receive the log.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

/// Ends the report properly even if an exception escapes from a worker's or a library's thread.
void ReportOnTerminate(Report& report) {
  static Report* current = nullptr;
  current = &report;
  std::set_terminate([] {
    current->Fail(CurrentException().error());
    std::_Exit(current->Finish());
  });
}

Status Dispatch(const std::vector<std::string>& arguments, Report& report) {
  WEIR_ASSIGN(const Request request, ParseArguments(arguments));
  if (const auto* answer = std::get_if<Answer>(&request)) {
    report.Print(answer->text);
    report.SetData(Json::Object({{answer->topic, answer->value}}));
    return {};
  }
  const auto& invocation = std::get<Invocation>(request);
  if (invocation.files.size() == 1) report.SetFile(invocation.files.front());
  return invocation.command->action(invocation, report);
}

}  // namespace

int RunProgram(const std::vector<std::string>& arguments) {
  PrepareProcess();
  const Opening opening = ReadOpening(arguments);
  Report report(opening.command, opening.wants_json, opening.logs_json);
  ReportOnTerminate(report);
  SetLogHandler([&](LogLevel level, std::string_view text) { report.console().Log(level, text); });

  const Status status = CatchExceptions([&] { return Dispatch(arguments, report); });
  if (!status) report.Fail(status.error());

  ShutDownStorage();
  SetLogHandler(nullptr);
  std::set_terminate(nullptr);
  return report.Finish();
}

}  // namespace weir::cli
