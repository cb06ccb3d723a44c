#include "weir/format/avro/decoder.h"

#include <fmt/format.h>

#include <map>
#include <string>
#include <utility>

#include "weir/format/avro/container.h"
#include "weir/format/avro/program.h"
#include "weir/format/avro/row_reader.h"
#include "weir/format/avro/types.h"
#include "weir/format/confluent.h"
#include "weir/format/debezium/decoder.h"
#include "weir/format/schema_finder.h"

namespace weir {
namespace {

/// Any message may name a new schema, so only so many are kept.
constexpr std::size_t kMaxWriters = 512;

/// What reads the datums of one schema, or else why they are bad.
struct Writer {
  avro::Schema schema;
  std::unique_ptr<avro::Program> program;
  std::string problem;
};

class AvroDecoder final : public Decoder {
 public:
  AvroDecoder(const AvroFormat& format, const FormatContext& context, ColumnBuilder& structs)
      : format_(format), registry_(context.registry), structs_(&structs) {}

  Status Prepare() {
    if (format_.confluent && !registry_) return avro::NeedsRegistry();
    if (format_.reader_schema.empty()) return PrepareDerived();
    WEIR_ASSIGN(reader_, avro::ParseReaderSchema(format_));
    bare_ = Compile(avro::ParseReaderSchema(format_));
    if (const std::optional<std::string> misfit = bare_.program->FindMisfit()) {
      return avro::Mismatch("readerSchema cannot give the declared fields: " + *misfit);
    }
    return {};
  }

  std::optional<Fault> Append(const Message& message, std::vector<Verdict>& adjusted) override {
    rows_.Start(adjusted);
    return Read(message);
  }

 private:
  Status PrepareDerived() {
    if (!format_.raw_datums || format_.confluent) return {};
    WEIR_ASSIGN(const std::string text, RawDatumSchema(format_, structs_->type().children));
    WEIR_ASSIGN(avro::Schema schema, avro::Schema::Parse(text));
    bare_ = Compile(std::move(schema));
    return {};
  }

  std::optional<Fault> Read(const Message& message) {
    if (!message.writer_schema.empty())
      return Run(WriterOf(message.writer_schema), message.bytes, 1);
    if (format_.confluent) return ReadFramed(message.bytes);
    return format_.raw_datums ? Run(bare_, message.bytes, 1) : ReadContainer(message.bytes);
  }

  std::optional<Fault> ReadFramed(std::string_view bytes) {
    const std::optional<std::int32_t> id = TakeSchemaId(bytes);
    if (!id) return avro::NotAvro("it does not start with a zero byte and a schema's id");
    auto found = by_id_.find(*id);
    if (found == by_id_.end()) {
      const auto stored = finder_.Find(*registry_, *id);
      if (!stored) return Fault{.reason = stored.error().message, .halt = stored.error()};
      if (!*stored) {
        return Fault{.reason = fmt::format("the registry has no schema with id {}", *id)};
      }
      if (by_id_.size() >= kMaxWriters) by_id_.clear();
      found = by_id_.emplace(*id, Compile(avro::ParseStored(**stored))).first;
    }
    const Writer& writer = found->second;
    if (!writer.program || !avro::IsFramedWithoutLength(writer.schema))
      return Run(writer, bytes, 1);
    block_.bytes.clear();
    avro::AppendBytes(bytes, block_.bytes);
    return Run(writer, block_.bytes, 1);
  }

  std::optional<Fault> ReadContainer(std::string_view bytes) {
    const Result<avro::Header> header = avro::TakeWholeHeader(bytes);
    if (!header) return avro::NotAvro(header.error().message);
    const Writer& writer = WriterOf(header->schema);
    if (!writer.program) return Fault{.reason = writer.problem};
    while (!bytes.empty()) {
      const Status status = avro::TakeWholeBlock(*header, bytes, block_);
      if (!status) return avro::NotAvro(status.error().message);
      avro::Decoder input;
      if (!rows_.budget().Grow(block_.bytes.size(), input)) return avro::NotAvro(input.problem());
      if (std::optional<Fault> fault = Run(writer, block_.bytes, block_.count)) return fault;
    }
    return std::nullopt;
  }

  std::optional<Fault> Run(const Writer& writer, std::string_view datums, std::int64_t count) {
    if (!writer.program) return Fault{.reason = writer.problem};
    return rows_.Append(*writer.program, datums, count);
  }

  const Writer& WriterOf(std::string_view text) {
    if (last_ != nullptr && last_->first == text) return last_->second;
    auto found = by_text_.find(text);
    if (found == by_text_.end()) {
      if (by_text_.size() >= kMaxWriters) by_text_.clear();
      found = by_text_.emplace(text, Compile(avro::Schema::Parse(text))).first;
    }
    last_ = &*found;
    return found->second;
  }

  Writer Compile(Result<avro::Schema> schema) {
    if (!schema) return {.problem = schema.error().message};
    Writer writer{.schema = *std::move(schema)};
    const avro::Node& root = writer.schema.root();
    writer.program = std::make_unique<avro::Program>(root, reader_ ? reader_->root() : root,
                                                     format_.unstructured, *structs_);
    return writer;
  }

  AvroFormat format_;
  std::shared_ptr<registry::Registry> registry_;
  SchemaFinder finder_;
  ColumnBuilder* structs_;
  std::optional<avro::Schema> reader_;
  /// For datums that say nothing of their schema.
  Writer bare_;
  std::map<std::int32_t, Writer> by_id_;
  std::map<std::string, Writer, std::less<>> by_text_;
  const std::pair<const std::string, Writer>* last_ = nullptr;
  avro::RowReader rows_;
  avro::Block block_;
};

}  // namespace

Result<std::unique_ptr<Decoder>> MakeAvroDecoder(const AvroFormat& format,
                                                 const FormatContext& context,
                                                 ColumnBuilder& structs) {
  if (format.unstructured) WEIR_TRY(avro::CheckUnstructured(structs.type().children));
  auto decoder = std::make_unique<AvroDecoder>(format, context, structs);
  WEIR_TRY(decoder->Prepare());
  return decoder;
}

Result<std::string> RawDatumSchema(const AvroFormat& format, const Schema& fields) {
  if (!format.reader_schema.empty()) return format.reader_schema;
  if (format.unstructured) return avro::NeedsSchema("rawDatums with intoUnstructuredJson");
  if (format.plain_schema) return avro::DeriveSchema(avro::PlainFields(fields));
  return avro::DeriveSchema(debezium::WrittenFields(Type::Struct(fields)));
}

}  // namespace weir
