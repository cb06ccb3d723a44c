#include "weir/plan/diff/output.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <variant>

#include "weir/model/epoch_units.h"
#include "weir/plan/diff/column_rules.h"
#include "weir/plan/diff/lineage.h"
#include "weir/plan/diff/query.h"
#include "weir/plan/diff/table_rules.h"
#include "weir/plan/type_rules.h"

namespace weir::diff {
namespace {

using Names = std::vector<std::string>;
using Value = std::optional<std::string>;

Value OrAbsent(const std::string& text) { return text.empty() ? Value() : Value(text); }

Value Listed(const Names& names) { return OrAbsent(fmt::to_string(fmt::join(names, ", "))); }

Value UnitOf(const Field& field) {
  return field.epoch_unit ? Value(EpochUnitName(*field.epoch_unit)) : Value();
}

/// With the keys that they have in a record for names.
Schema AsInRecords(Schema fields) {
  for (Field& field : fields) {
    field.name = field.source_name.value_or(field.name);
    field.type.children = AsInRecords(std::move(field.type.children));
  }
  return fields;
}

const KafkaKeySpec* RecordKeyOf(const SinkSpec& sink) {
  const auto* kafka = std::get_if<KafkaSinkSpec>(&sink.connector);
  return kafka != nullptr && kafka->key ? &*kafka->key : nullptr;
}

/// A contract with no build has a plan too, whose source is only the expose's shape.
bool HasSource(const Outline& outline) {
  return outline.plan && outline.plan->pipeline.source.location != outline.sink.location;
}

class OutputComparer {
 public:
  OutputComparer(const Outline& before, const Outline& after)
      : before_(before),
        after_(after),
        kind_(KindOf(after.sink)),
        have_sources_(HasSource(before) && HasSource(after)),
        have_lineages_(have_sources_ && !before.plan->pipeline.query &&
                       !after.plan->pipeline.query) {
    if (!have_lineages_) return;
    old_lineage_ = LineageOf(*before.plan);
    new_lineage_ = LineageOf(*after.plan);
  }

  std::vector<Change> Run() && {
    CompareIdentity();
    CompareColumns();
    CompareKeys();
    if (have_lineages_) CompareGrain();
    if (have_sources_) {
      Append(CompareQueries(*before_.plan, *after_.plan));
      CompareSource(before_.plan->pipeline.source, after_.plan->pipeline.source);
    }
    const bool are_alike = before_.plan && after_.plan && HasSource(before_) == HasSource(after_);
    Append(are_alike ? CompareSettings(before_.settings, after_.settings)
                     : CompareSettings(before_.written, after_.written));
    if (auto change = ComparePartitions(before_.sink, after_.sink); change && are_alike) {
      changes_.push_back(*std::move(change));
    }
    if (before_.is_expose && after_.is_expose) {
      Append(CompareSettings(before_.remarks, after_.remarks));
    }
    if (kind_ == TargetKind::kReplaced) {
      for (Change& change : changes_) {
        if (change.ruling.verdict != Verdict::kNewTable) continue;
        change.ruling = Breaking("readers must change with it; no rows of earlier runs are kept");
      }
    }
    return std::move(changes_);
  }

 private:
  void Append(const std::vector<Change>& changes) {
    changes_.insert(changes_.end(), changes.begin(), changes.end());
  }

  void Tell(std::string path, Value was, Value is, Ruling ruling, const Location& location) {
    if (was == is) return;
    changes_.push_back(
        ValueChange(std::move(path), std::move(was), std::move(is), ruling, location));
  }

  /// `section` is the place of the part of the file that holds it.
  void TellSetting(std::string path, Value was, Value is, Ruling ruling, const Location& section) {
    if (was == is) return;
    Tell(std::move(path), std::move(was), std::move(is), ruling, section);
    changes_.back().is_setting = true;
  }

  [[nodiscard]] Ruling ForNewId() const {
    const bool is_file = std::holds_alternative<FileSinkSpec>(after_.sink.connector);
    if (kind_ == TargetKind::kReplaced && is_file) return Compatible("a file stores no positions");
    if (kind_ == TargetKind::kReplaced || kind_ == TargetKind::kFluss) {
      return Breaking("the positions are stored under the old id, so every record lands again");
    }
    return Breaking("the positions are stored under the old id, so a run stops with source-held");
  }

  void CompareIdentity() {
    if (before_.is_expose && after_.is_expose) {
      TellSetting("expose_id", before_.sink.name, after_.sink.name,
                  Breaking("other contracts refer to an expose by its id"), after_.sink.location);
    }
    if (HasSource(before_) != HasSource(after_)) {
      const Pipeline& only = (HasSource(after_) ? after_ : before_).plan->pipeline;
      const Ruling ruling = HasSource(after_) ? Compatible("a stream now writes the output")
                                              : Breaking("no stream writes the output any more");
      Tell("pipeline", HasSource(before_) ? Value(only.id) : Value(),
           HasSource(after_) ? Value(only.id) : Value(), ruling, only.source.location);
    } else if (before_.plan && after_.plan) {
      TellSetting("pipeline.id", before_.plan->pipeline.id, after_.plan->pipeline.id, ForNewId(),
                  after_.plan->pipeline.source.location);
    }
  }

  void CompareColumns() {
    const auto is_renamed = [&](const FieldPath& was, const FieldPath& is) {
      return have_lineages_ && ShareAnOrigin(old_lineage_, was, new_lineage_, is);
    };
    columns_ = CompareSchemas(before_.sink.fields, after_.sink.fields, is_renamed);
    for (const SchemaChange& change : columns_.changes) {
      changes_.push_back(
          Describe("columns", change, JudgeColumn(change, columns_, before_.sink, after_.sink)));
    }
    if (!have_lineages_) return;
    // Those that were told of, with all that is within them.
    std::set<FieldPath> rewired;
    for (const KeptField& field : columns_.kept) {
      const FieldPath parent(field.path.begin(), field.path.end() - 1);
      if (rewired.contains(parent) || CompareOrigin(field)) rewired.insert(field.path);
    }
  }

  /// Returns whether the field reads another path.
  bool CompareOrigin(const KeptField& field) {
    const Origin& was = old_lineage_.origins.at(field.old_path);
    const Origin& is = new_lineage_.origins.at(field.path);
    const auto tell = [&](std::string_view kind, Value old_value, Value new_value, Ruling ruling) {
      if (old_value == new_value) return;
      Tell("columns." + Dotted(field.path), std::move(old_value), std::move(new_value), ruling,
           is.location);
      changes_.back().kind = kind;
    };
    if (was.from.empty() && is.from.empty()) {
      tell("nulls-changed", OrAbsent(was.null_with), OrAbsent(is.null_with),
           Breaking("the struct is null in other rows: it goes by what holds all its fields"));
    }
    if (was.from.empty() || is.from.empty()) return false;
    tell("source-changed", was.from, is.from,
         Breaking("the column means another thing in new rows than in old ones"));
    // A column's new type has its own ruling, which speaks for the cast to it.
    const auto is_own = [](const Origin& origin, const Field* column) {
      return !origin.cast || *origin.cast == column->type;
    };
    const bool follows_type = field.before->type != field.after->type &&
                              is_own(was, field.before) && is_own(is, field.after);
    if (!follows_type) {
      const auto text = [](const Type& type) { return ToString(type); };
      const bool widens = was.cast && is.cast && Widens(*was.cast, *is.cast);
      tell("cast-changed", was.cast.transform(text), is.cast.transform(text),
           widens ? Compatible("the new cast keeps all that the old one did")
                  : Breaking("the same record may give another value, or be rejected"));
    }
    return was.from != is.from;
  }

  /// The old `names` of top-level columns, as those are called now.
  [[nodiscard]] Names Renamed(Names names) const {
    for (std::string& name : names) {
      const auto kept = std::ranges::find(columns_.kept, FieldPath{name}, &KeptField::old_path);
      if (kept != columns_.kept.end()) name = kept->after->name;
    }
    return names;
  }

  [[nodiscard]] Ruling ForNewKey() const {
    if (kind_ == TargetKind::kTable) {
      return JudgeTableKey(Renamed(before_.sink.primary_key), after_.sink.primary_key);
    }
    return kind_ == TargetKind::kFluss ? NewTable("the table's rows were told apart by the old key")
                                       : Breaking("readers tell rows apart by the key");
  }

  void CompareKeys() {
    const Names& old_key = before_.sink.primary_key;
    if (Renamed(old_key) != after_.sink.primary_key) {
      TellSetting("primary_key", Listed(old_key), Listed(after_.sink.primary_key), ForNewKey(),
                  after_.sink.location);
    }
    const KafkaKeySpec* was = RecordKeyOf(before_.sink);
    const KafkaKeySpec* is = RecordKeyOf(after_.sink);
    if (was == nullptr || is == nullptr) return;
    // The bytes of any other key depend on the names of its columns.
    const bool is_raw = std::holds_alternative<RawFormat>(is->format);
    if (!is_raw || Renamed(was->columns) != is->columns) {
      TellSetting("target.key.columns", Listed(was->columns), Listed(is->columns), kOtherKeyBytes,
                  after_.sink.location);
    }
    for (Change& change : changes_) {
      const auto is_of_key = [&](const std::string& name) {
        return change.path == "columns." + name;
      };
      // A key that is framed begins with the id of its schema, which any change of that replaces.
      const bool is_framed = !is_raw && !std::holds_alternative<JsonFormat>(is->format);
      const bool in_schema =
          change.kind == "widened" || change.kind == "narrowed" || change.kind.starts_with("made-");
      if ((change.kind == "retyped" || (is_framed && in_schema)) &&
          std::ranges::any_of(is->columns, is_of_key)) {
        change.ruling = kOtherKeyBytes;
      }
    }
  }

  void CompareGrain() {
    const auto& explode = (after_.plan->explode ? after_ : before_).plan->pipeline.mapping.explode;
    if (!explode) return;
    Tell("explode", OrAbsent(old_lineage_.explode), OrAbsent(new_lineage_.explode),
         NewTable("a row stands for another thing than the rows so far, so counts and sums break"),
         explode->path.location);
  }

  void CompareSource(const SourceSpec& was, const SourceSpec& is) {
    CompareFields("source.fields", was.fields, is.fields, is.format);
    const auto fields_of = [](const SourceSpec& source) {
      Schema fields = source.key ? source.key->fields : Schema();
      // A raw key has no name in the record.
      if (source.key && std::holds_alternative<RawFormat>(source.key->format)) {
        fields.front().name = "value";
      }
      return fields;
    };
    CompareFields("source.key.fields", fields_of(was), fields_of(is),
                  is.key ? is.key->format : JsonFormat());
  }

  void CompareFields(std::string_view section, const Schema& was, const Schema& is,
                     const Format& format) {
    const Schema old_fields = AsInRecords(was);
    const Schema new_fields = AsInRecords(is);
    const SchemaComparison comparison = CompareSchemas(old_fields, new_fields);
    for (const SchemaChange& change : comparison.changes) {
      if (const auto ruling = JudgeSourceField(change, format)) {
        changes_.push_back(Describe(section, change, *ruling));
      }
    }
    for (const KeptField& field : comparison.kept) {
      if (field.before->epoch_unit == field.after->epoch_unit) continue;
      Tell(fmt::format("{}.{}", section, Dotted(field.path)), UnitOf(*field.before),
           UnitOf(*field.after),
           field.before->epoch_unit ? Breaking("the same number is another time, or is rejected")
                                    : Compatible("a number may now stand for a time"),
           field.after->location);
      changes_.back().kind = "unit-changed";
    }
  }

  const Outline& before_;
  const Outline& after_;
  TargetKind kind_;
  bool have_sources_;
  /// Where a query's columns come from is not known.
  bool have_lineages_;
  Lineage old_lineage_;
  Lineage new_lineage_;
  SchemaComparison columns_;
  std::vector<Change> changes_;
};

}  // namespace

std::vector<Change> CompareOutput(const Outline& before, const Outline& after) {
  return OutputComparer(before, after).Run();
}

}  // namespace weir::diff
