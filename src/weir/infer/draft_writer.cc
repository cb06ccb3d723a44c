#include "weir/infer/draft_writer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cstddef>
#include <ranges>

#include "weir/base/text.h"
#include "weir/document/emit.h"
#include "weir/document/placeholders.h"
#include "weir/document/regex.h"
#include "weir/model/epoch_units.h"

namespace weir {
namespace {

constexpr std::size_t kLineWidth = 100;

/// A comment has no escapes, so one with what YAML takes for a line break, or forbids, is quoted.
std::string CommentText(std::string_view text) {
  static const Regex unsafe(R"([\p{Cc}\u2028\u2029\uFEFF\uFFFE\uFFFF])");
  const std::string printable = Printable(text);
  return unsafe.Matches(printable) ? YamlString(printable) : printable;
}

/// `items[].sku` and `items.sku` are one path.
std::string WithoutBrackets(std::string path) {
  std::erase_if(path, [](char c) { return c == '[' || c == ']'; });
  return path;
}

}  // namespace

DraftWriter::DraftWriter(const Draft& draft, FieldSpelling spelling)
    : draft_(draft), spelling_(spelling) {
  for (const Field& field : draft.source.fields) CollectSettings(field, field.name);
}

void DraftWriter::CollectSettings(const Field& field, const std::string& path) {
  if (field.source_name) keys_[path] = *field.source_name;
  if (field.epoch_unit) units_[path] = EpochUnitName(*field.epoch_unit);
  const bool is_struct = field.type.kind == TypeKind::kStruct;
  for (const Field& child : field.type.children) {
    CollectSettings(child, is_struct ? path + "." + child.name : path + "[]");
  }
}

void DraftWriter::Line(std::string_view text, std::string_view comment) {
  text_.append(2 * static_cast<std::size_t>(depth_), ' ').append(text);
  if (!comment.empty()) text_ += " # " + CommentText(comment);
  text_ += '\n';
  if (!text.starts_with('#') && text.ends_with(':')) ++depth_;
}

void DraftWriter::Setting(std::string_view key, std::string_view value, std::string_view comment) {
  YamlSetting(key, YamlString(value), comment);
}

void DraftWriter::YamlSetting(std::string_view key, std::string_view yaml,
                              std::string_view comment) {
  // YAML allows a longer key only after a question mark.
  constexpr std::size_t kLongestKey = 1000;
  std::string spelled = YamlString(key);
  if (spelled.size() > kLongestKey) Line("? " + std::exchange(spelled, ""));
  Line(fmt::format("{}: {}", spelled, yaml), comment);
}

void DraftWriter::OptionalSetting(std::string_view key, std::string_view value) {
  if (!value.empty()) Setting(key, value);
}

void DraftWriter::Settings(std::string_view key, const Properties& values,
                           std::string_view comment) {
  if (values.empty()) return;
  Line(fmt::format("{}:", key), comment);
  for (const auto& [name, value] : values) Setting(name, value);
  Close();
}

void DraftWriter::JsonSetting(std::string_view key, std::string_view json) {
  Line(fmt::format("{}: |", key));
  for (const std::string_view line : Split(Trim(json), '\n')) Line(fmt::format("  {}", line));
}

void DraftWriter::Comment(std::string_view text) {
  const std::string safe = CommentText(text);
  std::string line = "#";
  for (const std::string_view word : Split(safe, ' ')) {
    if (line.size() > 1 && (2 * depth_) + line.size() + word.size() >= kLineWidth) {
      Line(std::exchange(line, "#"));
    }
    line.append(" ").append(word);
  }
  Line(line);
}

void DraftWriter::Heading() {
  Comment(fmt::format("Written by `weir init` from {}.", draft_.origin));
  Line("#");
  Line("#   " + CommentText(Trim("weir run FILE " + draft_.run_flags)));
  Line("#   weir show FILE");
}

void DraftWriter::SourceFields(std::string_view key) {
  Remarks remarks;
  for (const auto& [path, remark] : draft_.remarks) {
    std::string& joined = remarks[WithoutBrackets(path)];
    joined += (joined.empty() ? "" : "; ") + remark;
  }
  Fields(key, draft_.source.fields, "", remarks);
}

void DraftWriter::Columns(std::string_view key, const Schema& columns) {
  Fields(key, columns, "", {});
}

void DraftWriter::Fields(std::string_view key, const Schema& fields, const std::string& prefix,
                         const Remarks& remarks) {
  Line(fmt::format("{}:", key));
  for (const Field& field : fields) {
    const std::string path = prefix + field.name;
    if (const auto remark = remarks.find(path); remark != remarks.end()) Comment(remark->second);
    OneField("", field, path, remarks);
  }
  Close();
}

void DraftWriter::OneField(std::string_view key, const Field& field, const std::string& path,
                           const Remarks& remarks) {
  const Type& type = field.type;
  const bool is_item = key.empty();
  std::vector<std::string> members = spelling_.type(type);
  if (is_item) members.insert(members.begin(), "name: " + YamlString(field.name));
  if (field.required) members.emplace_back("required: true");
  const bool is_described = is_item && !field.description.empty();
  if (is_described) members.push_back("description: " + YamlString(field.description));

  if (!type.is_nested() && !is_described) {
    Line(fmt::format("{}{} {{ {} }}", key, is_item ? "-" : ":", fmt::join(members, ", ")));
    return;
  }
  if (is_item) {
    Line("- " + members.front());
    Open();
  } else {
    Line(fmt::format("{}:", key));
  }
  for (const std::string& member : members | std::views::drop(is_item ? 1 : 0)) Line(member);
  if (type.kind == TypeKind::kStruct) Fields("fields", type.children, path + ".", remarks);
  if (type.kind == TypeKind::kList)
    OneField(spelling_.element_key, type.children[0], path, remarks);
  if (type.kind == TypeKind::kMap) {
    Line("key: { type: string, required: true }");
    OneField("value", type.children[1], path, remarks);
  }
  Close();
}

void DraftWriter::SourcePathSettings() {
  if (!keys_.empty()) {
    Line("source_names:", "The keys in the record that cannot name a column.");
    for (const auto& [path, key] : keys_) {
      const std::string yaml = YamlString(key);
      YamlSetting(path, HasPlaceholder(key) ? fmt::format("{{ literal: {} }}", yaml) : yaml);
    }
    Close();
  }
  Settings("timestamp_units", units_, "What a bare number counts.");
}

void DraftWriter::RegistryLogin() {
  const RegistrySpec& registry = *draft_.source.registry;
  OptionalSetting("username", registry.username);
  OptionalSetting("password", registry.password);
  OptionalSetting("token", registry.token);
  OptionalSetting("ca_file", registry.ca_file);
}

void DraftWriter::ExplodeMapping() {
  if (!draft_.explosion) return;
  const Mapping& mapping = draft_.explosion->mapping;
  Blank();
  Comment(
      "A row for each element, so a record whose array is empty or null gives none. A column that "
      "is not listed is read from the field of its name.");
  Line("mapping:");
  Line(fmt::format("explode: {{ path: {}, as: {} }}", YamlString(mapping.explode->path.text),
                   YamlString(mapping.explode->alias.text)));
  Line("columns:");
  for (const ColumnMapping& line : mapping.columns) {
    Line(fmt::format("- {{ name: {}, from: {} }}", YamlString(line.name.text),
                     YamlString(line.from.text)));
  }
  Close(2);
}

void DraftWriter::TableAddress() {
  Setting("catalog", "hadoop", "A folder beside this file, so no catalog server is needed.");
  Setting("warehouse", kDraftWarehouse);
  Setting("database", draft_.database);
  Setting("table", draft_.name);
}

}  // namespace weir
