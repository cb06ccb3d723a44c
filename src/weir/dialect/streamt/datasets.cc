#include "weir/dialect/streamt/datasets.h"

#include <fmt/format.h>

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "weir/dialect/streamt/scalars.h"

namespace weir::streamt {
namespace {

/// An empty string counts as a key that was left out.
bool HasText(const Node& node) { return node.is_string() && !node.text.empty(); }

std::vector<std::string> Texts(const Node& list) {
  std::vector<std::string> texts;
  for (const Node& item : list.items()) texts.push_back(item.text);
  return texts;
}

Dataset ReadCommonKeys(const Node& declaration, DatasetKind kind, ProjectFiles& files) {
  Dataset dataset{.kind = kind,
                  .name = declaration["name"].text,
                  .description = TextOf(declaration["description"]),
                  .tags = Texts(declaration["tags"]),
                  .location = declaration["name"].location};
  files.GuardLine(dataset.location);
  return dataset;
}

/// Of a `columns` list, or of a contract's, whose columns say `nullable` or nothing.
std::vector<DatasetColumn> ReadColumns(const Node& list, bool in_contract, ProjectFiles& files) {
  std::vector<DatasetColumn> columns;
  for (const Node& item : list.items()) {
    DatasetColumn column{.name = item["name"].text,
                         .declared_type = TextOf(item["type"]),
                         .description = TextOf(item["description"]),
                         .classification = TextOf(item["classification"]),
                         .location = item["name"].location};
    if (!in_contract) {
      column.required = FlagOf(item["required"]).value_or(false);
    } else if (const std::optional<bool> nullable = FlagOf(item["nullable"])) {
      column.required = !*nullable;
    }
    files.GuardLine(column.location);
    columns.push_back(std::move(column));
  }
  return columns;
}

void Classify(Dataset& model, const Node& classifications, ProjectFiles& files) {
  std::map<std::string_view, const Node*> by_column;
  for (const Node& member : classifications.members()) by_column.emplace(member.key, &member);
  for (DatasetColumn& column : model.columns) {
    const auto found = by_column.find(column.name);
    if (found == by_column.end()) continue;
    const Node& classification = *found->second;
    if (column.classification && *column.classification != classification.text) {
      files.AddError(classification.location,
                     fmt::format("the column {} of the model {} has conflicting classifications: "
                                 "'{}' on line {}, and '{}' under 'security'",
                                 Quoted(column.name), Quoted(model.name), *column.classification,
                                 column.location.line, classification.text),
                     {}, kExportError);
    }
    column.classification = classification.text;
  }
}

bool IsSink(const Node& model) {
  if (const auto materialized = TextOf(model["materialized"])) return *materialized == "sink";
  const Node& from = model["from"];
  return (from.is_string() || !from.items().empty()) && !HasText(model["sql"]);
}

std::string TopicName(const Node& model, ProjectFiles& files) {
  const Node& topic = (model["topic"].is_object() ? model : model["advanced"])["topic"]["name"];
  const Node& alias = model["gateway"]["virtual_topic"]["name"];
  const bool is_virtual =
      TextOf(model["materialized"]).value_or("virtual_topic") == "virtual_topic";
  if (!is_virtual || !HasText(alias)) return (HasText(topic) ? topic : model["name"]).text;
  if (HasText(topic) && topic.text != alias.text) {
    files.AddNotice(topic.location,
                    fmt::format("the model {} is exported as its virtual topic {}, not as {}",
                                Quoted(model["name"].text), Quoted(alias.text), Quoted(topic.text)),
                    "streamt wants the two names to be the same");
  }
  return alias.text;
}

}  // namespace

Dataset ReadSource(const Node& source, ProjectFiles& files) {
  Dataset dataset = ReadCommonKeys(source, DatasetKind::kSource, files);
  dataset.physical_type = "topic";
  dataset.physical_name = source["topic"].text;
  const Node& columns = source["columns"];
  dataset.columns = ReadColumns(columns.items().empty() ? source["schema"]["fields"] : columns,
                                /*in_contract=*/false, files);
  return dataset;
}

Dataset ReadModel(const Node& model, ProjectFiles& files) {
  Dataset dataset = ReadCommonKeys(model, DatasetKind::kModel, files);
  if (HasText(model["macro"]) && HasText(model["sql"])) {
    files.AddError(model["macro"].key_location,
                   fmt::format("the model {} has both 'macro' and 'sql'", Quoted(dataset.name)),
                   "remove one of them");
  }
  if (!IsSink(model)) {
    dataset.physical_type = "topic";
    dataset.physical_name = TopicName(model, files);
  }
  const Node& contract = model["contract"];
  if (contract.is_object()) dataset.contract_enforced = FlagOf(contract["enforced"]).value_or(true);
  dataset.columns = ReadColumns((contract.is_object() ? contract : model)["columns"],
                                contract.is_object(), files);
  Classify(dataset, model["security"]["classification"], files);
  dataset.primary_key = Texts(model["primary_key"]);
  return dataset;
}

}  // namespace weir::streamt
