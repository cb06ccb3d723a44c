#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "weir/model/pipeline.h"
#include "weir/model/type.h"

namespace weir {

/// The index of a struct's field, or the key of a map's entry.
using PathStep = std::variant<int, std::string>;

struct SourcePath {
  /// The steps start at the exploded element. Otherwise the first is an index into Plan::source.
  bool from_element = false;
  std::vector<PathStep> steps;
  /// As a contract spells it.
  std::string text;
};

/// A column, or a field of a built struct, that is read whole from one path.
struct ReadOutput {
  SourcePath from;
  /// What the path leads to. `required` also accounts for everything on the way there.
  Field source;
  /// Applied first. The result fits, or widens to, the output's type.
  std::optional<Type> cast;
};

struct Output;

/// A struct that is put together field by field.
struct BuiltOutput {
  /// The optional source struct with which it is null; without one it never is.
  std::optional<SourcePath> null_with;
  std::vector<Output> fields;
};

struct Output {
  Field field;
  std::variant<ReadOutput, BuiltOutput> origin;
};

/// A pipeline whose paths are resolved and whose types are known to fit.
struct Plan {
  Pipeline pipeline;
  /// The value's fields, then the key's with their prefix, then the metadata columns.
  Schema source;
  /// The array whose elements become rows.
  std::optional<SourcePath> explode;
  /// One for each of `pipeline.sink.fields`, in that order; none if a query makes the rows.
  std::vector<Output> outputs;
};

}  // namespace weir
