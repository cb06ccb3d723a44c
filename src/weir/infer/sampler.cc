#include "weir/infer/sampler.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "weir/base/text.h"
#include "weir/base/units.h"
#include "weir/document/text_file.h"
#include "weir/format/json/row_reader.h"
#include "weir/format/json/syntax.h"
#include "weir/format/json/tokens.h"
#include "weir/infer/sampler_fields.h"
#include "weir/infer/sampler_maps.h"
#include "weir/infer/sampler_shape.h"

namespace weir {
namespace {

using json::Escapes;
using json::Tokens;
using sampler::Shape;

/// What the fields may weigh, if weir is to read their contract.
constexpr std::int64_t kContractWeight = kMaxDocumentBytes / 4 * 3;
/// What may be kept while sampling, before it is known which objects are maps.
constexpr std::int64_t kMemoryWeight = 64 * kMiB;
/// A nested object with more keys, or a longer one, is a map.
constexpr std::size_t kMostMembers = 1000;
constexpr std::size_t kLongestKey = 256;

constexpr const char* kLandWhole =
    "land each record as one JSON value: see `unstructured` in docs/json.md";

}  // namespace

/// Check() comes first, so Learn() walks valid JSON and cannot fail.
struct JsonSampler::State {
  Status Check(std::string_view text) {
    const auto bad = [](std::string message, std::string hint = {}) {
      return Fail(ErrorKind::kInvalid, "bad-record", std::move(message), std::move(hint));
    };
    if (const auto reason = tokens.Index(text)) return bad(json::NotJson({}, *reason).reason);
    const Tokens::Mark start = tokens.mark();
    overridden.clear();
    if (!json::SkipValue(tokens, overridden) || !tokens.at_end()) {
      return bad(json::SyntaxFault({}, tokens).reason);
    }
    tokens.Rewind(start);
    if (tokens.Peek() != '{') {
      return bad(fmt::format("expected an object, found {}", json::KindOf(tokens.Peek())),
                 "each record of a sample is a JSON object");
    }
    WEIR_TRY(CheckColumns());
    tokens.Rewind(start);
    return {};
  }

  /// A row is no map, so each of its keys must become a column.
  Status CheckColumns() {
    std::int64_t weight = columns_weight;
    bool keys_are_text = true;
    WalkMembers([&](std::string_view key, Escapes escapes, bool is_overridden) {
      keys_are_text &= escapes == Escapes::kValid;
      if (!is_overridden && record.Find(key) == nullptr) weight += sampler::Weight(key, 0);
      json::SkipValue(tokens);
    });
    if (!keys_are_text) {
      return Fail(ErrorKind::kInvalid, "cannot-infer",
                  "a key holds half a surrogate pair, so no column can read it", kLandWhole);
    }
    if (weight > kContractWeight) {
      return Fail(ErrorKind::kInvalid, "cannot-infer",
                  "the records have more top-level keys than a contract can list", kLandWhole);
    }
    columns_weight = weight;
    return {};
  }

  void LearnRecord() {
    record.Note(sampler::kObject);
    LearnMembers(record, 0);
    if (room < kMemoryWeight / 2) room = kMemoryWeight - Shrink(record, kMemoryWeight / 4);
  }

  // Each of these moves past one value.

  void Learn(Shape& shape, int depth) {
    const char first = tokens.Peek();
    if (first == '{' || first == '[') {
      if (shape.Note(first == '{' ? sampler::kObject : sampler::kArray) &&
          depth == kMaxNestingDepth) {
        shape.GiveUp("nested deeper than a column can be");
      }
      if (shape.is_json) {
        json::SkipValue(tokens);
      } else if (first == '{') {
        LearnMembers(shape, depth + 1);
      } else {
        LearnElements(shape, depth + 1);
      }
    } else if (first == '"') {
      LearnString(shape);
    } else if (const std::string_view token = tokens.Take(); first == 'n') {
      ++shape.nulls;
    } else if (first == 't' || first == 'f') {
      shape.Note(sampler::kBoolean);
    } else if (shape.Note(sampler::kNumber)) {
      shape.numbers.Add(token);
    }
  }

  void LearnString(Shape& shape) {
    std::string_view text;
    const Escapes escapes = json::TakeString(tokens, text, unescaped);
    if (!shape.Note(sampler::kString)) return;
    shape.texts.Add(text);
    if (escapes != Escapes::kValid) shape.GiveUp("a string holds half a surrogate pair");
  }

  void LearnElements(Shape& array, int depth) {
    tokens.Consume('[');
    while (!tokens.Consume(']')) {
      if (array.children.empty()) room -= sampler::Weight({}, depth);
      Learn(array.Inner(), depth);
      tokens.Consume(',');
    }
  }

  /// `depth` is that of the members.
  void LearnMembers(Shape& object, int depth) {
    WalkMembers([&](std::string_view key, Escapes escapes, bool is_overridden) {
      if (escapes != Escapes::kValid) object.GiveUp("a key holds half a surrogate pair");
      Shape* const member = object.is_json ? nullptr : &Member(object, key, depth);
      if (member != nullptr) member->repeated |= is_overridden;
      if (member == nullptr || is_overridden) {
        json::SkipValue(tokens);
      } else {
        Learn(*member, depth);
      }
    });
  }

  Shape& Member(Shape& object, std::string_view key, int depth) {
    if (object.is_map) return object.Inner();
    if (Shape* const known = object.Find(key)) return *known;
    room -= sampler::Weight(key, depth);
    if (depth == 0) return object.AddMember(key);
    if (key.size() > kLongestKey) {
      object.Fold("a key is too long for a name");
    } else if (object.children.size() >= kMostMembers || room < 0) {
      object.Fold("too many keys to list");
    }
    return object.is_map ? object.Inner() : object.AddMember(key);
  }

  /// `visit` moves past each value. Its key lasts until the next string is taken.
  template <typename Visit>
  void WalkMembers(const Visit& visit) {
    tokens.Consume('{');
    while (!tokens.Consume('}')) {
      const bool is_overridden = std::ranges::binary_search(overridden, tokens.mark());
      std::string_view key;
      const Escapes escapes = json::TakeString(tokens, key, unescaped);
      tokens.Consume(':');
      visit(key, escapes, is_overridden);
      tokens.Consume(',');
    }
  }

  Shape record;
  /// Of the top-level keys alone.
  std::int64_t columns_weight = 0;
  /// What is left of kMemoryWeight. Only a single huge record can use it up.
  std::int64_t room = kMemoryWeight;
  Tokens tokens;
  /// The keys of this record that a later one repeats.
  std::vector<Tokens::Mark> overridden;
  std::string unescaped;
};

JsonSampler::JsonSampler() : state_(std::make_unique<State>()) {}

JsonSampler::~JsonSampler() = default;

Status JsonSampler::Add(std::string_view record) {
  WEIR_TRY(state_->Check(record));
  state_->LearnRecord();
  return {};
}

std::int64_t JsonSampler::record_count() const { return state_->record.values; }

Result<InferredFields> JsonSampler::Finish() const {
  if (state_->record.children.empty()) {
    return Fail(
        ErrorKind::kInvalid, "cannot-infer",
        record_count() == 0 ? "the sample has no record" : "no record of the sample has a field",
        "give a sample of JSON objects");
  }
  Shape record = state_->record;
  for (Shape& column : record.children) FindMaps(column);
  Shrink(record, kContractWeight);
  return ChooseFields(record);
}

}  // namespace weir
