#include "weir/dialect/pipeline/formats.h"

#include <fmt/format.h>

#include <filesystem>
#include <limits>
#include <string>
#include <system_error>
#include <utility>

#include "weir/base/base64.h"
#include "weir/base/text.h"
#include "weir/base/units.h"
#include "weir/dialect/pipeline/options.h"
#include "weir/model/delimiter.h"
#include "weir/model/format_traits.h"

namespace weir::pipeline_file {
namespace {

constexpr std::string_view kConfluent = "confluentSchemaRegistry";

class FormatReader {
 public:
  FormatReader(SettingsReader& reader, const Node& options, Use use)
      : reader_(reader), options_(options), use_(use) {}

  FormatChoice ReadJson() {
    using Timestamps = JsonFormat::Timestamps;
    using Decimals = JsonFormat::Decimals;
    CheckOptions(reader_, options_,
                 {kConfluent, "schemaId", "includeSchema", "debezium", "unstructured",
                  "timestampFormat", "decimalEncoding", "compression", "type"});
    const auto timestamps = reader_.Choice<Timestamps>(
        Get("timestampFormat"), true,
        {{"rfc3339", Timestamps::kRfc3339}, {"unix_millis", Timestamps::kUnixMillis}});
    const auto decimals = reader_.Choice<Decimals>(Get("decimalEncoding"), true,
                                                   {{"number", Decimals::kNumber},
                                                    {"string", Decimals::kString},
                                                    {"bytes", Decimals::kBytes}});
    const JsonFormat json{.confluent = ReadFraming(),
                          .include_schema = Flag("includeSchema"),
                          .unstructured = Flag("unstructured"),
                          .timestamps = timestamps.value_or(Timestamps::kRfc3339),
                          .decimals = decimals.value_or(Decimals::kNumber)};
    const bool debezium = Flag("debezium");
    if (json.include_schema && json.confluent) Exclude("includeSchema", kConfluent);
    if (json.unstructured && json.include_schema) Exclude("includeSchema", "unstructured");
    if (json.unstructured && debezium) Exclude("debezium", "unstructured");
    if (json.unstructured && json.timestamps != Timestamps::kRfc3339) {
      WarnNoEffect("timestampFormat", "with 'unstructured'");
    }
    if (json.unstructured && json.decimals != Decimals::kNumber) {
      WarnNoEffect("decimalEncoding", "with 'unstructured'");
    }
    CheckJsonCompression();
    return {.format = json,
            .envelope = debezium && !json.unstructured ? Envelope::kDebezium : Envelope::kNone};
  }

  FormatChoice ReadAvro() {
    using enum AvroFormat::Codec;
    CheckOptions(reader_, options_,
                 {kConfluent, "rawDatums", "intoUnstructuredJson", "readerSchema", "schemaId",
                  "compression", "type"});
    AvroFormat avro{.confluent = ReadFraming(),
                    .raw_datums = Flag("rawDatums"),
                    .unstructured = Flag("intoUnstructuredJson"),
                    .reader_schema = ReadAvroSchema()};
    if (avro.confluent && std::exchange(avro.raw_datums, false)) {
      WarnNoEffect("rawDatums", "with 'confluentSchemaRegistry', whose datums are always bare");
    }
    // Avro's name for no compression is YAML's for no value.
    if (options_["compression"].kind == NodeKind::kNull) avro.codec = kNull;
    avro.codec =
        reader_
            .Choice<AvroFormat::Codec>(
                Get("compression"), true,
                {{"null", kNull}, {"deflate", kDeflate}, {"snappy", kSnappy}, {"zstd", kZstd}})
            .value_or(avro.codec);
    if (reads()) {
      WarnNoEffect("compression", "on a source: a container names its own");
    } else if (avro.confluent || avro.raw_datums) {
      WarnNoEffect("compression", "on bare datums: only containers are compressed");
    }
    return {.format = std::move(avro)};
  }

  FormatChoice ReadProtobuf() {
    CheckOptions(reader_, options_,
                 {"messageName", "compiledSchema", kConfluent, "lengthDelimited",
                  "intoUnstructuredJson", "schemaId", "type"});
    ProtobufFormat protobuf{.confluent = ReadFraming(),
                            .message_name = reader_.Text(Get("messageName"), true),
                            .length_delimited = Flag("lengthDelimited"),
                            .unstructured = Flag("intoUnstructuredJson")};
    ReadDescriptors(Get("compiledSchema"), protobuf);
    return {.format = std::move(protobuf)};
  }

  FormatChoice ReadParquet() {
    using enum ParquetCodec;
    CheckOptions(reader_, options_, {"compression", "rowGroupBytes", "type"});
    const auto codec = reader_.Choice<ParquetCodec>(Get("compression"), true,
                                                    {{"uncompressed", kUncompressed},
                                                     {"snappy", kSnappy},
                                                     {"gzip", kGzip},
                                                     {"zstd", kZstd},
                                                     {"lz4", kLz4Raw},
                                                     {"lz4_raw", kLz4Raw}});
    const auto bytes = reader_.Parsed(Get("rowGroupBytes"), true, ParseSize,
                                      "write a number of bytes, or a size such as 128MiB");
    if (reads()) {
      WarnNoEffect("compression", "on a source: a file names its own");
      WarnNoEffect("rowGroupBytes", "on a source");
    }
    FormatChoice choice{.format = ParquetFormat{codec.value_or(kUncompressed), bytes}};
    if (codec) {
      choice.table_properties["write.parquet.compression-codec"] =
          codec == kLz4Raw ? "lz4" : reader_.Text(Get("compression"), true);
    }
    if (bytes)
      choice.table_properties["write.parquet.row-group-size-bytes"] = std::to_string(*bytes);
    return choice;
  }

  FormatChoice ReadCsv() {
    CheckOptions(reader_, options_, {"delimiter", "header", "type"});
    const auto parse = [](const std::string& text) {
      return IsDelimiter(text, true) ? std::optional(text) : std::nullopt;
    };
    DelimitedFormat csv{.header = Flag("header")};
    csv.delimiter = reader_.Parsed(Get("delimiter"), true, parse, std::string(kDelimiterRule))
                        .value_or(csv.delimiter);
    if (csv.header && use_.medium != Medium::kFile) {
      reader_.AddError(Get("header"), "conflicting-settings", "only a file has a header",
                       "remove it");
    }
    return {.format = std::move(csv)};
  }

  FormatChoice ReadRaw(bool is_text) {
    CheckOptions(reader_, options_, {"type"});
    return {.format = RawFormat{is_text}};
  }

 private:
  [[nodiscard]] const Node& Get(std::string_view key) const { return Option(options_, key); }
  [[nodiscard]] bool reads() const { return use_.side == Side::kSource; }
  bool Flag(std::string_view key) { return ReadFlag(reader_, Get(key)); }

  void Exclude(std::string_view key, std::string_view other) {
    reader_.AddError(
        Get(key), "conflicting-settings",
        fmt::format("{} and {} exclude each other", Quoted(Get(key).key), Quoted(Get(other).key)),
        "remove one of them");
  }

  void WarnNoEffect(std::string_view key, std::string_view where) {
    reader_.WarnNoEffect(Get(key), where);
  }

  std::optional<ConfluentFraming> ReadFraming() {
    const auto id =
        reader_.Integer(Get("schemaId"), true, 0, std::numeric_limits<std::int32_t>::max());
    if (!Flag(kConfluent)) {
      WarnNoEffect("schemaId", "without 'confluentSchemaRegistry'");
      return std::nullopt;
    }
    if (use_.medium == Medium::kFile) {
      reader_.AddError(Get(kConfluent), "conflicting-settings",
                       Quoted(Get(kConfluent).key) + " frames Kafka messages, and not files",
                       "remove it");
      return std::nullopt;
    }
    if (reads()) WarnNoEffect("schemaId", "on a source: each message names its schema");
    if (reads() || !id) return ConfluentFraming();
    return ConfluentFraming{static_cast<std::int32_t>(*id)};
  }

  void CheckJsonCompression() {
    const Node& node = Get("compression");
    const auto is_gzip =
        reader_.Choice<bool>(node, true, {{"uncompressed", false}, {"gzip", true}});
    if (is_gzip.value_or(false) && !use_.reads_files()) {
      reader_.Refuse(node, "JSON's compression 'gzip', except on a file source,", "remove it");
    }
  }

  std::string ReadAvroSchema() {
    const Node& node = Get("readerSchema");
    return node.is_object() || node.is_list() ? ToJsonText(node) : node.text;
  }

  void ReadDescriptors(const Node& node, ProtobufFormat& protobuf) {
    if (!node.exists()) return;
    if (node.is_list()) {
      protobuf.descriptor_set = ReadByteList(node);
      return;
    }
    const std::optional<std::string> text = reader_.Value(node, true);
    if (!text) return;
    const std::string path = SettingsReader::Resolve(node, LocalPath(*text).value_or(*text));
    std::error_code ignored;
    if (std::filesystem::is_regular_file(path, ignored)) {
      protobuf.schema_path = path;
      return;
    }
    // Many a path is base64 too, but a descriptor set begins with the tag of its first file.
    if (DecodeBase64(*text, protobuf.descriptor_set) && protobuf.descriptor_set.starts_with('\n')) {
      return;
    }
    reader_.AddError(
        node, "bad-setting",
        fmt::format("{} is neither a file nor a descriptor set in base64", Quoted(path)),
        "give the path of a .proto file, or of what protoc --descriptor_set_out wrote");
  }

  std::string ReadByteList(const Node& list) {
    std::string bytes;
    for (const Node& item : list.items()) {
      const std::int64_t byte = ParseInt64(item.text).value_or(-1);
      if (!std::in_range<std::uint8_t>(byte)) {
        reader_.AddError(list, "bad-setting",
                         fmt::format("{} holds {}, which is no byte from 0 to 255",
                                     Quoted(list.key), Describe(item)));
        break;
      }
      bytes += static_cast<char>(byte);
    }
    return bytes;
  }

  SettingsReader& reader_;
  const Node& options_;
  Use use_;
};

void CheckMedium(SettingsReader& reader, const Node& node, const Format& format, Medium medium) {
  const bool is_parquet = std::holds_alternative<ParquetFormat>(format);
  if (medium == Medium::kIceberg && !is_parquet) {
    reader.AddError(node, "conflicting-settings",
                    "an Iceberg table holds Parquet, and not " + DescribeFormat(format),
                    "write format: { parquet: {} }, or leave the format out");
  } else if (medium == Medium::kKafka && is_parquet) {
    reader.AddError(node, "conflicting-settings", "Parquet is a format of files, and not for Kafka",
                    "use json, avro or protobuf");
  } else if (medium == Medium::kConsole && !IsText(format)) {
    reader.AddError(node, "conflicting-settings",
                    "the console prints text, and not " + DescribeFormat(format),
                    "use json, csv or rawString");
  }
}

}  // namespace

std::optional<FormatChoice> ReadFormat(SettingsReader& reader, const Node& format, Use use) {
  const std::optional<Tagged> tagged =
      ReadTagged(reader, format, "type",
                 {"json", "avro", "protobuf", "parquet", "csv", "rawString", "rawBytes"});
  if (!tagged) return std::nullopt;
  FormatReader options(reader, *tagged->options, use);
  FormatChoice choice;
  if (tagged->kind == "json") {
    choice = options.ReadJson();
  } else if (tagged->kind == "avro") {
    choice = options.ReadAvro();
  } else if (tagged->kind == "protobuf") {
    choice = options.ReadProtobuf();
  } else if (tagged->kind == "parquet") {
    choice = options.ReadParquet();
  } else if (tagged->kind == "csv") {
    choice = options.ReadCsv();
  } else {
    choice = options.ReadRaw(tagged->kind == "rawString");
  }
  CheckMedium(reader, format, choice.format, use.medium);
  return choice;
}

}  // namespace weir::pipeline_file
