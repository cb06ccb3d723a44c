#include "weir/deploy/subprocess.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <thread>

namespace weir::deploy {
namespace {

constexpr std::chrono::milliseconds kPollInterval(5);
constexpr int kSignalStatus = 128;

std::unexpected<std::error_code> SystemError(int number) {
  return std::unexpected(std::error_code(number, std::generic_category()));
}

/// A stream of the child. Unlike a pipe it never fills, so neither side waits for the other.
class MemoryFile {
 public:
  MemoryFile() : descriptor_(memfd_create("weir", MFD_CLOEXEC)) {}
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  /// Negative if it could not be made.
  [[nodiscard]] int descriptor() const { return descriptor_; }

  /// Leaves the position at the start.
  [[nodiscard]] bool Fill(std::string_view bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t count =
          pwrite(descriptor_, bytes.data() + done, bytes.size() - done, static_cast<off_t>(done));
      if (count < 0) return false;
      done += static_cast<std::size_t>(count);
    }
    return true;
  }

  [[nodiscard]] std::string Content() const {
    std::string content;
    std::array<char, 16'384> block{};
    while (true) {
      const ssize_t count =
          pread(descriptor_, block.data(), block.size(), static_cast<off_t>(content.size()));
      if (count <= 0) return content;
      content.append(block.data(), static_cast<std::size_t>(count));
    }
  }

 private:
  int descriptor_;
};

/// By their numbers in the child.
using Streams = std::array<MemoryFile, 3>;

std::expected<pid_t, std::error_code> Spawn(std::vector<std::string>& command,
                                            const Streams& streams) {
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (std::size_t number = 0; number < streams.size(); ++number) {
    posix_spawn_file_actions_adddup2(&actions, streams[number].descriptor(),
                                     static_cast<int>(number));
  }
  // weir blocks and ignores some signals, which a child would inherit.
  sigset_t none;
  sigset_t all;
  sigemptyset(&none);
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0], &actions, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return SystemError(error);
  return child;
}

std::expected<int, std::error_code> AwaitStatus(pid_t child, std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (std::chrono::steady_clock::now() < deadline) {
    int status = 0;
    const pid_t ended = waitpid(child, &status, WNOHANG);
    if (ended < 0) return SystemError(errno);
    if (ended == child) {
      return WIFEXITED(status) ? WEXITSTATUS(status) : kSignalStatus + WTERMSIG(status);
    }
    std::this_thread::sleep_for(kPollInterval);
  }
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
  return SystemError(ETIMEDOUT);
}

}  // namespace

std::expected<Finished, std::error_code> RunSubprocess(std::vector<std::string> command,
                                                       std::string_view input,
                                                       std::chrono::milliseconds patience) {
  const Streams streams;
  for (const MemoryFile& stream : streams) {
    if (stream.descriptor() < 0) return SystemError(errno);
  }
  if (!streams[STDIN_FILENO].Fill(input)) return SystemError(errno);
  return Spawn(command, streams)
      .and_then([&](pid_t child) { return AwaitStatus(child, patience); })
      .transform([&](int status) {
        return Finished{.status = status,
                        .output = streams[STDOUT_FILENO].Content(),
                        .errors = streams[STDERR_FILENO].Content()};
      });
}

}  // namespace weir::deploy
