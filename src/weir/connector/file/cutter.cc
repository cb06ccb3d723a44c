#include "weir/connector/file/cutter.h"

#include <algorithm>
#include <utility>

#include "weir/connector/file/avro_cutter.h"
#include "weir/connector/file/delimited_cutter.h"
#include "weir/connector/file/json_cutter.h"
#include "weir/connector/file/line_cutter.h"
#include "weir/connector/file/message_cutter.h"
#include "weir/connector/file/parquet_cutter.h"
#include "weir/format/avro/decoder.h"
#include "weir/format/debezium/decoder.h"

namespace weir::file {
namespace {

CutterOpener Messages(Framer framer) {
  return [framer = std::move(framer)](const Input& in) { return OpenMessageCutter(in, framer); };
}

/// A message in Confluent's framing does not tell where it ends, so it has a file to itself.
struct Chooser {
  Result<CutterOpener> operator()(const JsonFormat& format) const {
    return format.confluent ? OpenWholeCutter : OpenJsonCutter;
  }

  Result<CutterOpener> operator()(const RawFormat& format) const {
    return format.is_text ? OpenTextCutter : OpenWholeCutter;
  }

  Result<CutterOpener> operator()(const DelimitedFormat& format) const {
    return [format, count = spec.fields.size()](const Input& input) {
      return OpenDelimitedCutter(input, format, count);
    };
  }

  Result<CutterOpener> operator()(const ProtobufFormat& format) const {
    return format.length_delimited && !format.confluent ? Messages(FindDelimited) : OpenWholeCutter;
  }

  Result<CutterOpener> operator()(const AvroFormat& format) const {
    if (IsContainer(format)) return OpenAvroCutter;
    if (format.confluent) return OpenWholeCutter;
    const bool enveloped = spec.envelope == Envelope::kDebezium;
    const Schema fields = enveloped ? debezium::DecodedFields(spec.fields) : spec.fields;
    return RawDatumSchema(format, fields).and_then(MakeDatumFramer).transform(Messages);
  }

  Result<CutterOpener> operator()(const ParquetFormat& /*format*/) const {
    if (spec.envelope != Envelope::kNone) {
      return Fail(ErrorKind::kInvalid, "not-supported",
                  "envelope: debezium is not supported over Parquet files",
                  "declare before, after and op as fields", spec.location);
    }
    return [fields = spec.fields](const Input& input) { return OpenParquetCutter(input, fields); };
  }

  const SourceSpec& spec;
};

}  // namespace

FilePosition Block::After(std::size_t count) const {
  if (count == pieces.size()) return end;
  Progress progress = start;
  progress.AddRecords(static_cast<std::int64_t>(count));
  if (enclosures.empty()) {
    if (count > 0) progress.AddBytes({bytes.data(), pieces[count - 1].end});
    return progress.ToPosition(false);
  }
  FilePosition position =
      *std::ranges::lower_bound(enclosures, progress.records(), {}, &FilePosition::records);
  position.records = progress.records();
  position.finished = false;
  return position;
}

Result<CutterOpener> ChooseCutter(const SourceSpec& spec) {
  return std::visit(Chooser{spec}, spec.format);
}

Result<std::unique_ptr<Cutter>> OpenAt(const CutterOpener& open, const Input& input,
                                       const FilePosition& position) {
  WEIR_ASSIGN(std::unique_ptr<Cutter> cutter, open(input));
  if (position.bytes == 0) return cutter;
  WEIR_ASSIGN(const bool same, cutter->SkipTo(position));
  return same ? std::move(cutter) : nullptr;
}

}  // namespace weir::file
