#include "weir/iceberg/batch_spill.h"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/util/compression.h>
#include <unistd.h>

#include <cerrno>
#include <span>
#include <string>
#include <string_view>

#include "weir/base/arrow_status.h"
#include "weir/model/type.h"

namespace weir::iceberg {
namespace {

constexpr std::string_view kAction = "spill rows to the temporary folder";
/// A map is two levels in Arrow.
constexpr int kArrowDepth = 2 * (kMaxNestingDepth + 2);

}  // namespace

Result<BatchSpill> BatchSpill::Create(std::shared_ptr<arrow::Schema> schema) {
  WEIR_ASSIGN(LocalFile file, LocalFile::Nameless("spill"));
  return BatchSpill(std::move(schema), std::move(file));
}

Result<BatchSpill::Extent> BatchSpill::Append(const arrow::RecordBatch& batch) {
  auto options = arrow::ipc::IpcWriteOptions::Defaults();
  options.max_recursion_depth = kArrowDepth;
  options.use_threads = false;
  WEIR_ASSIGN(options.codec,
              FromArrow(arrow::util::Codec::Create(arrow::Compression::LZ4_FRAME), kAction));
  WEIR_ASSIGN(const auto stream, FromArrow(arrow::io::BufferOutputStream::Create(), kAction));
  WEIR_TRY(FromArrow(arrow::ipc::SerializeRecordBatch(batch, options, stream.get()), kAction));
  WEIR_ASSIGN(const auto message, FromArrow(stream->Finish(), kAction));
  WEIR_TRY(file_.Write(std::string_view(*message)));
  return Extent{.offset = std::exchange(size_, size_ + message->size()), .bytes = message->size()};
}

Result<std::shared_ptr<arrow::RecordBatch>> BatchSpill::Read(Extent extent) const {
  WEIR_ASSIGN(const std::shared_ptr<arrow::Buffer> message,
              FromArrow(arrow::AllocateBuffer(extent.bytes), kAction));
  if (lseek(file_.descriptor(), extent.offset, SEEK_SET) < 0) {
    return FileError("read", file_.path(), errno);
  }
  for (std::span<char> rest = message->mutable_span_as<char>(); !rest.empty();) {
    WEIR_ASSIGN(const std::size_t count, file_.Read(rest));
    if (count == 0) return FileError("read", file_.path(), EIO);
    rest = rest.subspan(count);
  }
  auto options = arrow::ipc::IpcReadOptions::Defaults();
  options.max_recursion_depth = kArrowDepth;
  options.use_threads = false;
  const arrow::ipc::DictionaryMemo no_dictionaries;
  arrow::io::BufferReader stream(message);
  return FromArrow(arrow::ipc::ReadRecordBatch(schema_, &no_dictionaries, options, &stream),
                   kAction);
}

}  // namespace weir::iceberg
