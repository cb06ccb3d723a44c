#include "weir/plan/changelog.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <variant>

namespace weir {
namespace {

bool RetractionMayLack(const SourcePath& path, const SourceSpec& source) {
  if (path.from_element) return false;
  // The columns after the value's fields are the record's key and its metadata.
  const int column = std::get<int>(path.steps.front());
  if (column >= std::ssize(source.fields)) return false;
  const std::string& name = source.fields[column].name;
  return source.tombstone_key.empty() ? !std::ranges::contains(source.primary_key, name)
                                      : !source.tombstone_key.contains(name);
}

void Relax(Output& output, const SourceSpec& source) {
  if (const auto* read = std::get_if<ReadOutput>(&output.origin)) {
    if (RetractionMayLack(read->from, source)) output.field.required = false;
    return;
  }
  auto& built = std::get<BuiltOutput>(output.origin);
  for (std::size_t i = 0; i < built.fields.size(); ++i) {
    Relax(built.fields[i], source);
    output.field.type.children[i] = built.fields[i].field;
  }
}

}  // namespace

void AllowBareRetractions(Plan& plan) {
  const SourceSpec& source = plan.pipeline.source;
  if (source.envelope == Envelope::kNone && source.tombstone_key.empty()) return;
  for (std::size_t i = 0; i < plan.outputs.size(); ++i) {
    Relax(plan.outputs[i], source);
    plan.pipeline.sink.fields[i] = plan.outputs[i].field;
  }
}

bool TakesOnlyKeysOfRetractions(const SinkSpec& sink) {
  return std::holds_alternative<IcebergSinkSpec>(sink.connector);
}

}  // namespace weir
