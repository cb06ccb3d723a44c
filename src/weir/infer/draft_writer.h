#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weir/infer/draft.h"

namespace weir {

inline constexpr std::string_view kDraftWarehouse = "./warehouse";

/// How one kind of file writes a field.
struct FieldSpelling {
  /// `type: NAME`, and the type's parameters.
  std::vector<std::string> (*type)(const Type&);
  std::string_view element_key;
};

/// Writes the lines of a draft, and the parts that contracts and pipeline files share.
class DraftWriter {
 public:
  DraftWriter(const Draft& draft, FieldSpelling spelling);

  /// `text` is YAML. A line that ends in a colon opens a block, which lasts until Close().
  void Line(std::string_view text, std::string_view comment = {});
  /// For the other members of a list's item.
  void Open() { ++depth_; }
  void Close(int blocks = 1) { depth_ -= blocks; }
  void Setting(std::string_view key, std::string_view value, std::string_view comment = {});
  /// These two write nothing for an empty value.
  void OptionalSetting(std::string_view key, std::string_view value);
  void Settings(std::string_view key, const Properties& values, std::string_view comment = {});
  /// Lines of JSON, as one string.
  void JsonSetting(std::string_view key, std::string_view json);
  /// Wrapped over as many lines as it takes.
  void Comment(std::string_view text);
  void Blank() { text_ += '\n'; }

  /// Where the fields come from, and how to run the file.
  void Heading();
  /// The source's fields, with their remarks.
  void SourceFields(std::string_view key);
  void Columns(std::string_view key, const Schema& columns);
  /// `source_names` and `timestamp_units`.
  void SourcePathSettings();
  [[nodiscard]] bool has_source_path_settings() const { return !keys_.empty() || !units_.empty(); }
  /// All but its `url`.
  void RegistryLogin();
  void ExplodeMapping();
  /// The keys of the Iceberg table's address.
  void TableAddress();

  std::string Finish() { return std::move(text_); }

 private:
  using Remarks = std::map<std::string, std::string>;

  void YamlSetting(std::string_view key, std::string_view yaml, std::string_view comment = {});
  void CollectSettings(const Field& field, const std::string& path);
  void Fields(std::string_view key, const Schema& fields, const std::string& prefix,
              const Remarks& remarks);
  /// An item of a list of fields if `key` is empty, and otherwise a part of an array or map.
  void OneField(std::string_view key, const Field& field, const std::string& path,
                const Remarks& remarks);

  const Draft& draft_;
  FieldSpelling spelling_;
  /// By source path.
  Properties keys_;
  Properties units_;
  std::string text_;
  int depth_ = 0;
};

}  // namespace weir
