#pragma once

#include <parquet/column_page.h>
#include <parquet/column_writer.h>
#include <parquet/metadata.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "weir/columnar/growing_buffer.h"
#include "weir/format/parquet/dictionary.h"
#include "weir/format/parquet/levels.h"

namespace weir::pq {

/// What the columns of a file share.
struct PageWorks {
  /// Null for no compression.
  std::unique_ptr<arrow::util::Codec> codec;
  std::size_t page_bytes = 0;
  std::size_t dictionary_bytes = 0;
  // Scratch space.
  GrowingBuffer plain;
  GrowingBuffer page;
};

/// One column of a row group, held as compressed pages. It uses a dictionary until its values show
/// that they are too many for one. It throws a ParquetException if the library fails.
class ColumnChunk {
 public:
  ColumnChunk(const parquet::ColumnDescriptor& column, PageWorks& works);

  void Append(const Entries& entries, std::int64_t rows);

  /// About the size that it would have in the file, and no less.
  [[nodiscard]] std::int64_t size() const;
  [[nodiscard]] std::int64_t held_bytes() const;

  void WriteTo(parquet::PageWriter& out, parquet::ColumnChunkMetaDataBuilder& metadata);

 private:
  /// The page that is being filled. It has `plain` or `indices`.
  struct OpenPage {
    std::int64_t rows = 0;
    std::int64_t entries = 0;
    std::int64_t values = 0;
    /// It ends at the last batch that lacked a value.
    std::vector<Level> definitions;
    std::vector<Level> repetitions;
    GrowingBuffer plain;
    std::vector<std::uint32_t> indices;
  };

  [[nodiscard]] bool Index(const Entries& entries);
  void JudgeDictionary();
  [[nodiscard]] bool DictionarySavesSpace() const;
  void GiveUpDictionary();
  [[nodiscard]] int index_width() const;
  void EncodeLevels();
  /// Returns the whole page, with the levels before it.
  std::string_view EncodeValues();
  void AppendPageExtremes();
  void EndPage();

  const parquet::ColumnDescriptor* column_;
  PageWorks* works_;
  std::size_t width_;

  std::optional<Dictionary> dictionary_;
  bool indexing_ = false;
  bool judged_ = false;
  /// Runs of one value, as an explode makes them, count once.
  std::size_t draws_ = 0;

  OpenPage open_;
  std::vector<parquet::DataPageV1> pages_;
  std::int64_t pages_bytes_ = 0;
  std::int64_t rows_ = 0;
  std::int64_t entries_ = 0;
  std::int64_t values_ = 0;
  /// Those of each page.
  GrowingBuffer extremes_;
};

}  // namespace weir::pq
