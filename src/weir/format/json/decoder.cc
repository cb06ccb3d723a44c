#include "weir/format/json/decoder.h"

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <utility>

#include "weir/base/limits.h"
#include "weir/format/confluent.h"
#include "weir/format/json/node.h"
#include "weir/format/json/row_reader.h"
#include "weir/format/json/syntax.h"
#include "weir/format/json/tokens.h"
#include "weir/format/json/wrapper.h"

namespace weir {
namespace {

using json::Node;
using json::Tokens;

/// Finds the row in a message, behind its header and inside its wrapper.
class JsonDecoder final : public Decoder {
 public:
  JsonDecoder(const JsonFormat& format, Envelope envelope, ColumnBuilder& structs)
      : format_(format),
        envelope_(envelope),
        root_(structs, format, envelope, nullptr),
        may_be_wrapped_(envelope == Envelope::kDebezium &&
                        !std::ranges::contains(root_.children, "payload", &Node::key)),
        plain_(!format.include_schema && !format.unstructured && envelope == Envelope::kNone) {}

  std::optional<Fault> Append(const Message& message, std::vector<Verdict>& adjusted) override {
    std::string_view bytes = message.bytes;
    if (format_.confluent && !TakeSchemaId(bytes)) {
      return Fault{.value = std::string(bytes),
                   .reason = "it does not begin with Confluent's zero byte and schema id"};
    }
    if (const auto reason = tokens_->Index(bytes)) return json::NotJson(bytes, *reason);
    if (plain_) return reader_->Append(root_, tokens_->end(), bytes, adjusted);
    return Unwrap(bytes, adjusted);
  }

 private:
  [[gnu::noinline]] std::optional<Fault> Unwrap(std::string_view bytes,
                                                std::vector<Verdict>& adjusted) {
    Tokens& tokens = *tokens_;
    const json::Wrapper bare{.payload = tokens.mark(), .payload_end = tokens.end()};
    const bool demanded = format_.include_schema && envelope_ == Envelope::kNone;
    std::optional<json::Wrapper> found;
    if (format_.include_schema || (may_be_wrapped_ && json::WrapperFinder::BeginsAt(tokens))) {
      found = finder_.Find(tokens);
    }
    const json::Wrapper wrapper = found.value_or(bare);
    tokens.Rewind(wrapper.payload);
    if (!found && (demanded || format_.unstructured)) {
      if (!json::SkipValue(tokens) || !tokens.at_end()) return json::SyntaxFault(bytes, tokens);
      if (demanded) {
        return Fault{.value = std::string(bytes),
                     .reason = "it has no `payload`, which includeSchema promises"};
      }
    }

    tokens.Rewind(wrapper.payload_end);
    const std::string_view payload = tokens.Since(wrapper.payload);
    if (payload == "null" && (found || envelope_ == Envelope::kDebezium)) return std::nullopt;
    if (format_.unstructured) {
      root_.children[0].column->AppendBytes(payload);
      root_.column->EndStruct();
      return std::nullopt;
    }
    if (std::ssize(wrapper.schema) > kMaxSchemaBytes) {
      return Fault{.reason =
                       "its schema is larger than the limit of " + FormatSize(kMaxSchemaBytes)};
    }
    Node* const root = RootFor(wrapper.schema);
    if (root == nullptr) {
      return Fault{.value = std::string(wrapper.schema),
                   .reason = "its schema has a Decimal with no scale, or cannot be read"};
    }
    tokens.Rewind(wrapper.payload);
    return reader_->Append(*root, wrapper.payload_end, bytes, adjusted);
  }

  /// Null if the schema is wrong.
  Node* RootFor(std::string_view schema) {
    // Far more than a topic's versions, and a bound on what odd records can make us keep.
    constexpr std::size_t kMostCompiledBytes = std::size_t{16} << 20U;
    constexpr std::size_t kMostCompiled = 256;
    if (!schema.starts_with('{')) return &root_;
    if (const auto known = compiled_.find(schema); known != compiled_.end()) return &known->second;
    const std::optional<json::ConnectType> described = json::ParseConnectSchema(schema);
    if (!described) return nullptr;
    if (compiled_.size() == kMostCompiled || compiled_bytes_ > kMostCompiledBytes) {
      compiled_.clear();
      compiled_bytes_ = 0;
    }
    compiled_bytes_ += schema.size();
    return &compiled_
                .try_emplace(std::string(schema), *root_.column, format_, envelope_, &*described)
                .first->second;
  }

  JsonFormat format_;
  Envelope envelope_;
  Node root_;
  bool may_be_wrapped_;
  bool plain_;
  std::unique_ptr<json::RowReader> reader_ = json::MakeRowReader();
  Tokens* tokens_ = &reader_->tokens();
  json::WrapperFinder finder_;
  /// By the text of their Connect schema.
  std::map<std::string, Node, std::less<>> compiled_;
  std::size_t compiled_bytes_ = 0;
};

}  // namespace

Status CheckJsonFields(const JsonFormat& format, const Schema& fields) {
  if (!format.unstructured || (fields.size() == 1 && fields[0].type.kind == TypeKind::kJson)) {
    return {};
  }
  return Fail(ErrorKind::kInvalid, "one-field", "unstructured JSON is exactly one field, of JSON",
              "declare one field of the type Json, or remove `unstructured`");
}

Result<std::unique_ptr<Decoder>> MakeJsonDecoder(const JsonFormat& format, Envelope envelope,
                                                 ColumnBuilder& structs) {
  WEIR_TRY(CheckJsonFields(format, structs.type().children));
  return std::make_unique<JsonDecoder>(format, envelope, structs);
}

}  // namespace weir
