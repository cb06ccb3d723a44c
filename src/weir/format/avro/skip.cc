#include "weir/format/avro/skip.h"

#include <fmt/format.h>

#include "weir/base/text.h"

namespace weir::avro {
namespace {

void SkipNested(const Node& type, Decoder& input, Budget& budget, int depth);

[[gnu::always_inline]] inline void SkipValue(const Node& type, Decoder& input, Budget& budget,
                                             int depth) {
  switch (type.kind) {
    case Kind::kNull: break;
    case Kind::kBoolean: input.Boolean(); break;
    case Kind::kInt: input.Int(); break;
    case Kind::kLong: input.Long(); break;
    case Kind::kEnum: input.Index(type.symbols.size()); break;
    case Kind::kFloat: input.Fixed(sizeof(float)); break;
    case Kind::kDouble: input.Fixed(sizeof(double)); break;
    case Kind::kBytes:
    case Kind::kString: input.Bytes(); break;
    case Kind::kFixed: input.Fixed(type.size); break;
    default: SkipNested(type, input, budget, depth + 1);
  }
}

void SkipNested(const Node& type, Decoder& input, Budget& budget, int depth) {
  if (depth > kMaxValueDepth) input.Fail(kTooDeep);
  if (input.failed()) return;
  if (type.kind == Kind::kRecord) {
    for (const Node::Child& field : type.children) SkipValue(*field.type, input, budget, depth);
  } else if (type.kind == Kind::kUnion) {
    const Node& branch = *type.children[input.Index(type.children.size())].type;
    if (budget.Spend(1, branch, input)) SkipValue(branch, input, budget, depth);
  } else {
    while (std::int64_t count = input.BlockCount()) {
      budget.Spend(count, type.item(), input);
      for (; count > 0 && !input.failed(); --count) {
        if (type.kind == Kind::kMap) input.Bytes();
        SkipValue(type.item(), input, budget, depth);
      }
    }
  }
}

}  // namespace

void Skip(const Node& type, Decoder& input, Budget& budget, int depth) {
  SkipValue(type, input, budget, depth);
}

Status SplitBlock(const Schema& schema, const Block& block, std::vector<std::string_view>& datums) {
  // A datum may take no bytes, and its view takes sixteen.
  constexpr std::int64_t kMaxDatums = 10'000'000;
  if (block.count > kMaxDatums) {
    return Malformed(fmt::format("a block has {} records, more than the limit of {}",
                                 WithCommas(block.count), WithCommas(kMaxDatums)));
  }
  Decoder input(block.bytes);
  Budget budget(block.bytes.size());
  for (std::int64_t index = 0; index < block.count; ++index) {
    const std::string_view start = input.rest();
    if (budget.Spend(1, schema.root(), input)) SkipValue(schema.root(), input, budget, 0);
    if (input.failed()) {
      return Malformed(fmt::format("in record {} of a block, {}", index + 1, input.problem()));
    }
    datums.push_back(start.substr(0, start.size() - input.remaining()));
  }
  if (input.remaining() > 0) return Malformed("a block has bytes after its last record");
  return {};
}

}  // namespace weir::avro
