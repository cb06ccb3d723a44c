#include "sandbox.h"

#include <cstdlib>
#include <filesystem>
#include <tuple>

#include "support.h"
#include "weir/base/http.h"
#include "weir/base/result.h"
#include "weir/base/secrets.h"
#include "weir/base/text.h"

namespace weir::fuzz {
namespace {

std::string_view replies;

}  // namespace

void EnterSandbox() {
  // While TMPDIR is still set.
  std::ignore = Folder();
  clearenv();
  setenv("SET", "value", 1);
  setenv("AWS_EC2_METADATA_DISABLED", "true", 1);
}

const TempFolder& Folder() {
  static const TempFolder folder;
  return folder;
}

bool IsInFolder(const std::string& path) {
  return path.starts_with(Folder() / "") && !path.contains("..");
}

std::string PutFile(std::string_view name, std::string_view bytes) {
  // A file that is truncated and written again is flushed to the disk.
  std::filesystem::remove(Folder() / name);
  return Folder().Write(name, bytes);
}

void ScriptReplies(std::string_view script) { replies = script; }

// The linker puts these three in the place of weir's own: see CMakeLists.txt.

Result<HttpResponse> SendToScript(HttpClient*, const HttpRequest&) asm("__wrap_" WEIR_SEND);
Result<std::string> ReadInFolder(const std::string&) asm("__wrap_" WEIR_READ_TEXT_FILE);
Result<std::string> ReadAnywhere(const std::string&) asm("__real_" WEIR_READ_TEXT_FILE);
void RegisterForAWhile(std::string_view) asm("__wrap_" WEIR_REGISTER_SECRET);

Result<HttpResponse> SendToScript(HttpClient* /*client*/, const HttpRequest& /*request*/) {
  constexpr std::size_t kDigits = 3;
  const std::string_view reply = TakePart(replies);
  if (reply.size() < kDigits) return Fail(ErrorKind::kUnavailable, "http-unreachable", "no reply");
  return HttpResponse{.status = static_cast<int>(ParseInt64(reply.substr(0, kDigits)).value_or(0)),
                      .body = std::string(reply.substr(kDigits))};
}

Result<std::string> ReadInFolder(const std::string& path) {
  return ReadAnywhere(IsInFolder(path) ? path : Folder() / "missing");
}

/// Else each input's secrets would slow all later ones.
void RegisterForAWhile(std::string_view secret) { RegisterPassingSecret(secret); }

}  // namespace weir::fuzz
