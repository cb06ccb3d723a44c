#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "weir/base/result.h"
#include "weir/columnar/batch.h"
#include "weir/columnar/builder.h"
#include "weir/format/context.h"
#include "weir/model/format.h"

namespace weir {

/// A record's key or value.
struct Message {
  std::string_view bytes;
  /// As Record::writer_schema.
  std::string_view writer_schema;
};

/// Decodes messages of one format into a struct column. One thread uses it.
class Decoder {
 public:
  virtual ~Decoder() = default;

  /// Appends a struct for each row of the message, which is one unless the message is a container,
  /// and a verdict to `adjusted` for each value that it rounded or cut. After a fault, the caller
  /// truncates the column. An ExpansionGuard may break it off at any append, by an exception.
  [[nodiscard]] virtual std::optional<Fault> Append(const Message& message,
                                                    std::vector<Verdict>& adjusted) = 0;
};

/// Fails if a schema in the options is wrong, or cannot give the column's fields. The column must
/// outlive the decoder, and stay where it is.
Result<std::unique_ptr<Decoder>> MakeDecoder(const Format& format, const FormatContext& context,
                                             ColumnBuilder& structs);

}  // namespace weir
