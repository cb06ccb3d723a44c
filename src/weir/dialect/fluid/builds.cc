#include "weir/dialect/fluid/builds.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "weir/base/text.h"

namespace weir::fluid {

Nodes BuildsOf(const Node& contract) {
  Nodes builds;
  if (contract["build"].exists()) builds.push_back(&contract["build"]);
  for (const Node& build : contract["builds"].items()) builds.push_back(&build);
  return builds;
}

Result<Nodes> SelectBuilds(const Nodes& builds, const std::optional<std::string>& wanted) {
  if (!wanted) return builds;
  std::vector<std::string> ids;
  for (const Node* build : builds) {
    const Node& id = (*build)["id"];
    if (!id.exists()) continue;
    if (id.text == *wanted) return Nodes{build};
    ids.push_back(Printable(id.text));
  }
  return Fail(ErrorKind::kUsage, "unknown-build",
              fmt::format("the contract has no build {}; {}", Quoted(*wanted),
                          ids.empty() ? "no build in it has an id"
                                      : fmt::format("it has: {}", fmt::join(ids, ", "))),
              DidYouMean(*wanted, ids));
}

}  // namespace weir::fluid
