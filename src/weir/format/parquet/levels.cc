#include "weir/format/parquet/levels.h"

#include <arrow/array/data.h>
#include <arrow/type.h>
#include <arrow/util/bit_util.h>
#include <parquet/exception.h>

#include <algorithm>
#include <vector>

namespace weir::pq {
namespace {

using Take = std::function<void(const Entries&)>;

/// The levels of an entry that reaches a field.
struct Depth {
  Level definition = 0;
  Level repetition = 0;
};

struct Buffers {
  std::vector<Level> definitions;
  std::vector<Level> repetitions;
  std::vector<std::int32_t> places;
};

/// Ends the entries whose value is null at `level`.
Entries WithoutNulls(Entries entries, Level level, Buffers& made) {
  made.definitions.assign(entries.definitions.begin(), entries.definitions.end());
  made.definitions.resize(entries.count, kPresent);
  made.places.resize(entries.places.size());
  const std::uint8_t* const validity = entries.column->buffers[0]->data();
  const std::int32_t* place = entries.places.data();
  std::size_t kept = 0;
  for (Level& definition : made.definitions) {
    if (definition != kPresent) continue;
    // No branch, since nulls come at random.
    const auto valid =
        static_cast<unsigned>(arrow::bit_util::GetBit(validity, *place + entries.shift));
    definition = static_cast<Level>(level | (valid * kPresent));
    made.places[kept] = *place++;
    kept += valid;
  }
  entries.definitions = made.definitions;
  entries.places = std::span(made.places).first(kept);
  return entries;
}

/// An entry for each element of the lists, and one for each that is empty or not there.
Entries Elements(const Entries& lists, Depth depth, Buffers& made) {
  const std::int32_t* const offsets = lists.column->GetValues<std::int32_t>(1, lists.shift);
  std::int64_t elements = 0;
  std::int64_t count = lists.count;
  for (const std::int32_t place : lists.places) {
    const std::int32_t length = offsets[place + 1] - offsets[place];
    elements += length;
    count += std::max(length, 1) - 1;
  }
  made.definitions.assign(count, kPresent);
  made.repetitions.assign(count, depth.repetition + 1);
  made.places.resize(elements);

  const std::int32_t* place = lists.places.data();
  std::int32_t* element = made.places.data();
  std::int64_t at = 0;
  for (std::int64_t list = 0; list < lists.count; ++list) {
    made.repetitions[at] = lists.repetitions.empty() ? 0 : lists.repetitions[list];
    if (!lists.definitions.empty() && lists.definitions[list] != kPresent) {
      made.definitions[at++] = lists.definitions[list];
      continue;
    }
    const std::int32_t first = offsets[*place];
    const std::int32_t length = offsets[*place++ + 1] - first;
    if (length == 0) made.definitions[at++] = depth.definition;
    for (std::int32_t i = 0; i < length; ++i) *element++ = first + i;
    at += length;
  }
  return {.count = count,
          .definitions = elements == count ? std::span<const Level>() : made.definitions,
          .repetitions = made.repetitions,
          .places = made.places};
}

void Descend(const arrow::Field& field, const arrow::ArrayData& column, Entries entries,
             Depth depth, const Take& take) {
  entries.column = &column;
  entries.shift += column.offset;
  Buffers present;
  if (column.MayHaveNulls()) {
    const std::size_t values = entries.places.size();
    entries = WithoutNulls(entries, depth.definition, present);
    if (!field.nullable() && entries.places.size() < values) {
      throw parquet::ParquetException("the required column '", field.name(), "' has a null");
    }
  }
  if (field.nullable()) ++depth.definition;

  const arrow::DataType& type = *field.type();
  if (type.id() == arrow::Type::STRUCT) {
    for (int i = 0; i < type.num_fields(); ++i) {
      Descend(*type.field(i), *column.child_data[i], entries, depth, take);
    }
  } else if (type.id() == arrow::Type::LIST || type.id() == arrow::Type::MAP) {
    Buffers inside;
    entries = Elements(entries, depth, inside);
    ++depth.definition;
    ++depth.repetition;
    Descend(*type.field(0), *column.child_data[0], entries, depth, take);
  } else {
    take(entries);
  }
}

}  // namespace

void Shred(const arrow::Field& field, const arrow::ArrayData& column,
           std::span<const std::int32_t> rows, const Take& take) {
  Descend(field, column, {.count = std::ssize(rows), .places = rows}, {}, take);
}

}  // namespace weir::pq
