#include "weir/cli/commands/status_job.h"

#include <algorithm>
#include <utility>

#include "weir/cli/job.h"
#include "weir/connector/infer.h"
#include "weir/dialect/load.h"
#include "weir/plan/check.h"

namespace weir::cli {
namespace {

class StatusLoader {
 public:
  explicit StatusLoader(const Invocation& invocation) : invocation_(&invocation) {}

  Result<std::vector<Plan>> Load(Needs needs, Diagnostics& diagnostics) {
    const auto infer = [this](const SourceSpec& source) { return Infer(source); };
    WEIR_ASSIGN(const Job job, LoadJob(invocation_->files.front(), invocation_->overrides, needs,
                                       infer, diagnostics));
    std::vector<Plan> plans;
    for (const Pipeline& pipeline : job) {
      // A mapping cannot be held against fields that are unknown.
      Diagnostics unfounded;
      std::optional<Plan> plan = CheckPipeline(pipeline, uninferred_ ? unfounded : diagnostics);
      if (!plan) plan.emplace().pipeline = pipeline;
      plans.push_back(*std::move(plan));
    }
    return plans;
  }

  /// Why a source did not give its fields.
  [[nodiscard]] const std::optional<Error>& uninferred() const { return uninferred_; }

 private:
  Result<SourceShape> Infer(const SourceSpec& source) {
    if (!uninferred_) {
      Result<SourceShape> shape = InferSourceFields(source);
      if (shape) return shape;
      uninferred_ = shape.error();
    }
    // Reading a target's positions takes no columns, so any will do.
    SourceShape stand_in;
    stand_in.fields.emplace_back().name = "unknown";
    return stand_in;
  }

  const Invocation* invocation_;
  std::optional<Error> uninferred_;
};

}  // namespace

Result<StatusJob> LoadStatusJob(const Invocation& invocation, Report& report) {
  StatusLoader loader(invocation);
  StatusJob job;
  Diagnostics diagnostics;
  WEIR_ASSIGN(job.plans, loader.Load({.source = true, .target = true}, diagnostics));
  if (diagnostics.has_errors()) {
    job.source_fault =
        *std::ranges::find(diagnostics.all(), Severity::kError, &Diagnostic::severity);
    diagnostics = {};
    WEIR_ASSIGN(job.plans, loader.Load({.target = true}, diagnostics));
  }
  if (loader.uninferred()) {
    if (diagnostics.has_errors()) return std::unexpected(*loader.uninferred());
    job.source_fault = *loader.uninferred();
  }
  WEIR_ASSIGN(job.plans, PickPlans(invocation, std::move(job.plans), diagnostics, report));
  WEIR_TRY(CheckOneBuild(job.plans));
  return job;
}

}  // namespace weir::cli
