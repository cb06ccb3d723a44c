#include "weir/format/delimited/decoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "weir/base/text.h"
#include "weir/format/delimited/syntax.h"
#include "weir/format/delimited/value_reader.h"

namespace weir {
namespace {

using delimited::Cell;
using delimited::Splitting;

/// Where a record has its values.
struct Layout {
  /// Empty if the values are in the order of the fields.
  std::string header;
  std::size_t value_count = 0;
  /// For each field; nothing if the header lacks it.
  std::vector<std::optional<std::size_t>> places;
};

Layout InOrder(const Schema& fields) {
  Layout layout{.value_count = fields.size()};
  for (std::size_t i = 0; i < fields.size(); ++i) layout.places.emplace_back(i);
  return layout;
}

std::unexpected<Error> BadHeader(std::string_view header, std::string_view problem) {
  constexpr std::size_t kShownCharacters = 80;
  return Fail(ErrorKind::kInvalid, "input-schema",
              fmt::format("the header '{}' {}", Printable(header, kShownCharacters), problem),
              "check the delimiter and the names, or remove `header` if the file has none");
}

std::string TooManyValues() {
  return fmt::format("has more values than the limit of {}", WithCommas(delimited::kMaxCells));
}

Result<Layout> ByHeader(std::string_view header, const DelimitedFormat& format,
                        const Schema& fields) {
  std::vector<Cell> names;
  const Splitting splitting = SplitRecord(header, format, names);
  if (splitting == Splitting::kTooManyValues) return BadHeader(header, TooManyValues());
  if (splitting != Splitting::kSound) return BadHeader(header, "has a quote out of place");
  Layout layout{.header = std::string(header), .value_count = names.size()};
  std::multimap<std::string, std::size_t> places;
  std::string buffer;
  for (std::size_t i = 0; i < names.size(); ++i) places.emplace(Trim(names[i].Text(buffer)), i);
  for (const Field& field : fields) {
    const std::string wanted = field.source_name.value_or(field.name);
    std::optional<std::size_t>& place = layout.places.emplace_back();
    for (auto [found, end] = places.equal_range(std::string(Trim(wanted))); found != end; ++found) {
      if (place) return BadHeader(header, fmt::format("has '{}' twice", Printable(wanted)));
      place = found->second;
    }
    if (!place && field.required) {
      return BadHeader(header, fmt::format("lacks '{}', which is required", Printable(wanted)));
    }
  }
  if (std::ranges::none_of(layout.places, [](const auto& place) { return place.has_value(); })) {
    return BadHeader(header, "names none of the fields");
  }
  return layout;
}

/// Programs that write CSV end each record with one, also in a message.
std::string_view WithoutLineEnd(std::string_view record) {
  if (record.ends_with('\n')) record.remove_suffix(record.ends_with("\r\n") ? 2 : 1);
  return record;
}

class DelimitedDecoder final : public Decoder {
 public:
  DelimitedDecoder(DelimitedFormat format, ColumnBuilder& structs)
      : format_(std::move(format)), structs_(&structs), layout_(InOrder(fields())) {}

  std::optional<Fault> Append(const Message& message, std::vector<Verdict>& adjusted) override {
    if (const std::string_view header = message.writer_schema; header != layout_.header) {
      Result<Layout> layout =
          header.empty() ? InOrder(fields()) : ByHeader(header, format_, fields());
      if (!layout) return Fault{.reason = layout.error().message, .halt = layout.error()};
      layout_ = *std::move(layout);
    }
    const std::string_view record = format_.quoted ? WithoutLineEnd(message.bytes) : message.bytes;
    if (record.empty() && layout_.value_count > 1) return std::nullopt;
    if (std::optional<Fault> fault = Split(record)) return fault;

    delimited::ValueReader reader(adjusted);
    for (std::size_t i = 0; i < layout_.places.size(); ++i) {
      const std::optional<std::size_t> place = layout_.places[i];
      const Cell cell = place ? cells_[*place] : Cell();
      if (reader.Append(cell.Text(buffer_), cell.quoted, structs_->children()[i])) continue;
      Fault fault = reader.TakeFault();
      fault.incomplete = place == cells_.size() - 1 && !cell.quoted;
      return fault;
    }
    structs_->EndStruct();
    return std::nullopt;
  }

 private:
  [[nodiscard]] const Schema& fields() const { return structs_->type().children; }

  std::optional<Fault> Split(std::string_view record) {
    const Splitting splitting = SplitRecord(record, format_, cells_);
    if (splitting == Splitting::kTooManyValues) return Fault{.reason = "it " + TooManyValues()};
    if (splitting != Splitting::kSound) {
      const bool unclosed = splitting == Splitting::kUnclosed;
      return Fault{.value = std::string(record),
                   .reason = fmt::format("value {} has {} closing quote", cells_.size() + 1,
                                         unclosed ? "no" : "text after its"),
                   .incomplete = unclosed};
    }
    if (cells_.size() == layout_.value_count) return std::nullopt;
    // A stray or missing delimiter would otherwise move values into the wrong columns.
    return Fault{
        .value = std::string(record),
        .reason = fmt::format("with the delimiter '{}' it has {}, and the {} has {}",
                              format_.delimiter, Counted(std::ssize(cells_), "value"),
                              layout_.header.empty() ? "schema" : "header", layout_.value_count),
        .incomplete = cells_.size() < layout_.value_count};
  }

  DelimitedFormat format_;
  ColumnBuilder* structs_;
  Layout layout_;
  std::vector<Cell> cells_;
  std::string buffer_;
};

}  // namespace

Result<std::unique_ptr<Decoder>> MakeDelimitedDecoder(const DelimitedFormat& format,
                                                      ColumnBuilder& structs) {
  WEIR_TRY(delimited::CheckFields(format, structs.type().children));
  return std::make_unique<DelimitedDecoder>(format, structs);
}

}  // namespace weir
