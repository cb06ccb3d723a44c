#include "weir/format/parquet/column_chunk.h"

#include <arrow/buffer.h>
#include <arrow/util/compression.h>
#include <parquet/schema.h>

#include <algorithm>
#include <bit>
#include <string>
#include <utility>

#include "weir/format/parquet/extremes.h"
#include "weir/format/parquet/hybrid.h"
#include "weir/format/parquet/plain.h"

namespace weir::pq {
namespace {

/// A reader skips whole pages by their statistics, so they must not be long.
constexpr std::int64_t kPageRows = 20'000;
constexpr std::size_t kDrawsToJudgeBy = 4096;
/// With so many values for each entry, a dictionary has already paid for itself.
constexpr std::size_t kAmpleRepeats = 8;

int LevelWidth(std::int16_t highest) { return std::bit_width(static_cast<Level>(highest)); }

/// `write` appends levels, which follow their length in bytes.
template <typename Write>
void AppendSized(GrowingBuffer& out, const Write& write) {
  const std::size_t start = out.size();
  out.Append(Length{0});
  write();
  StoreAt(out.data() + start, static_cast<Length>(out.size() - start - sizeof(Length)));
}

std::shared_ptr<arrow::Buffer> Compressed(std::string_view bytes, PageWorks& works) {
  if (works.codec) {
    const auto* const input = reinterpret_cast<const std::uint8_t*>(bytes.data());
    const std::int64_t room = works.codec->MaxCompressedLen(std::ssize(bytes), input);
    works.plain.Truncate(0);
    auto* const output = reinterpret_cast<std::uint8_t*>(works.plain.Extend(room));
    PARQUET_ASSIGN_OR_THROW(const std::int64_t size,
                            works.codec->Compress(std::ssize(bytes), input, room, output));
    bytes = works.plain.view().substr(0, size);
  }
  return arrow::Buffer::FromString(std::string(bytes));
}

}  // namespace

ColumnChunk::ColumnChunk(const parquet::ColumnDescriptor& column, PageWorks& works)
    : column_(&column),
      works_(&works),
      width_(PlainWidth(column)),
      indexing_(column.physical_type() != parquet::Type::BOOLEAN) {
  if (indexing_) dictionary_.emplace(width_, works.dictionary_bytes);
}

void ColumnChunk::Append(const Entries& entries, std::int64_t rows) {
  if (indexing_ && !Index(entries)) GiveUpDictionary();
  if (!indexing_) AppendPlain(entries, width_, open_.plain);
  if (!entries.definitions.empty()) {
    open_.definitions.resize(open_.entries, kPresent);
    open_.definitions.insert(open_.definitions.end(), entries.definitions.begin(),
                             entries.definitions.end());
  }
  open_.repetitions.insert(open_.repetitions.end(), entries.repetitions.begin(),
                           entries.repetitions.end());
  open_.rows += rows;
  open_.entries += entries.count;
  open_.values += std::ssize(entries.places);

  const auto is_full = [&] {
    const std::size_t bytes = std::max<std::size_t>(open_.plain.size(), open_.entries * 2);
    return open_.rows >= kPageRows || bytes >= works_->page_bytes;
  };
  if (indexing_ && !judged_ && (draws_ >= kDrawsToJudgeBy || is_full())) JudgeDictionary();
  if (is_full()) EndPage();
}

bool ColumnChunk::Index(const Entries& entries) {
  std::vector<std::uint32_t>& indices = open_.indices;
  const std::size_t first = indices.size();
  works_->plain.Truncate(0);
  AppendPlain(entries, width_, works_->plain);
  if (!dictionary_->Index(works_->plain.view(), entries.places.size(), indices)) return false;
  if (judged_) return true;
  for (std::size_t i = first; i < indices.size(); ++i) {
    draws_ += i == 0 || indices[i] != indices[i - 1] ? 1 : 0;
  }
  return true;
}

void ColumnChunk::JudgeDictionary() {
  judged_ = draws_ >= kDrawsToJudgeBy;
  const bool has_paid =
      std::cmp_less_equal(kAmpleRepeats * dictionary_->size(), values_ + open_.values);
  if (!has_paid && dictionary_->WouldOverflow(draws_)) GiveUpDictionary();
}

bool ColumnChunk::DictionarySavesSpace() const {
  // The codec finds a few repeats among plain values too.
  return 2 * dictionary_->size() < open_.indices.size();
}

void ColumnChunk::GiveUpDictionary() {
  if (pages_.empty()) {
    dictionary_->Expand(open_.indices, open_.plain);
    dictionary_.reset();
  } else {
    EndPage();
  }
  indexing_ = false;
  open_.indices = std::vector<std::uint32_t>();
}

int ColumnChunk::index_width() const {
  return std::bit_width(std::max<std::size_t>(dictionary_->size(), 2) - 1);
}

void ColumnChunk::EncodeLevels() {
  GrowingBuffer& page = works_->page;
  if (const std::int16_t highest = column_->max_repetition_level(); highest > 0) {
    AppendSized(page, [&] { AppendHybrid<Level>(open_.repetitions, LevelWidth(highest), page); });
  }
  const auto highest = static_cast<Level>(column_->max_definition_level());
  if (highest == 0) return;
  const int width = LevelWidth(column_->max_definition_level());
  AppendSized(page, [&] {
    if (open_.values == open_.entries) {
      AppendRun(highest, open_.entries, width, page);
      return;
    }
    open_.definitions.resize(open_.entries, kPresent);
    for (Level& level : open_.definitions) level = std::min(level, highest);
    AppendHybrid<Level>(open_.definitions, width, page);
  });
}

std::string_view ColumnChunk::EncodeValues() {
  GrowingBuffer& page = works_->page;
  const std::string_view plain = open_.plain.view();
  if (indexing_) {
    page.Append(static_cast<std::uint8_t>(index_width()));
    AppendHybrid<std::uint32_t>(open_.indices, index_width(), page);
  } else if (column_->physical_type() == parquet::Type::BOOLEAN) {
    AppendBitPacked<char>(plain, 1, page);
  } else if (page.size() == 0) {
    return plain;
  } else {
    CopyBytes(plain, page.Extend(plain.size()));
  }
  return page.view();
}

void ColumnChunk::AppendPageExtremes() {
  if (!indexing_) {
    AppendExtremes(*column_, open_.plain.view(), extremes_);
    return;
  }
  // Each different value is compared once.
  std::vector<std::uint8_t> is_used(dictionary_->size());
  for (const std::uint32_t index : open_.indices) is_used[index] = 1;
  std::vector<std::uint32_t> used(std::min(is_used.size(), open_.indices.size()) + 1);
  std::size_t count = 0;
  for (std::uint32_t index = 0; index < is_used.size(); ++index) {
    used[count] = index;
    count += is_used[index];
  }
  works_->plain.Truncate(0);
  dictionary_->Expand(std::span(used).first(count), works_->plain);
  AppendExtremes(*column_, works_->plain.view(), extremes_);
}

void ColumnChunk::EndPage() {
  if (open_.rows == 0) return;
  const std::size_t extremes_before = extremes_.size();
  AppendPageExtremes();
  works_->page.Truncate(0);
  EncodeLevels();
  const std::string_view page = EncodeValues();
  using parquet::Encoding;
  pages_.emplace_back(Compressed(page, *works_), open_.entries,
                      indexing_ ? Encoding::RLE_DICTIONARY : Encoding::PLAIN, Encoding::RLE,
                      Encoding::RLE, page.size(),
                      MakeStatistics(*column_, extremes_.view().substr(extremes_before),
                                     open_.entries, open_.entries - open_.values),
                      rows_);
  pages_bytes_ += pages_.back().size();
  rows_ += std::exchange(open_.rows, 0);
  entries_ += std::exchange(open_.entries, 0);
  values_ += std::exchange(open_.values, 0);
  open_.definitions.clear();
  open_.repetitions.clear();
  open_.plain.Truncate(0);
  open_.indices.clear();
}

std::int64_t ColumnChunk::size() const {
  std::size_t bytes =
      open_.plain.size() + ((open_.definitions.size() + open_.repetitions.size()) / 4);
  if (dictionary_)
    bytes += dictionary_->plain().size() + (open_.indices.size() * index_width() / 8);
  return pages_bytes_ + static_cast<std::int64_t>(bytes);
}

std::int64_t ColumnChunk::held_bytes() const {
  const std::size_t bytes =
      open_.plain.capacity() + extremes_.size() + (dictionary_ ? dictionary_->held_bytes() : 0) +
      (open_.indices.capacity() * sizeof(std::uint32_t)) +
      ((open_.definitions.capacity() + open_.repetitions.capacity()) * sizeof(Level));
  return pages_bytes_ + static_cast<std::int64_t>(bytes);
}

void ColumnChunk::WriteTo(parquet::PageWriter& out, parquet::ColumnChunkMetaDataBuilder& metadata) {
  if (indexing_ && pages_.empty() && !DictionarySavesSpace()) GiveUpDictionary();
  EndPage();
  if (dictionary_) {
    out.WriteDictionaryPage({std::make_shared<arrow::Buffer>(dictionary_->plain()),
                             static_cast<std::int32_t>(dictionary_->size()),
                             parquet::Encoding::PLAIN});
  }
  for (const parquet::DataPageV1& page : pages_) out.WriteDataPage(page);
  works_->plain.Truncate(0);
  AppendExtremes(*column_, extremes_.view(), works_->plain);
  metadata.SetStatistics(
      MakeStatistics(*column_, works_->plain.view(), entries_, entries_ - values_));
  out.Close(dictionary_.has_value(), dictionary_ && !indexing_);
}

}  // namespace weir::pq
