#include "sandbox.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <span>
#include <tuple>
#include <utility>

#include "support.h"
#include "weir/base/http.h"
#include "weir/base/result.h"
#include "weir/base/secrets.h"
#include "weir/base/text.h"
#include "weir/fluss/socket.h"

namespace weir::fuzz {
namespace {

using fluss::Socket;
using Moved = Socket::Outcome<std::size_t>;

struct Stream {
  std::string_view bytes;
  std::size_t piece = 0;
  bool has_waited = false;
};

std::string_view replies;
Stream stream;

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

void ScriptStream(std::string_view bytes, std::size_t piece) {
  stream = {.bytes = bytes, .piece = piece};
}

// The linker puts these in the place of weir's own: see CMakeLists.txt.

Result<HttpResponse> SendToScript(HttpClient*, const HttpRequest&) asm("__wrap_" WEIR_SEND);
Socket::Outcome<bool> ConnectAtOnce(Socket*) asm("__wrap_" WEIR_SOCKET_CONNECT);
Moved SendNowhere(Socket*, std::string_view, std::string_view) asm("__wrap_" WEIR_SOCKET_SEND);
Moved ReceiveFromScript(Socket*, std::span<char>) asm("__wrap_" WEIR_SOCKET_RECEIVE);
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

Socket::Outcome<bool> ConnectAtOnce(Socket* /*socket*/) { return true; }

Moved SendNowhere(Socket* /*socket*/, std::string_view first, std::string_view second) {
  return first.size() + second.size();
}

Moved ReceiveFromScript(Socket* /*socket*/, std::span<char> room) {
  if (!std::exchange(stream.has_waited, !stream.has_waited)) return 0;
  if (stream.bytes.empty()) return std::unexpected("it closed the connection");
  const std::size_t count = stream.bytes.copy(room.data(), std::min(room.size(), stream.piece));
  stream.bytes.remove_prefix(count);
  return count;
}

Result<std::string> ReadInFolder(const std::string& path) {
  return ReadAnywhere(IsInFolder(path) ? path : Folder() / "missing");
}

/// Else each input's secrets would slow all later ones.
void RegisterForAWhile(std::string_view secret) { RegisterPassingSecret(secret); }

}  // namespace weir::fuzz
