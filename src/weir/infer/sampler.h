#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "weir/base/result.h"
#include "weir/model/type.h"

namespace weir {

struct InferredFields {
  /// Each name is an identifier, and unique among its siblings in any case. `source_name` is set
  /// where the record's key is another.
  Schema fields;
  /// Why a field has its type, where that is not evident; by its path of names, as in
  /// `items.sku`. A remark on an array or map may be about what it holds.
  std::map<std::string, std::string> remarks;
};

/// Finds the fields that take every JSON record that it is shown, with no value changed.
class JsonSampler {
 public:
  JsonSampler();
  ~JsonSampler();

  /// Fails, and learns nothing, if no fields could take `record`. The error names no place.
  Status Add(std::string_view record);

  [[nodiscard]] std::int64_t record_count() const;
  /// Fails if the records had no field at all.
  [[nodiscard]] Result<InferredFields> Finish() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace weir
