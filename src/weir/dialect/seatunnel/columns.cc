#include "weir/dialect/seatunnel/columns.h"

#include <fmt/format.h>

#include <utility>
#include <variant>
#include <vector>

#include "weir/dialect/addresses.h"
#include "weir/model/format_traits.h"

namespace weir::seatunnel {

Status InferColumns(SettingsReader& reader, const FieldInference& infer, const Node& block,
                    SourceTable& table) {
  SourceSpec& source = table.source;
  const auto report = [&](Diagnostic diagnostic) {
    diagnostic.location = source.location;
    reader.Blame(block, std::move(diagnostic));
  };
  const auto warn_unchecked = [&](std::string_view reason) {
    report({.code = "not-checked",
            .message = fmt::format("the columns of {} were not checked: {}",
                                   Quoted(ToString(table.id)), reason),
            .hint = "`weir plan` asks the source, and checks them",
            .severity = Severity::kWarning});
  };
  const auto* file = std::get_if<FileSourceSpec>(&source.connector);
  const bool has_schema = HasOwnSchema(source.format);
  if (reader.is_offline() && !has_schema && (file == nullptr || IsOnS3(file->path))) {
    warn_unchecked("only the server knows them");
    return {};
  }
  Result<SourceShape> shape = infer(source);
  if (shape) {
    source.fields = std::move(shape->fields);
    SetLocations(source.fields, source.location);
    if (!shape->primary_key.empty()) {
      source.primary_key = std::move(shape->primary_key);
      source.yields_changes = true;
    }
  } else if (reader.is_offline() && !has_schema && shape.error().code != "cannot-infer") {
    // The input need not be there yet.
    warn_unchecked(shape.error().message);
  } else if (shape.error().kind == ErrorKind::kInvalid) {
    report(shape.error());
  } else if (!reader.has_errors()) {
    return std::unexpected(std::move(shape).error());
  }
  return {};
}

Schema PickColumns(SettingsReader& reader, const Node& block, const Schema& fields,
                   std::span<const Written> names) {
  Schema picked;
  if (names.empty()) {
    for (const Field& field : fields) picked.push_back(AsOutput(field));
  }
  if (names.empty() || fields.empty()) return picked;
  for (const Written& name : names) {
    const std::optional<int> index = FindField(fields, name.text);
    if (!index) {
      reader.Blame(block, {.code = "unknown-source",
                           .message = "the table has no column " + Quoted(name.text),
                           .location = name.location,
                           .hint = SuggestChoice(name.text, FieldNames(fields))});
    } else if (FindField(picked, name.text)) {
      reader.Blame(block, {.code = "bad-setting",
                           .message = Quoted(name.text) + " is in the list already",
                           .location = name.location});
    } else {
      picked.push_back(AsOutput(fields[*index]));
      picked.back().location = name.location;
    }
  }
  return picked.size() == names.size() ? picked : Schema();
}

}  // namespace weir::seatunnel
