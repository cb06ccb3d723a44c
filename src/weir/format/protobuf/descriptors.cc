#include "weir/format/protobuf/descriptors.h"

#include <absl/log/globals.h>
#include <fmt/format.h>
#include <google/protobuf/compiler/parser.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <utility>

#include "weir/base/base64.h"
#include "weir/base/text.h"
#include "weir/base/units.h"
#include "weir/base/utf16.h"
#include "weir/format/protobuf/built_in.h"

namespace weir::protobuf {
namespace {

namespace pb = google::protobuf;

/// The length-delimited fields of that number in a well-formed message.
std::vector<std::string_view> Embedded(std::string_view message, std::uint32_t number) {
  std::vector<std::string_view> found;
  WireReader reader(message);
  Tag tag;
  for (Value value; reader.ReadTag(tag) && reader.ReadValue(tag, value); value = {}) {
    if (tag.number == number) found.push_back(value.bytes);
  }
  return found;
}

/// A whole number among the `params` of the option `confluent.field_meta`.
std::optional<int> ConfluentParameter(const pb::FieldDescriptor& field, std::string_view name) {
  constexpr std::uint32_t kFieldMeta = 1088;
  const std::string options = field.options().SerializeAsString();
  for (const std::string_view meta : Embedded(options, kFieldMeta)) {
    for (const std::string_view entry : Embedded(meta, 2)) {
      if (!std::ranges::contains(Embedded(entry, 1), name)) continue;
      for (const std::string_view value : Embedded(entry, 2)) {
        if (const auto number = ParseInt64(value); number && std::in_range<int>(*number)) {
          return static_cast<int>(*number);
        }
      }
    }
  }
  return std::nullopt;
}

std::string CommentOf(const pb::FieldDescriptor& field) {
  pb::SourceLocation place;
  if (!field.GetSourceLocation(&place)) return {};
  const std::string& lines =
      place.leading_comments.empty() ? place.trailing_comments : place.leading_comments;
  std::string comment;
  for (const std::string_view line : Split(lines, '\n')) comment.append(Trim(line)) += ' ';
  return IsUtf8(comment) ? std::string(Trim(comment)) : "";
}

/// Copies descriptors into a TypeSet.
class Converter {
 public:
  /// After the file's imports.
  void Add(const pb::FileDescriptor& file) {
    TypeSet::File added{.name = std::string(file.name()), .text = file.DebugString()};
    added.built_in = added.name.starts_with("google/protobuf/") || BuiltInText(added.name);
    for (int i = 0; i < file.dependency_count(); ++i) {
      added.imports.emplace_back(file.dependency(i)->name());
    }
    for (int i = 0; i < file.message_type_count(); ++i) {
      added.messages.push_back(Declare(*file.message_type(i), {}));
    }
    types_->files.push_back(std::move(added));
  }

  Types Finish() {
    for (const auto& [descriptor, type] : messages_) Define(*descriptor, *type);
    for (MessageType& type : types_->messages) type.meaning = MeaningOf(type);
    return std::move(types_);
  }

 private:
  const MessageType* Declare(const pb::Descriptor& descriptor, std::vector<int> indexes) {
    indexes.push_back(descriptor.index());
    MessageType& type = types_->messages.emplace_back();
    type.name = descriptor.full_name();
    type.file = descriptor.file()->name();
    type.oneof_count = descriptor.real_oneof_decl_count();
    type.is_map_entry = descriptor.options().map_entry() && descriptor.field_count() == 2;
    type.indexes = indexes;
    messages_[&descriptor] = &type;
    for (int i = 0; i < descriptor.nested_type_count(); ++i) {
      type.nested.push_back(Declare(*descriptor.nested_type(i), indexes));
    }
    return &type;
  }

  void Define(const pb::Descriptor& descriptor, MessageType& type) {
    for (int i = 0; i < descriptor.field_count(); ++i) {
      Member& member = type.members.emplace_back(Convert(*descriptor.field(i)));
      // A part that an entry lacks is the default, even a message.
      if (type.is_map_entry) member.has_presence = false;
    }
    std::ranges::sort(type.members, {}, [](const Member& member) { return member.tag.number; });
    for (int i = 0; Member& member : type.members) member.index = i++;
  }

  Member Convert(const pb::FieldDescriptor& field) {
    const auto kind = static_cast<Kind>(field.type());
    const pb::OneofDescriptor* const oneof = field.real_containing_oneof();
    return {
        .name = std::string(field.name()),
        .json_name = std::string(field.json_name()),
        .tag = {static_cast<std::uint32_t>(field.number()), WireOf(kind)},
        .kind = kind,
        .declared_index = field.index(),
        .oneof = oneof != nullptr ? oneof->index() : -1,
        .repeated = field.is_repeated(),
        .packed = field.is_packed(),
        .required = field.is_required(),
        .has_presence = field.has_presence(),
        .message = field.message_type() != nullptr ? messages_.at(field.message_type()) : nullptr,
        .enumeration = field.enum_type() != nullptr ? Convert(*field.enum_type()) : nullptr,
        .precision = ConfluentParameter(field, "precision"),
        .scale = ConfluentParameter(field, "scale"),
        .comment = CommentOf(field)};
  }

  const EnumType* Convert(const pb::EnumDescriptor& descriptor) {
    EnumType*& type = enums_[&descriptor];
    if (type != nullptr) return type;
    type = &types_->enums.emplace_back(
        EnumType{.name = std::string(descriptor.full_name()), .closed = descriptor.is_closed()});
    for (int i = 0; i < descriptor.value_count(); ++i) {
      const pb::EnumValueDescriptor& value = *descriptor.value(i);
      type->symbols.push_back({value.number(), std::string(value.name())});
    }
    std::ranges::stable_sort(type->symbols, {}, &EnumType::Symbol::number);
    return type;
  }

  std::shared_ptr<TypeSet> types_ = std::make_shared<TypeSet>();
  std::map<const pb::Descriptor*, MessageType*> messages_;
  std::map<const pb::EnumDescriptor*, EnumType*> enums_;
};

/// Nothing if the file cannot be read.
std::optional<std::string> ReadBytes(const std::filesystem::path& path) {
  constexpr std::uintmax_t kMaxBytes = 64 * kMiB;
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error || size > kMaxBytes) return std::nullopt;
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    return std::nullopt;
  }
  return bytes;
}

/// The same for a `.proto` file, in UTF-8 whatever it was saved as.
std::optional<std::string> ReadText(const std::filesystem::path& path) {
  std::optional<std::string> bytes = ReadBytes(path);
  const std::optional<std::endian> order = bytes ? Utf16OrderByMark(*bytes) : std::nullopt;
  if (!order) return bytes;
  std::string text;
  AppendFromUtf16(*bytes, *order, /*last=*/true, text);
  return text;
}

// Confluent's registry prints the entry of a map as a message with this option, which the parser
// refuses. So it goes through the parser under another name, of the same length.
constexpr std::string_view kMapEntry = "option map_entry";
constexpr std::string_view kDisguisedMapEntry = "option MAP_ENTRY";

void RestoreMapEntries(pb::RepeatedPtrField<pb::DescriptorProto>& messages) {
  for (pb::DescriptorProto& message : messages) {
    RestoreMapEntries(*message.mutable_nested_type());
    for (const pb::UninterpretedOption& option : message.options().uninterpreted_option()) {
      if (option.name_size() != 1 || option.name(0).name_part() != "MAP_ENTRY") continue;
      const bool is_entry = option.identifier_value() == "true";
      message.clear_options();
      message.mutable_options()->set_map_entry(is_entry);
      break;
    }
  }
}

/// Finds, parses and checks files, each after its imports, and keeps the first error.
class Loader final : private pb::io::ErrorCollector, private pb::DescriptorPool::ErrorCollector {
 public:
  /// Without a folder, the files are those that were offered.
  explicit Loader(std::string origin, std::optional<std::filesystem::path> folder = {})
      : origin_(std::move(origin)), folder_(std::move(folder)) {
    // Or else libprotobuf writes its warnings to standard error.
    absl::SetMinLogLevel(absl::LogSeverityAtLeast::kInfinity);
  }

  void Offer(const pb::FileDescriptorProto& file) { compiled_.emplace(file.name(), file); }

  /// A registry may also hold a file in the form in which most clients send it.
  void Offer(const std::string& name, const std::string& text) {
    std::string bytes;
    pb::FileDescriptorProto file;
    if (!DecodeBase64(text, bytes) || !file.ParseFromString(bytes)) {
      texts_.emplace(name, text);
      return;
    }
    file.set_name(name);
    Offer(file);
  }

  Result<Types> Load(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
      if (!Build(name)) return Refusal();
    }
    return converter_.Finish();
  }

 private:
  struct Source {
    pb::FileDescriptorProto file;
    pb::compiler::SourceLocationTable locations;
  };

  bool Build(const std::string& name) {
    if (pool_.FindFileByName(name) != nullptr) return true;
    if (open_.size() == kMaxDepth) return RefuseImport(name, "is imported through too many files");
    const auto is_it = [&](const auto& source) { return source->file.name() == name; };
    if (std::ranges::any_of(open_, is_it)) return RefuseImport(name, "imports itself");

    auto found = std::make_unique<Source>();
    std::optional<std::string> text;
    if (!Find(name, found->file, text)) return RefuseImport(name, "cannot be found");
    Source& source = *open_.emplace_back(std::move(found));
    source.file.set_name(name);
    if (text && !Parse(*std::move(text), source)) return false;
    for (const std::string& import : source.file.dependency()) {
      if (!Build(import)) return false;
    }
    const pb::FileDescriptor* const built = pool_.BuildFileCollectingErrors(source.file, this);
    if (built == nullptr) return false;
    converter_.Add(*built);
    open_.pop_back();
    return true;
  }

  /// Sets either `file` or `text`.
  bool Find(const std::string& name, pb::FileDescriptorProto& file,
            std::optional<std::string>& text) const {
    if (const auto* const own = pb::DescriptorPool::generated_pool()->FindFileByName(name);
        own != nullptr && name.starts_with("google/protobuf/")) {
      own->CopyTo(&file);
      return true;
    }
    if (const auto compiled = compiled_.find(name); compiled != compiled_.end()) {
      file = compiled->second;
      return true;
    }
    if (const auto offered = texts_.find(name); offered != texts_.end()) text = offered->second;
    if (!text && folder_) text = ReadText(*folder_ / name);
    if (!text) text = BuiltInText(name);
    return text.has_value();
  }

  bool Parse(std::string text, Source& source) {
    for (std::size_t at = 0; (at = text.find(kMapEntry, at)) != std::string::npos;) {
      text.replace(at, kMapEntry.size(), kDisguisedMapEntry);
    }
    pb::io::ArrayInputStream stream(text.data(), static_cast<int>(text.size()));
    pb::io::Tokenizer tokenizer(&stream, this);
    pb::compiler::Parser parser;
    parser.RecordErrorsTo(this);
    parser.RecordSourceLocationsTo(&source.locations);
    if (!parser.Parse(&tokenizer, &source.file) || problem_) return false;
    RestoreMapEntries(*source.file.mutable_message_type());
    return true;
  }

  bool RefuseImport(const std::string& name, std::string_view problem) {
    int line = -1;
    int column = 0;
    if (!open_.empty())
      open_.back()->locations.FindImport(&open_.back()->file, name, &line, &column);
    RecordError(line, column, fmt::format("'{}' {}", name, problem));
    hint_ = folder_ ? "imports are found from the folder of the .proto file; for another layout, "
                      "make a descriptor set with protoc --include_imports -o FILE"
                    : "a descriptor set needs protoc's --include_imports, and a schema in a "
                      "registry needs its imports as references";
    return false;
  }

  /// Lines and columns count from 0, and a line of -1 is unknown.
  void RecordError(int line, int column, absl::string_view message) override {
    if (problem_) return;
    Location& at = problem_.emplace(Diagnostic{.message = Printable(message)}).location;
    if (!open_.empty()) at.file = Printable(open_.back()->file.name());
    if (line >= 0) at = {at.file, line + 1, column + 1};
  }

  void RecordError(absl::string_view /*file*/, absl::string_view /*element*/,
                   const pb::Message* descriptor, ErrorLocation where,
                   absl::string_view message) override {
    int line = -1;
    int column = 0;
    open_.back()->locations.Find(descriptor, where, &line, &column);
    RecordError(line, column, message);
  }

  [[nodiscard]] std::unexpected<Error> Refusal() const {
    Diagnostic problem = problem_.value_or(Diagnostic());
    if (folder_) {
      problem.location.file = (*folder_ / problem.location.file).string();
    } else {
      problem.message = fmt::format("{} is not valid Protobuf: {}: {}", origin_,
                                    ToString(std::exchange(problem.location, {})), problem.message);
    }
    return Fail(ErrorKind::kInvalid, "protobuf-schema", problem.message, hint_, problem.location);
  }

  std::string origin_;
  std::optional<std::filesystem::path> folder_;
  std::map<std::string, pb::FileDescriptorProto> compiled_;
  std::map<std::string, std::string> texts_;
  pb::DescriptorPool pool_;
  /// The files that wait for an import, and last the one in hand.
  std::vector<std::unique_ptr<Source>> open_;
  Converter converter_;
  std::optional<Diagnostic> problem_;
  std::string hint_;
};

}  // namespace

Result<Types> ParseDescriptorSet(std::string_view bytes, const std::string& origin) {
  Loader loader(origin);
  pb::FileDescriptorSet set;
  if (!set.ParseFromString(bytes) || set.file_size() == 0) {
    return Fail(ErrorKind::kInvalid, "protobuf-schema",
                fmt::format("{} is not a serialized FileDescriptorSet", origin),
                "make one with protoc --include_imports -o FILE, or name a .proto file");
  }
  std::vector<std::string> names;
  for (const pb::FileDescriptorProto& file : set.file()) {
    loader.Offer(file);
    names.push_back(file.name());
  }
  return loader.Load(names);
}

Result<Types> ReadSchemaFile(const std::string& path) {
  const std::optional<std::string> bytes = ReadBytes(path);
  if (!bytes) {
    return Fail(ErrorKind::kInvalid, "protobuf-schema",
                fmt::format("cannot read the Protobuf schema {}", Printable(path)),
                "compiledSchema names a .proto file or a descriptor set, of at most 64 MiB");
  }
  if (!path.ends_with(".proto")) return ParseDescriptorSet(*bytes, Printable(path));
  const std::filesystem::path file(path);
  return Loader(path, file.parent_path()).Load({file.filename().string()});
}

Result<Types> ParseStoredSchema(const registry::StoredSchema& schema, const std::string& origin) {
  // No import has this name.
  const std::string name = "(schema)";
  Loader loader(origin);
  loader.Offer(name, schema.text);
  for (const registry::Reference& reference : schema.references) {
    loader.Offer(reference.name, reference.text);
  }
  return loader.Load({name});
}

}  // namespace weir::protobuf
