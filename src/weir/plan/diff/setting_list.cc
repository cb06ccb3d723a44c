#include "weir/plan/diff/setting_list.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>
#include <string_view>
#include <variant>

#include "weir/base/text.h"
#include "weir/base/units.h"
#include "weir/model/format_traits.h"

// A struct is taken apart by a structured binding, so that one with a new member does not compile
// until the member has its ruling.

namespace weir::diff {
namespace {

template <typename Enum, typename... Names>
std::string NameOf(Enum value, Names... names) {
  return std::array{names...}.at(std::to_underlying(value));
}

/// With sorted keys and no blanks.
std::string PlainJson(const std::string& text) {
  const auto parsed = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  return parsed.is_discarded() ? text : parsed.dump();
}

/// With no comments and no blanks.
std::string PlainProto(std::string_view text) {
  std::string plain;
  const auto length_to = [&](std::string_view end, std::size_t from) {
    return std::min(text.find(end, from), text.size() - end.size()) + end.size();
  };
  while (!text.empty()) {
    std::size_t length = 1;
    if (text.starts_with("//")) {
      length = length_to("\n", 2);
    } else if (text.starts_with("/*")) {
      length = length_to("*/", 2);
    } else if (text.front() == '"' || text.front() == '\'') {
      length = length_to(text.substr(0, 1), 1);
      plain += text.substr(0, length);
    } else {
      plain += Trim(text.substr(0, 1));
    }
    text.remove_prefix(length);
  }
  return plain;
}

/// Only those that DescribeFormat does not tell of.
struct FormatOptions {
  static constexpr Ruling kSizeOnly = Compatible("readers take files of any size and compression");

  void operator()(const JsonFormat& json) const {
    const auto& [confluent, include_schema, unstructured, timestamps, decimals] = json;
    list.AddFlag("include_schema", include_schema, ruling);
    list.Add("timestamp_format", NameOf(timestamps, "rfc3339", "unix_millis"), ruling);
    list.Add("decimal_encoding", NameOf(decimals, "number", "string", "bytes"), ruling);
  }
  void operator()(const AvroFormat& avro) const {
    const auto& [confluent, raw_datums, unstructured, reader_schema, plain_schema, codec] = avro;
    // Nothing but its own schema says how a bare datum is laid out.
    list.AddHash("reader_schema", PlainJson(reader_schema), raw_datums ? ruling : for_schema);
    list.AddFlag("plain_schema", plain_schema, ruling);
    list.Add("compression", NameOf(codec, "null", "deflate", "snappy", "zstd"), kSizeOnly);
  }
  void operator()(const ProtobufFormat& protobuf) const {
    const auto& [confluent, message_name, descriptor_set, schema_path, schema_text,
                 length_delimited, unstructured] = protobuf;
    list.Add("message_name", message_name, ruling);
    list.AddHash("compiled_schema", descriptor_set + schema_path + PlainProto(schema_text),
                 for_schema);
    list.AddFlag("length_delimited", length_delimited, ruling);
  }
  void operator()(const ParquetFormat& parquet) const {
    const auto& [codec, row_group_bytes] = parquet;
    list.Add("compression",
             NameOf(codec, "uncompressed", "snappy", "gzip", "zstd", "lz4", "brotli"), kSizeOnly);
    list.AddNumber("row_group_bytes", row_group_bytes, kSizeOnly);
  }
  void operator()(const RawFormat& /*raw*/) const {}
  void operator()(const DelimitedFormat& text) const {
    const auto& [delimiter, quoted, skipped_lines, header] = text;
    list.Add("delimiter", delimiter, ruling);
    list.AddNumber("skipped_lines", skipped_lines, ruling);
    list.AddFlag("header", header, ruling);
  }

  SettingList list;
  Ruling ruling;
  Ruling for_schema;
};

}  // namespace

SettingList SettingList::In(const std::string& name) const {
  SettingList list = *this;
  list.prefix_ += name + ".";
  return list;
}

SettingList SettingList::PartOf(const std::string& name) const {
  SettingList list = *this;
  list.common_.part_of = prefix_ + name;
  return list;
}

SettingList SettingList::IfOneSided(Ruling ruling) const {
  SettingList list = *this;
  list.common_.if_one_sided = ruling;
  return list;
}

void SettingList::Add(const std::string& name, std::string value, Ruling ruling) const {
  if (value.empty()) return;
  Setting& setting = (*settings_)[prefix_ + name] = common_;
  setting.value = std::move(value);
  setting.ruling = ruling;
}

void SettingList::AddNumber(const std::string& name, std::optional<std::int64_t> value,
                            Ruling ruling) const {
  if (value) Add(name, std::to_string(*value), ruling);
}

void SettingList::AddFlag(const std::string& name, bool value, Ruling ruling) const {
  Add(name, value ? "true" : "false", ruling);
}

void SettingList::AddAll(const std::string& name, const Properties& properties,
                         Ruling ruling) const {
  const SettingList list = In(name);
  for (const auto& [key, value] : properties) list.Add(key, value.empty() ? "''" : value, ruling);
}

void SettingList::AddServers(const std::string& servers, Ruling ruling) const {
  std::set<std::string_view> sorted;
  for (const std::string_view server : Split(servers, ',')) sorted.insert(Trim(server));
  SettingList list = *this;
  list.common_.lists_servers = true;
  list.Add("bootstrap_servers", fmt::to_string(fmt::join(sorted, ",")), ruling);
}

void SettingList::AddHash(const std::string& name, const std::string& value, Ruling ruling) const {
  if (value.empty()) return;
  Add(name, fmt::format("hash {:016x}", XXH3_64bits(value.data(), value.size())), ruling);
}

void SettingList::AddRegistry(const std::optional<RegistrySpec>& registry, Ruling if_moved) const {
  if (!registry) return;
  const auto& [url, username, password, token, ca_file] = *registry;
  const SettingList list = In("registry");
  list.IfOneSided(kClientOnly).Add("url", url, if_moved);
  list.Add("username", username, kClientOnly);
  list.Add("password", password, kClientOnly);
  list.Add("token", token, kClientOnly);
  list.Add("ca_file", ca_file, kClientOnly);
}

void SettingList::AddFlussClient(const FlussSettings& client) const {
  const auto& [servers, client_id, login, connect_timeout, request_timeout, check_crc,
               fetch_min_bytes, fetch_max_bytes, fetch_max_bucket_bytes, fetch_max_wait,
               max_poll_records, remote_storage, acks, idempotent, create_partitions, retries,
               batch_bytes, request_max_bytes, keyless_buckets] = client;
  constexpr Ruling kDelivery = Compatible("it changes how surely each row arrives once");
  const SettingList list = In("client");
  list.Add("id", client_id, kClientOnly);
  if (login) {
    list.Add("security.sasl.username", login->username, kClientOnly);
    list.Add("security.sasl.password", login->password, kClientOnly);
  }
  list.Add("connect-timeout", FormatDuration(connect_timeout), kClientOnly);
  list.Add("request-timeout", FormatDuration(request_timeout), kClientOnly);
  list.AddAll("remote-storage", remote_storage, kClientOnly);

  const SettingList log = list.In("scanner.log");
  log.AddFlag("check-crc", check_crc, kClientOnly);
  log.AddNumber("fetch.min-bytes", fetch_min_bytes, kPaceOnly);
  log.AddNumber("fetch.max-bytes", fetch_max_bytes, kPaceOnly);
  log.AddNumber("fetch.max-bytes-for-bucket", fetch_max_bucket_bytes, kPaceOnly);
  log.Add("fetch.wait-max-time", FormatDuration(fetch_max_wait), kPaceOnly);
  log.AddNumber("max-poll-records", max_poll_records, kPaceOnly);

  const SettingList writer = list.In("writer");
  writer.AddNumber("acks", acks, kDelivery);
  writer.AddFlag("enable-idempotence", idempotent, kDelivery);
  writer.AddNumber("retries", retries, kDelivery);
  writer.AddFlag("dynamic-create-partition.enabled", create_partitions,
                 Compatible("it says whether a missing partition stops the run"));
  writer.AddNumber("batch-size", batch_bytes, kPaceOnly);
  writer.AddNumber("request-max-size", request_max_bytes, kPaceOnly);
  writer.Add("bucket.no-key-assigner", NameOf(keyless_buckets, "STICKY", "ROUND_ROBIN"), kPaceOnly);
}

void SettingList::AddFormat(const Format& format, Ruling ruling, Ruling for_schema) const {
  Add("format", DescribeFormat(format), ruling);
  SettingList options = PartOf("format").In("format");
  options.common_.if_one_sided.reset();
  if (const auto framing = FramingOf(format)) {
    options.AddNumber("schema_id", framing->schema_id, for_schema);
  }
  std::visit(FormatOptions{options, ruling, for_schema}, format);
}

}  // namespace weir::diff
