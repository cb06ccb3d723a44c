#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "weir/base/result.h"
#include "weir/connector/sink.h"
#include "weir/iceberg/catalog.h"
#include "weir/iceberg/evolution.h"
#include "weir/iceberg/properties.h"
#include "weir/model/pipeline.h"

namespace weir {

/// The table that a pipeline writes: whether it exists, fits, and is still the same one.
class IcebergTarget {
 public:
  static Result<IcebergTarget> Make(const SinkSpec& sink, const IcebergSinkSpec& spec,
                                    std::unique_ptr<iceberg::Catalog> catalog);

  /// "Iceberg table commerce.order_items in ./warehouse".
  [[nodiscard]] const std::string& description() const { return description_; }

  /// Nothing if the table is yet to be created. Once it exists, it must stay the same table.
  [[nodiscard]] Result<std::optional<iceberg::Table>> Load();
  [[nodiscard]] Result<iceberg::Table> LoadExisting();
  [[nodiscard]] Result<TargetOutlook> Inspect();
  /// Creates the table, or evolves it to fit and sets the properties that differ.
  [[nodiscard]] Status Prepare();

  /// After Prepare(): the pipeline's fields, with the table's types and ids.
  [[nodiscard]] const Schema& fields() const { return fields_; }
  /// The indexes into fields() of the key's, in the order of their ids; empty if there is no key.
  [[nodiscard]] const std::vector<int>& key() const { return key_; }
  /// The table as Prepare() left it, whose default spec the run writes.
  [[nodiscard]] const iceberg::TableMetadata& prepared() const { return prepared_; }
  [[nodiscard]] const iceberg::WriteOptions& write_options() const { return write_options_; }

  /// Fails unless files that were written with fields() may still be added to `table`.
  [[nodiscard]] Status CheckStillFits(const iceberg::TableMetadata& table) const;
  [[nodiscard]] Result<bool> Commit(const iceberg::Table& base, const iceberg::TableUpdate& update);
  /// The outage of a table whose every commit conflicts.
  [[nodiscard]] std::unexpected<Error> Busy() const;

 private:
  IcebergTarget() = default;

  Status CheckIdentity(const iceberg::TableMetadata* table);
  [[nodiscard]] Status CheckCreatable() const;
  [[nodiscard]] Result<iceberg::Table> LoadOrCreate();
  /// What is left to do to `table`; fails if that is not enough.
  [[nodiscard]] Result<iceberg::Evolution> Evolve(const iceberg::Layout& layout,
                                                  const Properties& properties,
                                                  const iceberg::TableMetadata& table) const;
  [[nodiscard]] Status Adopt(const iceberg::TableMetadata& table);
  [[nodiscard]] std::unexpected<Error> Mismatch(const std::vector<std::string>& misfits,
                                                std::string hint) const;
  [[nodiscard]] Result<iceberg::WriteOptions> OptionsFor(const iceberg::TableMetadata& table) const;

  std::unique_ptr<iceberg::Catalog> catalog_;
  iceberg::TableName name_;
  std::string description_;
  /// Where the file declares the output.
  Location declared_at_;
  IcebergSinkSpec spec_;
  iceberg::Layout layout_;
  /// Those that the file asks for.
  Properties properties_;
  std::optional<std::string> uuid_;
  Schema fields_;
  std::vector<int> key_;
  iceberg::TableMetadata prepared_;
  iceberg::WriteOptions write_options_;
};

}  // namespace weir
