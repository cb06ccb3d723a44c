#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "weir/base/result.h"
#include "weir/columnar/batch.h"
#include "weir/columnar/builder.h"
#include "weir/format/decoder.h"
#include "weir/format/record.h"
#include "weir/plan/plan.h"

namespace weir {

/// Decodes records, with their keys and metadata, into the columns of Plan::source.
class RecordDecoder {
 public:
  /// The plan must outlive the decoder.
  static Result<RecordDecoder> Make(const Plan& plan,
                                    const std::shared_ptr<registry::Registry>& registry);

  /// After kUnavailable, the same records may be passed again.
  [[nodiscard]] Result<Batch> Decode(std::span<const Record> records);

 private:
  /// The value or the key, as one struct column.
  struct Part {
    explicit Part(const Schema& fields) : field{.type = Type::Struct(fields)}, structs(field) {}

    Field field;
    ColumnBuilder structs;
    /// Null for the value of a source that holds columns.
    std::unique_ptr<Decoder> decoder;
  };

  explicit RecordDecoder(const SourceSpec& source) : source_(&source) {}

  [[nodiscard]] Status AddPart(const Format& format, const FormatContext& context,
                               const Schema& fields);
  void Truncate(std::int32_t rows);
  /// For a source that holds columns: one row for each record, of its key and metadata alone.
  [[nodiscard]] Result<Batch> DecodeSurroundings(std::span<const Record> records);
  [[nodiscard]] Status FinishColumns(Batch& batch);
  [[nodiscard]] std::vector<const ColumnBuilder*> Builders() const;
  /// Returns the rows that are tombstones, and delete a key.
  [[nodiscard]] Result<std::vector<std::int32_t>> AppendAll(std::span<const Record> records,
                                                            Batch& batch);
  [[nodiscard]] std::optional<Fault> Append(const Record& record);
  /// A null row, with the record's key and metadata.
  [[nodiscard]] std::optional<Fault> AppendTombstone(const Record& record);
  /// For a record that gave no row.
  [[nodiscard]] bool IsTombstone(const Record& record) const;
  /// Says in the reason which other format the message seems to be of.
  void AddResemblance(std::string_view message, const Format& format, Fault& fault) const;
  /// The key and the metadata, for one row.
  [[nodiscard]] std::optional<Fault> AppendSurroundings(const Record& record);
  [[nodiscard]] std::optional<Fault> AppendKey(const KeySpec& spec, const Record& record);
  [[nodiscard]] std::optional<Fault> AppendMetadata(MetadataKind kind, const Record& record,
                                                    ColumnBuilder& column) const;

  const SourceSpec* source_;
  /// The value, then the key if the plan has one.
  std::vector<std::unique_ptr<Part>> parts_;
  std::vector<ColumnBuilder> metadata_;
  std::vector<Verdict> adjusted_;
};

}  // namespace weir
