#include "weir/export/odcs/validate.h"

#include <fmt/format.h>

#include <map>
#include <utility>
#include <vector>

#include "weir/document/json_schema.h"
#include "weir/document/regex.h"
#include "weir/export/odcs/official_schema.h"

namespace weir::odcs {
namespace {

/// Moves the properties at every depth below `element` to `flat`.
void Unnest(Node& element, std::vector<Node>& flat) {
  if (Node* items = element.Find("items")) Unnest(*items, flat);
  Node* properties = element.Find("properties");
  if (properties == nullptr) return;
  for (Node& property : std::exchange(properties->children, {})) {
    Unnest(property, flat);
    flat.push_back(std::move(property));
  }
}

Status CheckOfficialSchema(Node document) {
  // The schema asks the same of a property at any depth, and asks it twice of those in an array.
  // Side by side they get the same verdict, in a time that does not double with each array.
  if (Node* objects = document.Find("schema")) {
    for (Node& object : objects->children) {
      std::vector<Node> flat;
      Unnest(object, flat);
      if (Node* properties = object.Find("properties")) properties->children = std::move(flat);
    }
  }
  WEIR_ASSIGN(const JsonSchema schema, JsonSchema::Compile(OfficialSchema()));
  const std::vector<SchemaError> errors = schema.Validate(document);
  if (errors.empty()) return {};
  const Diagnostic& first = errors.front().diagnostic;
  return Invalid({first.violation ? first.violation->pointer : ""},
                 "the document breaks the schema of ODCS: " + first.message);
}

/// Names of one sort, each of which only one element may have.
class Claims {
 public:
  explicit Claims(std::string_view sort) : sort_(sort) {}

  /// `owner` is the element in words.
  Status Add(const Node& name, const Node& element, const std::string& owner) {
    const auto [first, is_new] = owners_.try_emplace(name.text, owner, &element);
    if (is_new) return {};
    const auto& [first_owner, first_element] = first->second;
    return Invalid(element.location, fmt::format("duplicate {} {}: a collision of {} with {} at {}",
                                                 sort_, Quoted(name.text), owner, first_owner,
                                                 ToString(first_element->location)));
  }

 private:
  std::string_view sort_;
  std::map<std::string, std::pair<std::string, const Node*>> owners_;
};

/// The id of an object or property, and all that is nested in it.
Status CheckElement(const Node& element, const std::string& owner, Claims& ids) {
  if (element["id"].text.empty()) return Invalid(element.location, owner + " has no id");
  WEIR_TRY(ids.Add(element["id"], element, owner));
  Claims names("property");
  for (const Node& property : element["properties"].items()) {
    const std::string column = fmt::format("column {} of {}", Quoted(property["name"].text), owner);
    WEIR_TRY(names.Add(property["name"], property, column));
    WEIR_TRY(CheckElement(property, column, ids));
  }
  if (!element["items"].exists()) return {};
  return CheckElement(element["items"], "the element of " + owner, ids);
}

std::string InWords(const Node& object) {
  const std::span<const Node> custom = object["customProperties"].items();
  return fmt::format("{} {}", custom.empty() ? "object" : custom.front()["value"].text,
                     Quoted(object["name"].text));
}

Status CheckSemantics(const Node& document) {
  for (const char* key : {"id", "version", "status"}) {
    if (!IsBlank(document[key].text)) continue;
    return Invalid({fmt::format("/{}", key)}, fmt::format("the document's {} is blank", key));
  }
  if (document["schema"].items().empty()) {
    return Invalid({"/schema"}, "there is nothing to export: declare at least one source or model");
  }
  Claims names("logical name");
  Claims topics("physical topic");
  Claims ids("generated id");
  for (const Node& object : document["schema"].items()) {
    const std::string owner = InWords(object);
    WEIR_TRY(names.Add(object["name"], object, owner));
    if (object["physicalType"].text == "topic" && !object["physicalName"].text.empty()) {
      WEIR_TRY(topics.Add(object["physicalName"], object, owner));
    }
    WEIR_TRY(CheckElement(object, owner, ids));
  }
  return {};
}

}  // namespace

std::unexpected<Error> Invalid(Location location, std::string message, std::string hint) {
  return Fail(ErrorKind::kInvalid, "E505_ODCS_INVALID", std::move(message), std::move(hint),
              std::move(location));
}

bool IsBlank(std::string_view text) {
  static const Regex visible(R"([^\h\v\x1c-\x1f])");
  return !visible.Matches(text);
}

Status Validate(const Node& document) {
  WEIR_TRY(CheckOfficialSchema(document));
  return CheckSemantics(document);
}

}  // namespace weir::odcs
