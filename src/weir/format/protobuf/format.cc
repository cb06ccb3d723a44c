#include "weir/format/protobuf/format.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "weir/base/text.h"
#include "weir/format/confluent.h"
#include "weir/format/debezium/decoder.h"
#include "weir/format/protobuf/descriptors.h"
#include "weir/format/protobuf/reader.h"
#include "weir/format/protobuf/schema.h"
#include "weir/format/protobuf/writer.h"
#include "weir/format/schema_finder.h"
#include "weir/model/format_traits.h"

namespace weir::protobuf {
namespace {

using registry::SchemaKind;
using registry::StoredSchema;

/// A message, and the types that it is one of.
struct Chosen {
  Types types;
  const MessageType* type = nullptr;
};

/// A `.proto` file may write a full name with a dot before it.
std::string_view MessageName(const ProtobufFormat& format) {
  return std::string_view(format.message_name).substr(format.message_name.starts_with('.') ? 1 : 0);
}

Result<Types> ReadGiven(const ProtobufFormat& format) {
  if (!format.schema_text.empty()) {
    return ParseStoredSchema({.text = format.schema_text}, "protobuf_schema");
  }
  if (format.descriptor_set.empty()) return ReadSchemaFile(format.schema_path);
  return ParseDescriptorSet(format.descriptor_set, "compiledSchema");
}

Result<Types> ReadStored(const StoredSchema& schema) {
  return ParseStoredSchema(schema, fmt::format("the registry's schema {}", schema.id));
}

Result<Chosen> Choose(Result<Types> types, std::string_view name) {
  WEIR_ASSIGN(Types read, std::move(types));
  WEIR_ASSIGN(const MessageType* const type, read->Choose(name));
  return Chosen{std::move(read), type};
}

Result<Chosen> ChooseGiven(const ProtobufFormat& format) {
  WEIR_ASSIGN(const Types types, ReadGiven(format));
  // SeaTunnel, whose schemas come as text, names a message without its package.
  for (const MessageType* type : types->files.back().messages) {
    if (!format.schema_text.empty() && type->name.ends_with("." + format.message_name)) {
      return Chosen{types, type};
    }
  }
  return Choose(types, MessageName(format));
}

/// `what` names the id or the subject that was asked for.
Result<Chosen> ChooseStored(Result<std::shared_ptr<const StoredSchema>> found,
                            const std::string& what, std::string_view name) {
  WEIR_ASSIGN(const auto schema, std::move(found));
  if (!schema || schema->kind != SchemaKind::kProtobuf) {
    return Fail(ErrorKind::kInvalid, "protobuf-schema",
                fmt::format("the registry has no Protobuf schema {}", what),
                "check the registry's url, and the format");
  }
  return Choose(ReadStored(*schema), name);
}

std::unexpected<Error> NeedsSchema(std::string_view who) {
  return Fail(ErrorKind::kInvalid, "protobuf-schema",
              fmt::format("{} needs a Protobuf schema", who),
              "set compiledSchema, or confluentSchemaRegistry and a registry");
}

/// The message of the options, or else the one that is derived from the fields.
Result<Chosen> ChooseFixed(const ProtobufFormat& format, const Schema& fields) {
  if (HasOwnSchema(format)) return ChooseGiven(format);
  if (format.unstructured) return NeedsSchema("intoUnstructuredJson");
  const std::string_view name = format.message_name.empty() ? "weir.Row" : MessageName(format);
  return Choose(ParseStoredSchema({.text = DeriveProto(name, fields)},
                                  "the message that is derived from the fields"),
                name);
}

Status CheckUnstructured(const ProtobufFormat& format, const Schema& fields) {
  if (!format.unstructured || (fields.size() == 1 && fields[0].type.kind == TypeKind::kJson)) {
    return {};
  }
  return Fail(ErrorKind::kInvalid, "protobuf-mismatch",
              "intoUnstructuredJson needs exactly one field, of type Json",
              "declare just that field, or remove the option");
}

void AppendIndexes(const std::vector<int>& indexes, std::string& header) {
  if (indexes == std::vector{0}) {
    header += '\0';
    return;
  }
  AppendVarint(ToZigZag(std::ssize(indexes)), header);
  for (const int index : indexes) AppendVarint(ToZigZag(index), header);
}

class ProtobufDecoder final : public Decoder {
 public:
  ProtobufDecoder(ProtobufFormat format, const FormatContext& context, ColumnBuilder& structs)
      : format_(std::move(format)),
        registry_(format_.confluent ? context.registry : nullptr),
        structs_(&structs) {}

  /// Compiles the schema that the options give or imply, if there is one.
  Status Prepare() {
    if (format_.confluent && !HasOwnSchema(format_)) {
      if (!registry_) return NeedsSchema("confluentSchemaRegistry");
      return {};
    }
    if (format_.confluent && format_.message_name.empty()) {
      WEIR_ASSIGN(fixed_.types, ReadGiven(format_));
      fixed_.file = &fixed_.types->files.back();
      return {};
    }
    WEIR_ASSIGN(Chosen chosen, ChooseFixed(format_, debezium::WrittenFields(structs_->type())));
    fixed_.types = std::move(chosen.types);
    fixed_.file = &fixed_.types->FileNamed(chosen.type->file);
    fixed_reader_ = &ReaderFor(fixed_, *chosen.type);
    return fixed_reader_->CheckFit();
  }

  std::optional<Fault> Append(const Message& message, std::vector<Verdict>& adjusted) override {
    std::string_view bytes = message.bytes;
    RowReader* reader = fixed_reader_;
    if (format_.confluent) {
      std::expected<RowReader*, Fault> selected = TakeHeader(bytes);
      if (!selected) {
        selected.error().value = message.bytes;
        return std::move(selected).error();
      }
      reader = *selected;
    }
    if (!format_.length_delimited) return reader->Append(bytes, adjusted);
    WireReader prefixes(bytes);
    do {
      if (!prefixes.ReadDelimited(bytes)) {
        return Fault{
            .value = std::string(message.bytes),
            .reason = fmt::format("not length-delimited Protobuf: {}", prefixes.problem())};
      }
      if (std::optional<Fault> fault = reader->Append(bytes, adjusted)) return fault;
    } while (!prefixes.at_end());
    return std::nullopt;
  }

 private:
  /// A schema, with a reader for each of its messages that a record has selected.
  struct Version {
    Types types;
    const TypeSet::File* file = nullptr;
    std::map<const MessageType*, RowReader> readers;
  };

  static std::unexpected<Fault> Refuse(std::string reason) {
    return std::unexpected(Fault{.reason = std::move(reason)});
  }

  static std::unexpected<Fault> Halt(const Error& error) {
    return std::unexpected(Fault{.reason = error.message, .halt = error});
  }

  RowReader& ReaderFor(Version& version, const MessageType& type) {
    return version.readers.try_emplace(&type, *version.types, type, *structs_, format_.unstructured)
        .first->second;
  }

  std::expected<RowReader*, Fault> TakeHeader(std::string_view& bytes) {
    const std::optional<std::int32_t> id = TakeSchemaId(bytes);
    if (!id) return Refuse("it does not start with a zero byte and a schema's id");
    WEIR_ASSIGN(Version* const version, VersionOf(*id));
    const MessageType* const type = TakeIndexes(*version->file, bytes);
    if (type == nullptr) {
      return Refuse(fmt::format("its message indexes select no message of schema {}", *id));
    }
    if (!format_.message_name.empty() && type->name != MessageName(format_)) {
      return Refuse(fmt::format("it is a {}, and messageName is '{}'", type->name,
                                Printable(format_.message_name)));
    }
    return &ReaderFor(*version, *type);
  }

  std::expected<Version*, Fault> VersionOf(std::int32_t id) {
    if (!registry_) return &fixed_;
    if (const auto known = versions_.find(id); known != versions_.end()) return &known->second;
    const auto found = finder_.Find(*registry_, id);
    if (!found) return Halt(found.error());
    const std::shared_ptr<const StoredSchema>& schema = *found;
    if (!schema) return Refuse(fmt::format("the registry has no schema {}", id));
    if (schema->kind != SchemaKind::kProtobuf) {
      return Refuse(fmt::format("schema {} is {}, not Protobuf", id,
                                schema->kind == SchemaKind::kAvro ? "Avro" : "a JSON Schema"));
    }
    const Result<Types> types = ReadStored(*schema);
    if (!types) return Halt(types.error());
    Version& version = versions_[id];
    version.types = *types;
    version.file = &version.types->files.back();
    return &version;
  }

  ProtobufFormat format_;
  std::shared_ptr<registry::Registry> registry_;
  ColumnBuilder* structs_;
  Version fixed_;
  RowReader* fixed_reader_ = nullptr;
  std::map<std::int32_t, Version> versions_;
  SchemaFinder finder_;
};

class FramingEncoder final : public Encoder {
 public:
  FramingEncoder(std::unique_ptr<Encoder> bare, std::string header, bool length_delimited)
      : bare_(std::move(bare)), header_(std::move(header)), length_delimited_(length_delimited) {}

  [[nodiscard]] const Schema& stored_schema() const override { return bare_->stored_schema(); }

  Status Append(const arrow::RecordBatch& batch, std::int64_t row, std::string& out) override {
    out += header_;
    if (!length_delimited_) return bare_->Append(batch, row, out);
    const std::size_t start = BeginLength(out);
    WEIR_TRY(bare_->Append(batch, row, out));
    EndLength(start, out);
    return {};
  }

 private:
  std::unique_ptr<Encoder> bare_;
  std::string header_;
  bool length_delimited_;
};

/// The message's file with those that it imports, as a registry takes them.
StoredSchema ToStored(const Chosen& chosen) {
  const TypeSet::File& own = chosen.types->FileNamed(chosen.type->file);
  StoredSchema schema{.kind = SchemaKind::kProtobuf, .text = own.text};
  std::set<std::string> needed(own.imports.begin(), own.imports.end());
  for (const TypeSet::File& file : chosen.types->files | std::views::reverse) {
    if (file.built_in || !needed.contains(file.name)) continue;
    needed.insert(file.imports.begin(), file.imports.end());
    schema.references.insert(schema.references.begin(), {file.name, file.text});
  }
  return schema;
}

Result<Chosen> ChooseToWrite(const ProtobufFormat& format, const FormatContext& context,
                             const Schema& fields) {
  const bool has_id = format.confluent && format.confluent->schema_id;
  if (has_id && context.registry) {
    const std::int32_t id = *format.confluent->schema_id;
    return ChooseStored(context.registry->Find(id), std::to_string(id), MessageName(format));
  }
  if (format.confluent && !context.registry && !(has_id && HasOwnSchema(format))) {
    return NeedsSchema("confluentSchemaRegistry");
  }
  return ChooseFixed(format, fields);
}

/// Confluent's header, for which it registers the schema unless the options give its id.
Result<std::string> HeaderFor(const Chosen& chosen, const ConfluentFraming& framing,
                              const FormatContext& context) {
  std::string header;
  if (framing.schema_id) {
    AppendSchemaId(*framing.schema_id, header);
    AppendIndexes(chosen.type->indexes, header);
    return header;
  }
  // Printing may reorder nested messages, so the indexes are those of the text that is registered.
  const StoredSchema schema = ToStored(chosen);
  WEIR_ASSIGN(const Chosen printed,
              Choose(ParseStoredSchema(schema, "the schema to register"), chosen.type->name));
  WEIR_ASSIGN(const std::int32_t id, context.registry->Register(context.subject, schema));
  AppendSchemaId(id, header);
  AppendIndexes(printed.type->indexes, header);
  return header;
}

}  // namespace

Result<std::unique_ptr<Decoder>> MakeDecoder(const ProtobufFormat& format,
                                             const FormatContext& context, ColumnBuilder& structs) {
  WEIR_TRY(CheckUnstructured(format, structs.type().children));
  auto decoder = std::make_unique<ProtobufDecoder>(format, context, structs);
  WEIR_TRY(decoder->Prepare());
  return decoder;
}

Result<std::unique_ptr<Encoder>> MakeEncoder(const ProtobufFormat& format,
                                             const FormatContext& context, const Schema& fields) {
  WEIR_TRY(CheckUnstructured(format, fields));
  WEIR_ASSIGN(const Chosen chosen, ChooseToWrite(format, context, fields));
  WEIR_ASSIGN(std::unique_ptr<Encoder> bare,
              MakeRowWriter(chosen.types, *chosen.type, fields, format.unstructured));
  // Only now, so that nothing is registered for an output that does not fit.
  std::string header;
  if (format.confluent) {
    WEIR_ASSIGN(header, HeaderFor(chosen, *format.confluent, context));
  }
  return std::make_unique<FramingEncoder>(std::move(bare), std::move(header),
                                          format.length_delimited);
}

Result<Schema> InferFields(const ProtobufFormat& format, const FormatContext& context) {
  if (format.unstructured) {
    return Schema{{.name = "value", .type = Type::Of(TypeKind::kJson), .required = true}};
  }
  if (!HasOwnSchema(format) && !(format.confluent && context.registry)) {
    return NeedsSchema("inferring the fields");
  }
  WEIR_ASSIGN(const Chosen chosen,
              HasOwnSchema(format)
                  ? ChooseGiven(format)
                  : ChooseStored(context.registry->FindLatest(context.subject),
                                 fmt::format("under the subject '{}'", Printable(context.subject)),
                                 MessageName(format)));
  return FieldsOf(*chosen.type);
}

Status CheckOwnSchema(const ProtobufFormat& format) {
  // With Confluent's framing, each record may select its message.
  if (format.confluent && format.message_name.empty()) {
    WEIR_TRY(ReadGiven(format));
  } else {
    WEIR_TRY(ChooseGiven(format));
  }
  return {};
}

}  // namespace weir::protobuf
