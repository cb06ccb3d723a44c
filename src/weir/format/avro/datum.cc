#include "weir/format/avro/datum.h"

#include <map>
#include <memory>
#include <string>
#include <utility>

#include "weir/format/avro/binary.h"
#include "weir/format/avro/container.h"

namespace weir::avro {
namespace {

/// Reads one record. Depth and size are bounded, because a value may take no bytes at all.
class DatumReader {
 public:
  explicit DatumReader(Decoder& input) : input_(input) {}

  Datum Read(const Node& type, int depth) {
    if (depth > kMaxDepth || ++values_ > kMaxValues) input_.Fail("it is too large");
    if (input_.failed()) return {};
    Datum datum{.type = &type};
    switch (type.kind) {
      case Kind::kNull: return {};
      case Kind::kUnion: return ReadBranch(type, depth);
      case Kind::kBoolean: datum.number = input_.Boolean() ? 1 : 0; break;
      case Kind::kInt:
      case Kind::kLong:
      case Kind::kEnum: datum.number = input_.Long(); break;
      case Kind::kFloat: datum.bytes = input_.Fixed(sizeof(float)); break;
      case Kind::kDouble: datum.bytes = input_.Fixed(sizeof(double)); break;
      case Kind::kBytes:
      case Kind::kString: datum.bytes = input_.Bytes(); break;
      case Kind::kFixed: datum.bytes = input_.Fixed(type.size); break;
      case Kind::kRecord: datum.items = ReadFields(type, depth); break;
      case Kind::kArray:
      case Kind::kMap: datum.items = ReadItems(type, depth); break;
    }
    return datum;
  }

 private:
  static constexpr int kMaxDepth = 256;
  static constexpr int kMaxValues = 1'000'000;

  Datum ReadBranch(const Node& type, int depth) {
    return Read(*type.children[input_.Index(type.children.size())].type, depth + 1);
  }

  std::vector<Datum> ReadFields(const Node& type, int depth) {
    std::vector<Datum> fields;
    fields.reserve(type.children.size());
    for (const Node::Child& field : type.children) fields.push_back(Read(*field.type, depth + 1));
    return fields;
  }

  std::vector<Datum> ReadItems(const Node& type, int depth) {
    static const Node key{.kind = Kind::kString};
    std::vector<Datum> items;
    while (std::int64_t count = input_.BlockCount()) {
      for (; count > 0 && !input_.failed(); --count) {
        if (type.kind == Kind::kMap) items.push_back(Read(key, depth + 1));
        items.push_back(Read(*type.children[0].type, depth + 1));
      }
    }
    return items;
  }

  Decoder& input_;
  int values_ = 0;
};

/// A table's many small files share a few schemas, which cost more to parse than the records do.
Result<std::shared_ptr<const Schema>> ParseOnce(const std::string& json) {
  constexpr std::size_t kMostKept = 8;
  thread_local std::map<std::string, std::shared_ptr<const Schema>> parsed;
  if (const auto found = parsed.find(json); found != parsed.end()) return found->second;
  WEIR_ASSIGN(Schema schema, Schema::Parse(json));
  if (parsed.size() == kMostKept) parsed.clear();
  return parsed[json] = std::make_shared<const Schema>(std::move(schema));
}

}  // namespace

const Datum& Datum::Field(int id) const {
  static const Datum null;
  if (is_null() || type->kind != Kind::kRecord) return null;
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (type->children[index].field_id == id) return items[index];
  }
  return null;
}

Status ForEachDatum(std::string_view file, const std::function<Status(const Datum&)>& visit) {
  WEIR_ASSIGN(const Header header, TakeWholeHeader(file));
  WEIR_ASSIGN(const auto schema, ParseOnce(header.schema));
  for (Block block; !file.empty();) {
    WEIR_TRY(TakeWholeBlock(header, file, block));
    Decoder input(block.bytes);
    for (std::int64_t index = 0; index < block.count; ++index) {
      const Datum datum = DatumReader(input).Read(schema->root(), 0);
      if (input.failed()) return Malformed("a record does not match the file's schema");
      WEIR_TRY(visit(datum));
    }
    if (input.remaining() > 0) return Malformed("a block has bytes after its last record");
  }
  return {};
}

}  // namespace weir::avro
