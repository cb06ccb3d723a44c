#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "weir/base/result.h"
#include "weir/model/flink.h"

namespace weir::deploy {

/// The kubectl on PATH, in the context and the namespace of a deployment.
class Kubectl {
 public:
  explicit Kubectl(const FlinkDeployment& deployment)
      : context_(deployment.context), namespace_(deployment.kube_namespace) {}

  /// Null if there is none.
  [[nodiscard]] Result<nlohmann::json> Get(std::string_view resource, std::string_view name) const;
  /// An array.
  [[nodiscard]] Result<nlohmann::json> List(std::string_view resource) const;

  /// Has the server apply one manifest, which `what` names, with strict validation.
  [[nodiscard]] Status Apply(std::string_view what, std::string_view manifest) const;
  /// The object that Apply() would leave.
  [[nodiscard]] Result<nlohmann::json> DryRun(std::string_view what,
                                              std::string_view manifest) const;

  /// "namespace x of context y".
  [[nodiscard]] std::string Place() const;

 private:
  /// What it prints, or null. `purpose` completes "kubectl could not".
  [[nodiscard]] Result<nlohmann::json> Run(const std::string& purpose,
                                           const std::vector<std::string>& arguments,
                                           std::string_view input = {}) const;

  std::string context_;
  std::string namespace_;
};

}  // namespace weir::deploy
