#include "weir/deploy/kubectl.h"

#include <fmt/format.h>

#include <chrono>
#include <nlohmann/json.hpp>

#include "weir/base/secrets.h"
#include "weir/base/text.h"
#include "weir/deploy/json_at.h"
#include "weir/deploy/subprocess.h"

namespace weir::deploy {
namespace {

using nlohmann::json;

constexpr std::chrono::seconds kPatience(60);
constexpr std::size_t kMostErrorCharacters = 2000;

/// The contract wins over whoever has since changed one of its fields.
std::vector<std::string> ApplyArguments(bool dry_run) {
  return {"apply",
          "--server-side",
          "--field-manager=weir",
          "--force-conflicts",
          "--validate=strict",
          dry_run ? "--dry-run=server" : "--dry-run=none",
          "--filename=-"};
}

/// On one line, without the log lines in which kubectl repeats itself: "E0102 15:04:05.000000 ...".
std::string Complaint(const Finished& finished) {
  std::string text;
  for (const std::string_view line : Split(finished.errors, '\n')) {
    const bool is_log = line.size() > 5 && line[5] == ' ' && ParseInt64(line.substr(1, 4));
    if (is_log || Trim(line).empty()) continue;
    text += fmt::format("{}{}", text.empty() ? "" : " ", Trim(line));
  }
  if (text.empty()) return fmt::format("it ended with status {}", finished.status);
  return Printable(MaskSecrets(text), kMostErrorCharacters);
}

std::string HintFor(std::string_view complaint) {
  if (complaint.contains("doesn't have a resource type")) {
    return "install the Flink Kubernetes Operator in this cluster";
  }
  if (complaint.contains("flinkVersion")) return "use an operator that knows Flink 2.1";
  return "check the context in your kubeconfig, the namespace, and your rights there";
}

}  // namespace

Result<json> Kubectl::Get(std::string_view resource, std::string_view name) const {
  return Run(fmt::format("read {} {}", resource, Printable(name)),
             {"get", "--ignore-not-found", fmt::format("{}/{}", resource, name)});
}

Result<json> Kubectl::List(std::string_view resource) const {
  WEIR_ASSIGN(const json list,
              Run(fmt::format("list {}", resource), {"get", std::string(resource)}));
  const json& items = JsonAt(list, "/items");
  return items.is_array() ? items : json::array();
}

Status Kubectl::Apply(std::string_view what, std::string_view manifest) const {
  WEIR_TRY(Run(fmt::format("apply {}", what), ApplyArguments(/*dry_run=*/false), manifest));
  return {};
}

Result<json> Kubectl::DryRun(std::string_view what, std::string_view manifest) const {
  return Run(fmt::format("validate {}", what), ApplyArguments(/*dry_run=*/true), manifest);
}

std::string Kubectl::Place() const {
  return Printable(fmt::format("namespace {} of context {}", namespace_, context_));
}

Result<json> Kubectl::Run(const std::string& purpose, const std::vector<std::string>& arguments,
                          std::string_view input) const {
  std::vector<std::string> command = {"kubectl"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  // A value in its flag's own word cannot be taken for another flag.
  command.insert(command.end(),
                 {"--context=" + context_, "--namespace=" + namespace_, "--output=json"});
  const auto failed = [&](std::string_view cause, std::string hint) {
    return Fail(ErrorKind::kExternal, "kubectl-failed",
                fmt::format("kubectl could not {} in {}: {}", purpose, Place(), cause),
                std::move(hint));
  };

  const auto finished = RunSubprocess(std::move(command), input, kPatience);
  if (!finished && finished.error() == std::errc::timed_out) {
    return failed(fmt::format("it did not end within {} s", kPatience.count()),
                  "check that the cluster answers, and that kubectl is not waiting for a login");
  }
  if (!finished) {
    return Fail(ErrorKind::kExternal, "kubectl-missing",
                "cannot run kubectl: " + finished.error().message(),
                "install kubectl 1.25 or later in a folder of PATH");
  }
  if (finished->status != 0) return failed(Complaint(*finished), HintFor(finished->errors));
  if (Trim(finished->output).empty()) return json();
  json printed = json::parse(finished->output, nullptr, /*allow_exceptions=*/false);
  if (!printed.is_object()) {
    return failed("it printed no JSON object", "check which kubectl comes first in PATH");
  }
  return printed;
}

}  // namespace weir::deploy
