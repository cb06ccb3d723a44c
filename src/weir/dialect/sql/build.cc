#include "weir/dialect/sql/build.h"

#include <fmt/format.h>

#include <filesystem>
#include <string>
#include <system_error>
#include <utility>

#include "weir/dialect/fluid/columns.h"
#include "weir/dialect/fluid/stream.h"
#include "weir/dialect/source_paths.h"
#include "weir/document/placeholders.h"
#include "weir/document/text_file.h"

namespace weir::sql {
namespace {

/// A node keeps only where it begins, so its file is read again, unless that is a pipe.
Places PlacesOf(const Node& sql) {
  std::error_code ignored;
  const std::string& file = sql.location.file;
  const bool is_readable = !sql.from_flag && std::filesystem::is_regular_file(file, ignored);
  return {sql.text, sql.location, is_readable ? ReadTextFile(file).value_or("") : ""};
}

Target TargetOf(const Node& expose) {
  const Node& location = expose["binding"]["location"];
  const Expansion database = ExpandPlaceholders(location["database"].text);
  const Node& columns = expose["contract"]["schema"];
  Target target{.names = {expose["exposeId"].text},
                .database = database.unset.empty() ? database.text : "",
                .required = fluid::ReadPrimaryKey(columns)};
  for (const std::string_view key : {"table", "topic"}) {
    Expansion name = ExpandPlaceholders(location[key].text);
    target.has_unknown_name = target.has_unknown_name || !name.unset.empty();
    target.names.push_back(std::move(name.text));
  }
  for (const Node& column : columns.items()) {
    target.columns.push_back(column["name"].text);
    if (column["required"].is_true()) target.required.push_back(column["name"].text);
  }
  return target;
}

/// Returns whether the build is one whose `sql` can be read.
bool CheckShape(SettingsReader& reader, const Node& build, std::size_t outputs) {
  const Node& properties = build["properties"];
  const Node& language = properties["language"];
  const bool is_sql = !language.exists() || language.text == "sql" || language.text == "flink_sql";
  if (!is_sql) {
    reader.Refuse(language, "the language " + Quoted(language.text),
                  "write the statement in Flink SQL, with language: flink_sql");
  }
  const Node& mapping = properties["mapping"];
  if (mapping.exists()) {
    reader.Blame(mapping, {.code = "conflicting-settings",
                           .message = "'sql' and 'mapping' exclude each other",
                           .location = mapping.key_location,
                           .hint = "each says how the rows are made; remove one of them"});
  }
  if (outputs > 1) {
    reader.Refuse(build["outputs"], "'sql' with several outputs",
                  "a statement fills one table; give each output its own build");
  }
  const Node& sql = properties["sql"];
  return is_sql && !mapping.exists() && outputs == 1 && sql.is_string() && !reader.IsBlamed(sql);
}

}  // namespace

std::optional<Translation> ReadBuild(SettingsReader& reader, const Node& build,
                                     const std::optional<SourceSpec>& source,
                                     std::span<const Node* const> exposes) {
  if (!CheckShape(reader, build, exposes.size()) || !source) return std::nullopt;
  const Target target = TargetOf(*exposes.front());
  // The reader of the expose reports that.
  if (target.columns.empty()) return std::nullopt;
  const Node& sql = build["properties"]["sql"];
  Diagnostics found;
  std::optional<Translation> translation =
      Translate(sql.text, PlacesOf(sql), *source, target, found);
  // Every other command either runs it on Flink, refuses it, or does not make rows.
  if (translation && translation->query && reader.is_offline() && !reader.needs().flink) {
    const bool is_table = (*exposes.front())["binding"]["format"].text == "iceberg";
    found.AddWarning("needs-flink", translation->query->location,
                     fmt::format("the SQL has {}, so only Flink runs it, and checks its types",
                                 translation->query->beyond_mapping),
                     is_table ? "run it with `weir run --engine flink` or `weir apply`"
                              : "Flink writes only Iceberg tables; make the output one, or keep "
                                "the SQL to a mapping");
  }
  for (const Diagnostic& finding : found.all()) reader.Blame(sql, finding);
  return translation;
}

std::optional<Pipeline> SketchBuild(const Node& build, const Node& expose) {
  const Overrides none;
  Diagnostics ignored;
  SettingsReader reader(none, Needs(), ignored);
  const Node& properties = build["properties"];
  const Node* const output = &expose;
  std::optional<SourceSpec> source = fluid::ReadStream(reader, properties["stream"], Node());
  std::optional<Translation> rows = ReadBuild(reader, build, source, {&output, 1});
  std::optional<Schema> fields = fluid::ReadColumns(reader, expose["contract"]["schema"]);
  if (!rows || !fields) return std::nullopt;
  ApplySourcePaths(reader, properties["parameters"]["weir"], rows->mapping, *source);
  source->primary_key.clear();
  return Pipeline{.source = *std::move(source),
                  .mapping = std::move(rows->mapping),
                  .sink = {.connector = ConsoleSinkSpec(),
                           .format = JsonFormat(),
                           .fields = *std::move(fields)},
                  .query = std::move(rows->query)};
}

}  // namespace weir::sql
