#include "weir/dialect/source_paths.h"

#include <fmt/format.h>

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "weir/document/regex.h"

namespace weir {
namespace {

/// The step into an array's element or a map's value.
constexpr std::string_view kInside = "[]";

/// Names, and kInside for `[]` or `['key']`. Empty if `path` is none.
std::vector<std::string> SplitPath(std::string_view path) {
  static const Regex step(R"(\G(?:(?:\A|(?!\A)\.)([^.\[\]]+)|(?!\A)\[(?:'[^']*')?\]))");
  std::vector<std::string> steps;
  std::size_t length = 0;
  for (const Regex::Match& match : step.FindAll(path)) {
    steps.emplace_back(match[1].empty() ? kInside : match[1]);
    length += match[0].size();
  }
  return length == path.size() ? steps : std::vector<std::string>();
}

bool IsCollection(const Field& field) {
  return field.type.kind == TypeKind::kList || field.type.kind == TypeKind::kMap;
}

/// Passes through every array and map.
Field& Innermost(Field& field) {
  return IsCollection(field) ? Innermost(field.type.children.back()) : field;
}

class SourcePaths {
 public:
  SourcePaths(SettingsReader& reader, const Mapping& mapping, SourceSpec& source)
      : reader_(reader), source_(source) {
    for (Field& field : source.fields) roots_.emplace(field.name, Target{&field, true});
    if (source.key) {
      const bool has_keys = !std::holds_alternative<RawFormat>(source.key->format);
      for (Field& field : source.key->fields) {
        roots_.emplace(source.key->prefix + field.name, Target{&field, has_keys});
      }
    }
    if (mapping.explode) {
      const Result<Target> array = Resolve(mapping.explode->path.text + std::string(kInside));
      roots_.emplace(mapping.explode->alias.text, array.value_or(Target()));
    }
  }

  void SetUnit(const Node& setting) {
    using enum EpochUnit;
    const auto unit = reader_.Choice<EpochUnit>(
        setting, reader_.needs().source,
        {{"seconds", kSeconds}, {"millis", kMillis}, {"micros", kMicros}, {"nanos", kNanos}});
    const Target target = Find(setting);
    if (target.field == nullptr || !unit) return;
    Field& field = Innermost(*target.field);
    const TypeKind kind = field.type.kind;
    if (kind != TypeKind::kTimestamp && kind != TypeKind::kTime && !field.type.is_numeric()) {
      Reject(setting, fmt::format("{} is {}, and only a time, a timestamp or a number has a unit",
                                  Quoted(setting.key), Quoted(ToString(field.type))));
    } else if (!given_a_unit_.insert(&field).second && field.epoch_unit != unit) {
      Reject(setting, Quoted(setting.key) + " already has another unit");
    } else {
      field.epoch_unit = unit;
    }
  }

  void SetName(const Node& setting) {
    const std::optional<std::string> name = ReadKey(setting);
    const Target target = Find(setting);
    if (target.field == nullptr || !name) return;
    if (!target.has_key) {
      Reject(setting, Quoted(setting.key) + " has no key in the record",
             "name a column or a field of a struct");
    } else if (target.field->source_name.value_or(*name) != *name) {
      Reject(setting, Quoted(setting.key) + " already has another source name");
    } else {
      target.field->source_name = name;
      renamed_by_.emplace(target.field, &setting);
    }
  }

  /// Only once all names are set, since two fields may swap theirs.
  void CheckNames() {
    CheckSiblings(source_.fields);
    if (source_.key) CheckSiblings(source_.key->fields);
  }

 private:
  struct Target {
    /// Null below an explode that is itself wrong, which the mapping's checker reports.
    Field* field = nullptr;
    bool has_key = false;
  };

  /// `{ literal: "${x}" }` is the way to give a key that looks like a placeholder.
  std::optional<std::string> ReadKey(const Node& setting) {
    if (!setting["literal"].is_string()) return reader_.Value(setting, reader_.needs().source);
    reader_.CheckKeys(setting, {"literal"});
    return setting["literal"].text;
  }

  Target Find(const Node& setting) {
    const Result<Target> target = Resolve(setting.key);
    if (!target) Reject(setting, target.error().message, target.error().hint);
    return target.value_or(Target());
  }

  [[nodiscard]] Result<Target> Resolve(std::string_view path) const {
    const auto unknown = [&](std::string_view reason, std::string hint) {
      return Fail(ErrorKind::kInvalid, "bad-setting",
                  fmt::format("{} is not a source path: {}", Quoted(path), reason),
                  std::move(hint));
    };
    const std::vector<std::string> steps = SplitPath(path);
    if (steps.empty()) return unknown("it is malformed", "write it as customer.id or items[].sku");
    const auto root = roots_.find(steps[0]);
    if (root == roots_.end()) {
      std::vector<std::string> names;
      for (const auto& [name, target] : roots_) names.push_back(name);
      return unknown("the record has no column " + Quoted(steps[0]),
                     SuggestChoice(steps[0], names));
    }
    Target target = root->second;
    if (target.field == nullptr) return target;
    for (const std::string& step : std::span(steps).subspan(1)) {
      if (step == kInside) {
        if (!IsCollection(*target.field)) {
          return unknown(Quoted(target.field->name) + " is no array or map", {});
        }
        target = {&target.field->type.children.back(), false};
        continue;
      }
      Schema& fields = Innermost(*target.field).type.children;
      const std::optional<int> index = FindField(fields, step);
      if (!index) {
        return unknown(fmt::format("{} has no field {}", Quoted(target.field->name), Quoted(step)),
                       SuggestChoice(step, FieldNames(fields)));
      }
      target = {&fields[static_cast<std::size_t>(*index)], true};
    }
    return target;
  }

  void CheckSiblings(const Schema& fields) {
    std::map<std::string, const Field*> readers;
    for (const Field& field : fields) {
      CheckSiblings(field.type.children);
      const std::string key = field.source_name.value_or(field.name);
      const Field* first = readers.emplace(key, &field).first->second;
      if (first == &field) continue;
      Reject(*renamed_by_.at(field.source_name ? &field : first),
             fmt::format("{} and {} would both read the key {}", Quoted(first->name),
                         Quoted(field.name), Quoted(key)),
             "declare the key once, and map it to two outputs");
    }
  }

  void Reject(const Node& setting, std::string message, std::string hint = {}) {
    reader_.Blame(setting, {.code = "bad-setting",
                            .message = std::move(message),
                            .location = setting.key_location,
                            .hint = std::move(hint)});
  }

  SettingsReader& reader_;
  SourceSpec& source_;
  std::map<std::string, Target> roots_;
  /// A unit that came with the type may be replaced, but not one of these.
  std::set<const Field*> given_a_unit_;
  std::map<const Field*, const Node*> renamed_by_;
};

}  // namespace

void ApplySourcePaths(SettingsReader& reader, const Node& settings, const Mapping& mapping,
                      SourceSpec& source) {
  SourcePaths paths(reader, mapping, source);
  for (const Node& setting : reader.Members(settings["timestamp_units"])) paths.SetUnit(setting);
  for (const Node& setting : reader.Members(settings["source_names"])) paths.SetName(setting);
  paths.CheckNames();
}

}  // namespace weir
