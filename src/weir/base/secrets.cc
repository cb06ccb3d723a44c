#include "weir/base/secrets.h"

#include <algorithm>
#include <array>
#include <deque>
#include <mutex>
#include <set>

#include "weir/base/text.h"

namespace weir {
namespace {

/// Masking a shorter value would garble messages, and give it away by the gaps.
constexpr std::size_t kShortest = 4;
constexpr std::size_t kMostPassing = 256;

/// So that a secret that contains another is masked whole.
struct LongestFirst {
  bool operator()(const std::string& left, const std::string& right) const {
    return left.size() == right.size() ? left < right : left.size() > right.size();
  }
};

std::mutex secrets_mutex;
std::set<std::string, LongestFirst> secrets;
/// Those of `secrets` that may be forgotten, oldest first.
std::deque<std::string> passing;

}  // namespace

void RegisterSecret(std::string_view value) {
  if (value.size() < kShortest) return;
  const std::scoped_lock lock(secrets_mutex);
  secrets.emplace(value);
  std::erase(passing, value);
}

void RegisterPassingSecret(std::string_view value) {
  if (value.size() < kShortest) return;
  const std::scoped_lock lock(secrets_mutex);
  const bool is_lasting = !secrets.emplace(value).second && std::erase(passing, value) == 0;
  if (is_lasting) return;
  passing.emplace_back(value);
  if (passing.size() <= kMostPassing) return;
  secrets.erase(passing.front());
  passing.pop_front();
}

bool NamesSecret(std::string_view setting) {
  constexpr std::array<std::string_view, 12> kEndings = {
      "password", "passphrase",  "secret",        "token",      "credential", "access-key",
      "key.pem",  "jaas.config", "authorization", "secret-key", "secret.key", "api-key"};
  const std::string name = Lowercase(setting);
  return std::ranges::any_of(kEndings, [&](auto ending) { return name.ends_with(ending); });
}

std::string MaskSecrets(std::string_view text) {
  constexpr std::string_view kMask = "***";
  std::string masked(text);
  const std::scoped_lock lock(secrets_mutex);
  for (const std::string& secret : secrets) {
    for (std::size_t at = masked.find(secret); at != std::string::npos;
         at = masked.find(secret, at + kMask.size())) {
      masked.replace(at, secret.size(), kMask);
    }
  }
  return masked;
}

}  // namespace weir
