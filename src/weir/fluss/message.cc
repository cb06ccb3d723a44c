#include "weir/fluss/message.h"

namespace weir::fluss {

using protobuf::Wire;

MessageWriter& MessageWriter::Int(std::uint32_t number, std::int64_t value) {
  protobuf::AppendTag({number, Wire::kVarint}, out_);
  AppendVarint(static_cast<std::uint64_t>(value), out_);
  return *this;
}

void MessageWriter::BeginBytes(std::uint32_t number, std::size_t size) {
  protobuf::AppendTag({number, Wire::kLength}, out_);
  AppendVarint(size, out_);
}

MessageWriter& MessageWriter::Bytes(std::uint32_t number, std::string_view bytes) {
  BeginBytes(number, bytes.size());
  out_ += bytes;
  return *this;
}

MessageWriter& MessageWriter::Nested(std::uint32_t number, const MessageWriter& inner) {
  return Bytes(number, inner.out_);
}

MessageWriter& MessageWriter::Nested(std::uint32_t number, MessageWriter inner, std::uint32_t last,
                                     std::string_view bytes) {
  inner.BeginBytes(last, bytes.size());
  BeginBytes(number, inner.out_.size() + bytes.size());
  out_ += inner.out_;
  out_ += bytes;
  return *this;
}

template <typename Visit>
void MessageReader::ForEach(protobuf::Tag wanted, Visit visit) const {
  protobuf::WireReader reader(bytes_);
  while (!*damaged_ && !reader.at_end()) {
    protobuf::Tag tag;
    protobuf::Value value;
    if (!reader.ReadTag(tag) || !reader.ReadValue(tag, value) ||
        (tag.number == wanted.number && tag.wire != wanted.wire)) {
      *damaged_ = true;
    } else if (tag.number == wanted.number) {
      visit(value);
    }
  }
}

std::optional<std::int64_t> MessageReader::OptionalInt(std::uint32_t number) const {
  std::optional<std::int64_t> found;
  ForEach({number, Wire::kVarint},
          [&](const protobuf::Value& value) { found = static_cast<std::int64_t>(value.bits); });
  return found;
}

std::int64_t MessageReader::Int(std::uint32_t number) const {
  const std::optional<std::int64_t> found = OptionalInt(number);
  if (!found) *damaged_ = true;
  return found.value_or(0);
}

std::int32_t MessageReader::Int32(std::uint32_t number) const {
  return static_cast<std::int32_t>(Int(number));
}

std::string_view MessageReader::Bytes(std::uint32_t number) const {
  std::string_view found;
  ForEach({number, Wire::kLength}, [&](const protobuf::Value& value) { found = value.bytes; });
  return found;
}

std::vector<MessageReader> MessageReader::Nested(std::uint32_t number) const {
  // An empty message takes two bytes, and what is made of it many more.
  constexpr std::size_t kMostMessages = 1U << 20U;
  std::vector<MessageReader> found;
  ForEach({number, Wire::kLength}, [&](const protobuf::Value& value) {
    found.emplace_back(value.bytes, *damaged_);
    if (found.size() > kMostMessages) *damaged_ = true;
  });
  return found;
}

}  // namespace weir::fluss
