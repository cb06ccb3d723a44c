#include "weir/plan/keys.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weir/base/text.h"
#include "weir/plan/table_key.h"

namespace weir {
namespace {

using Names = std::vector<std::string>;

class KeyChecker {
 public:
  KeyChecker(Plan& plan, Diagnostics& diagnostics)
      : plan_(plan),
        source_(plan.pipeline.source),
        sink_(plan.pipeline.sink),
        kafka_(std::get_if<KafkaSinkSpec>(&sink_.connector)),
        diagnostics_(diagnostics) {}

  void Run() {
    const bool source_is_sound = CheckFields("the source's primary key", source_.primary_key,
                                             source_.fields, source_.location);
    const bool sink_is_sound =
        CheckFields("the sink's primary key", sink_.primary_key, sink_.fields, sink_.location);
    if (!source_is_sound || !sink_is_sound || !CheckExplode()) return;
    if (is_changelog() && !CheckTakesChanges()) return;
    if (plan_.pipeline.query) {
      // Which of a query's columns carry the source's key is not known.
      if (!is_table() || !CheckQueryHasKey()) return;
    } else if (is_changelog() && NeedsChangelogKey()) {
      if (!CarryChangelogKey()) return;
    } else if (sink_.primary_key.empty() && (sink_.inferred || !is_table())) {
      // A table with listed fields has said what its key is: with none, it keeps every row.
      sink_.primary_key = Carried().value_or(Names());
    }
    if (is_table()) SettleTableKey(plan_, diagnostics_);
    if (is_table() && sink_.primary_key.empty()) WarnOfAppending(plan_.pipeline, diagnostics_);
    if (kafka_ != nullptr) SettleKafkaKey();
  }

 private:
  [[nodiscard]] bool is_changelog() const { return source_.is_changelog(); }
  [[nodiscard]] bool is_table() const {
    return std::holds_alternative<IcebergSinkSpec>(sink_.connector);
  }

  [[nodiscard]] bool reads_keyed_table() const {
    return source_.yields_changes && std::holds_alternative<FlussSourceSpec>(source_.connector);
  }

  /// The console prints each change, and a Fluss table applies it by its own key.
  [[nodiscard]] bool takes_row_kinds() const {
    return sink_.envelope == Envelope::kNone &&
           (std::holds_alternative<ConsoleSinkSpec>(sink_.connector) ||
            std::holds_alternative<FlussSinkSpec>(sink_.connector));
  }

  /// SeaTunnel's jobs seldom name the key of Debezium's events, and these two sinks need none.
  [[nodiscard]] bool takes_keyless_events() const {
    const auto* console = std::get_if<ConsoleSinkSpec>(&sink_.connector);
    return source_.primary_key.empty() && sink_.primary_key.empty() && takes_row_kinds() &&
           (console == nullptr || console->row_log);
  }

  /// A connector's retractions are whole rows, which a key has to name only in a topic, in an
  /// Iceberg table, and in the events of a source that has one.
  [[nodiscard]] bool NeedsChangelogKey() const {
    if (!source_.yields_changes) return !takes_keyless_events();
    if (is_table()) return true;
    if (takes_row_kinds()) return false;
    return sink_.envelope == Envelope::kNone || !source_.primary_key.empty();
  }

  /// Returns false, for a check to pass on.
  bool Reject(const Location& location, std::string message, std::string hint) {
    diagnostics_.AddError("bad-key", location, std::move(message), std::move(hint));
    return false;
  }

  bool CheckFields(std::string_view role, const Names& key, const Schema& fields,
                   const Location& location) {
    bool sound = true;
    for (const std::string& name : key) {
      const std::optional<int> index = FindField(fields, name);
      if (!index) {
        const std::string near = DidYouMean(name, FieldNames(fields));
        sound =
            Reject(location, fmt::format("{} has '{}', which is no field", role, Printable(name)),
                   near.empty() ? "a key is made of top-level fields" : near);
      } else if (const Field& field = fields[*index]; field.type.is_nested()) {
        sound = Reject(
            field.location,
            fmt::format("{} has '{}', which is {}", role, Printable(name), ToString(field.type)),
            "a key is made of scalars");
      }
    }
    return sound;
  }

  bool CheckExplode() {
    const auto& explode = plan_.pipeline.mapping.explode;
    if (!explode || (source_.primary_key.empty() && sink_.primary_key.empty())) return true;
    return Reject(explode->path.location, "a pipeline with a primary key cannot explode",
                  "one record would give several rows; remove the key, or `explode`");
  }

  bool CheckQueryHasKey() {
    if (!is_changelog() || !sink_.primary_key.empty()) return true;
    return Reject(sink_.location, "a query of a changelog needs a primary key in its output",
                  "tag the expose's key columns primary-key");
  }

  bool CheckTakesChanges() {
    if (sink_.envelope == Envelope::kDebezium || kafka_ != nullptr || is_table() ||
        takes_row_kinds()) {
      return true;
    }
    diagnostics_.AddError(
        "not-supported", sink_.location,
        "a changelog into files with no Debezium envelope is not supported",
        fmt::format("{}updates and deletes can go to an Iceberg or Fluss table, a Kafka topic, the "
                    "console, or a sink with `envelope: debezium`",
                    reads_keyed_table()
                        ? "a Fluss table with a primary key is read as a changelog; its "
                        : ""));
    return false;
  }

  /// The top-level field of the value that `output` reads, if it does just that.
  [[nodiscard]] const Field* FieldReadBy(const Output& output) const {
    const auto* read = std::get_if<ReadOutput>(&output.origin);
    if (read == nullptr || read->from.from_element || read->from.steps.size() != 1) return nullptr;
    const int index = std::get<int>(read->from.steps[0]);
    return index < std::ssize(source_.fields) ? &source_.fields[index] : nullptr;
  }

  /// The source's key by the names of the outputs. Nothing if they lack a part of it.
  [[nodiscard]] std::optional<Names> Carried() const {
    Names names;
    for (const std::string& name : source_.primary_key) {
      const auto output = std::ranges::find_if(plan_.outputs, [&](const Output& candidate) {
        const Field* field = FieldReadBy(candidate);
        return field != nullptr && field->name == name;
      });
      if (output == plan_.outputs.end()) return std::nullopt;
      names.push_back(output->field.name);
    }
    return names;
  }

  /// The fields that the outputs `names` read. Empty if one reads anything else.
  [[nodiscard]] Names CarriedBack(const Names& names) const {
    Names fields;
    for (const std::string& name : names) {
      const Field* field = FieldReadBy(plan_.outputs[*FindField(sink_.fields, name)]);
      if (field == nullptr) return {};
      fields.push_back(field->name);
    }
    return fields;
  }

  /// A delete may hold nothing but the source's key, so no other can stand for it.
  bool CheckIsSourceKey(std::string_view role, const Names& names) {
    if (std::ranges::is_permutation(CarriedBack(names), source_.primary_key)) return true;
    return Reject(
        sink_.location,
        fmt::format("{} is {}, but the changelog's is {}", role, Listed(names),
                    Listed(source_.primary_key)),
        "a delete names its row by the source's primary key; use the columns that read it");
  }

  /// For a changelog with no key of its own.
  bool AdoptKafkaKey() {
    if (kafka_ == nullptr || !kafka_->key || kafka_->key->columns.empty()) {
      return Reject(sink_.location, "a changelog needs a key to go to a Kafka topic",
                    "a delete becomes its key's tombstone; read every column of the source's "
                    "primary key, or name the columns of the record's key");
    }
    const Names& columns = kafka_->key->columns;
    if (!CheckFields("the Kafka key", columns, sink_.fields, sink_.location)) return false;
    source_.primary_key = CarriedBack(columns);
    return !source_.primary_key.empty() ||
           Reject(sink_.location, "the Kafka key " + Listed(columns) + " is no key of a changelog",
                  "use columns that each read one field of the source");
  }

  bool CarryChangelogKey() {
    // Changes are in order only by the Fluss table's own key, so no other can stand for it.
    if (source_.primary_key.empty() && !(is_table() && reads_keyed_table())) {
      source_.primary_key = CarriedBack(sink_.primary_key);
    }
    if (source_.primary_key.empty() && source_.yields_changes && is_table()) {
      return Reject(sink_.location, "a changelog needs a primary key to go to an Iceberg table",
                    "a delete names its row by the source's primary key; declare it, and read "
                    "each of its columns");
    }
    if (source_.primary_key.empty() && source_.yields_changes) return AdoptKafkaKey();
    if (source_.primary_key.empty()) {
      return Reject(source_.location, "a Debezium source needs a primary key",
                    "name its fields in primary_keys, or in a SeaTunnel job in schema.primaryKey; "
                    "in a contract, tag them primary-key");
    }
    if (!sink_.primary_key.empty()) {
      return CheckIsSourceKey("the sink's primary key", sink_.primary_key);
    }
    sink_.primary_key = Carried().value_or(Names());
    return !sink_.primary_key.empty() ||
           Reject(sink_.location,
                  "the output lacks a part of the primary key " + Listed(source_.primary_key),
                  "give each of its fields a top-level column");
  }

  void SettleKafkaKey() {
    if (!kafka_->key && sink_.primary_key.empty()) return;
    KafkaKeySpec& key = kafka_->key ? *kafka_->key : kafka_->key.emplace(JsonFormat());
    if (key.columns.empty()) key.columns = sink_.primary_key;
    if (key.columns.empty()) {
      Reject(sink_.location, "the Kafka key has a format, but no columns",
             "list them in key.columns, or declare a primary key");
      return;
    }
    if (!CheckFields("the Kafka key", key.columns, sink_.fields, sink_.location)) return;
    if (is_changelog() && sink_.envelope == Envelope::kNone) {
      CheckIsSourceKey("the Kafka key", key.columns);
    }
    auto* raw = std::get_if<RawFormat>(&key.format);
    if (raw == nullptr) return;
    const TypeKind kind = sink_.fields[*FindField(sink_.fields, key.columns[0])].type.kind;
    raw->is_text = kind == TypeKind::kString;
    if (key.columns.size() > 1 || (!raw->is_text && kind != TypeKind::kBinary)) {
      Reject(sink_.location, "a raw key is one string or binary column, not " + Listed(key.columns),
             "use format: json, or cast the column to string");
    }
  }

  Plan& plan_;
  SourceSpec& source_;
  SinkSpec& sink_;
  KafkaSinkSpec* kafka_;
  Diagnostics& diagnostics_;
};

}  // namespace

void SettleKeys(Plan& plan, Diagnostics& diagnostics) { KeyChecker(plan, diagnostics).Run(); }

}  // namespace weir
