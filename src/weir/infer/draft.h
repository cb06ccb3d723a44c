#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "weir/model/pipeline.h"

namespace weir {

/// Rows that are made of the elements of one array.
struct Explosion {
  Mapping mapping;
  Schema columns;
};

/// All that goes into a new contract. Addresses are as the file is to spell them: with
/// placeholders for secrets, and paths that start at the file.
struct Draft {
  /// Of the pipeline and of its table. An identifier.
  std::string name;
  std::string database = "default";
  /// Where the fields come from: "the Avro schema order.avsc".
  std::string origin;
  /// Its `fields` are named by identifiers.
  SourceSpec source;
  /// Of a Fluss source, by the Java client's names.
  Properties fluss_properties;
  /// What the reader should know of the source's address; empty if nothing.
  std::string source_remark;
  /// By source path.
  std::map<std::string, std::string> remarks;
  std::optional<Explosion> explosion;
  /// What follows `weir run FILE` in a first run, as a shell takes it.
  std::string run_flags;
};

/// Whether FLUID can name the source. Otherwise the draft becomes a pipeline file.
bool FitsContract(const Draft& draft);

/// Both are YAML with comments.
std::string WriteContract(const Draft& draft);
std::string WritePipelineFile(const Draft& draft);

/// Where the rows land, from the folder of the file.
std::string TargetPath(const Draft& draft);

}  // namespace weir
