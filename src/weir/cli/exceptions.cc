#include "weir/cli/exceptions.h"

#include <exception>
#include <new>
#include <string>
#include <system_error>

#include "weir/base/text.h"

namespace weir::cli {

std::unexpected<Error> CurrentException() {
  std::string cause = "an unknown failure";
  try {
    if (std::current_exception()) throw;
  } catch (const std::bad_alloc&) {
    return Fail(ErrorKind::kExternal, "out-of-memory", "the system has no more memory for weir",
                "lower --threads or --memory-limit; what was committed is safe");
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::resource_unavailable_try_again) {
      return Fail(ErrorKind::kExternal, "out-of-memory", "the system gives weir no more threads",
                  "lower --threads, or raise the limits on memory and processes; what was "
                  "committed is safe");
    }
    cause = Printable(error.what());
  } catch (const std::exception& exception) {
    cause = Printable(exception.what());
  } catch (...) {
    cause = "an unknown exception";
  }
  return Fail(ErrorKind::kExternal, "internal-error", "weir stopped on " + cause,
              "this is a fault in weir, so please report it; what was committed is safe");
}

Status CatchExceptions(const std::function<Status()>& action) {
  try {
    return action();
  } catch (...) {
    return CurrentException();
  }
}

}  // namespace weir::cli
