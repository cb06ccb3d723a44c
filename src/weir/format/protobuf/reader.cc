#include "weir/format/protobuf/reader.h"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <string>

#include "weir/base/text.h"
#include "weir/columnar/append.h"
#include "weir/columnar/cast.h"
#include "weir/format/protobuf/json.h"
#include "weir/format/protobuf/scan.h"
#include "weir/format/protobuf/steps.h"
#include "weir/format/protobuf/well_known.h"
#include "weir/format/utf8.h"

namespace weir::protobuf {
namespace {

/// A number's shortest digits.
class Digits {
 public:
  template <typename Number>
  explicit Digits(Number number)
      : end_(std::to_chars(buffer_.begin(), buffer_.end(), number).ptr) {}
  explicit Digits(Int128 number) : end_(fmt::format_to(buffer_.begin(), "{}", number)) {}

  [[nodiscard]] std::string_view text() const { return {buffer_.begin(), end_}; }

 private:
  std::array<char, 48> buffer_;
  const char* end_;
};

}  // namespace

class RowReader::Program {
 public:
  Program(const TypeSet& types, const MessageType& type, ColumnBuilder& structs, bool unstructured)
      : type_(&type), unstructured_(unstructured), root_{.column = &structs}, json_(types, trail_) {
    if (unstructured) return;
    Steps steps = CompileSteps(type, structs);
    root_.children = std::move(steps.nodes);
    fit_ = std::move(steps.fit);
  }

  [[nodiscard]] const Status& fit() const { return fit_; }

  std::optional<Fault> Append(std::string_view bytes, std::vector<Verdict>& adjusted) {
    adjusted_ = &adjusted;
    // A row that was broken off may have left some.
    json_.text().clear();
    if (AppendRow(bytes)) [[likely]] {
      return std::nullopt;
    }
    Fault fault = trail_.Take();
    if (fault.field.empty() && fault.value.empty()) fault.value = bytes;
    return fault;
  }

 private:
  // Each of these returns whether it appended one value.

  bool AppendRow(std::string_view bytes) {
    if (!root_.scan.Read(*type_, bytes, trail_)) return false;
    if (root_.scan.is_foreign()) {
      return trail_.Refuse({}, fmt::format("it has none of the fields of {}", type_->name));
    }
    if (!unstructured_) return AppendStruct(root_);
    if (!AppendJson(root_.column->children()[0], json_.PrintMessage(*type_, bytes))) return false;
    root_.column->EndStruct();
    return true;
  }

  bool AppendStruct(Node& node) {
    for (Node& child : node.children) {
      if (!AppendField(child, node.scan)) return trail_.InField(child.column->field().name);
    }
    node.column->EndStruct();
    return true;
  }

  bool AppendField(Node& node, Scan& parent) {
    switch (node.step) {
      case Step::kLacking: return AppendNull(node);
      case Step::kList: return AppendList(node, parent);
      case Step::kMap: return AppendMap(node, parent);
      case Step::kJsonOfRepeated:
        return AppendJson(*node.column, json_.PrintField(*node.member, parent));
      default: break;
    }
    const Member& member = *node.member;
    if (!parent.Has(member) && (member.has_presence || node.step == Step::kMisfit)) {
      return AppendNull(node);
    }
    Value value;
    return parent.Get(member, value, trail_) && AppendValue(node, value);
  }

  bool AppendNull(Node& node) {
    if (node.column->field().required) {
      return trail_.Refuse({},
                           "required, but " + (node.problem.empty() ? "not set" : node.problem));
    }
    node.column->AppendNull();
    return true;
  }

  bool AppendList(Node& node, const Scan& parent) {
    Node& element = node.children[0];
    const std::int32_t first = element.column->length();
    const bool appended = parent.ForEach(*node.member, trail_, [&](Value value) {
      return AppendValue(element, value) || trail_.InElement(element.column->length() - first);
    });
    if (appended) node.column->EndSequence();
    return appended;
  }

  bool AppendMap(Node& node, Scan& parent) {
    Node& keys = node.children[0];
    const bool appended = parent.ForEachEntry(*node.member, node.scan, trail_, [&](Value key) {
      return (AppendValue(keys, key) && AppendField(node.children[1], node.scan)) ||
             trail_.InEntry(KeyText(*keys.member, key));
    });
    if (appended) node.column->EndSequence();
    return appended;
  }

  /// Takes over what was printed.
  bool AppendJson(ColumnBuilder& column, bool printed) {
    if (printed) column.AppendBytes(json_.text());
    json_.text().clear();
    return printed;
  }

  bool AppendValue(Node& node, Value value) {
    if (node.step == Step::kJson) {
      return AppendJson(*node.column, json_.PrintValue(*node.member, value));
    }
    if (node.step == Step::kMisfit) return trail_.Refuse({}, node.problem);
    const MessageType* const message = node.member->message;
    if (message == nullptr) return AppendScalar(node, value);
    if (!node.scan.Read(*message, value.bytes, trail_)) return false;
    if (node.step == Step::kStruct) return AppendStruct(node);
    if (node.step == Step::kUnwrap) return AppendField(node.children[0], node.scan);
    return AppendWellKnown(node, *message);
  }

  bool AppendWellKnown(Node& node, const MessageType& message) {
    ColumnBuilder& column = *node.column;
    if (node.step == Step::kTimestamp) {
      Instant instant;
      if (!ReadTimestamp(node.scan, instant, trail_)) return false;
      const Verdict verdict = AppendInstant(column, instant);
      return Note(verdict, column, Landed(verdict) ? "" : FormatTimestamp(instant, kNanoDigits));
    }
    if (!ReadText(message, node.scan, text_, trail_)) return false;
    if (message.meaning == Meaning::kDuration && column.type().is_numeric()) text_.pop_back();
    return AppendAsText(column, text_);
  }

  bool AppendScalar(Node& node, Value value) {
    ColumnBuilder& column = *node.column;
    const Kind kind = node.member->kind;
    const std::string_view bytes = value.bytes;
    switch (node.step) {
      case Step::kString:
        return Note(IsValidUtf8(bytes) ? AppendLimited(column, bytes) : Verdict::kNotUtf8, column,
                    bytes);
      case Step::kStringAsText: return AppendAsText(column, bytes);
      case Step::kStringAsJson: return Note(CastString(bytes, column), column, bytes);
      case Step::kBytes: return Note(AppendLimited(column, bytes), column, bytes);
      case Step::kUuid: return AppendUuid(column, bytes);
      case Step::kBoolean:
        if (column.type().kind == TypeKind::kString) {
          return AppendAsText(column, value.bits != 0 ? "true" : "false");
        }
        column.Append(value.bits != 0);
        return true;
      case Step::kFloat: column.Append(FloatOf(value.bits)); return true;
      case Step::kDouble: column.Append(DoubleOf(kind, value.bits)); return true;
      case Step::kFloatingAsText:
        return kind == Kind::kFloat ? AppendFloating(column, FloatOf(value.bits))
                                    : AppendFloating(column, DoubleOf(kind, value.bits));
      default: return AppendInteger(node, IntegerOf(kind, value.bits));
    }
  }

  bool AppendInteger(Node& node, Int128 value) {
    ColumnBuilder& column = *node.column;
    Verdict verdict = Verdict::kOutOfRange;
    if (node.step == Step::kInteger) {
      if (const auto scaled = Rescale(value, 0, column.type().scale)) {
        verdict = AppendScaled(column, *scaled);
      }
    } else if (node.step == Step::kDays) {
      if (value * kSecondsPerDay >= kFirstEpochSecond && value * kSecondsPerDay < kEndEpochSecond) {
        column.Append(static_cast<std::int32_t>(value));
        return true;
      }
    } else if (node.step == Step::kEpoch) {
      verdict = AppendEpoch(column, Digits(value).text(), *column.field().epoch_unit);
    } else {
      const EnumType* const type = node.member->enumeration;
      const auto* const symbol = type ? type->Find(static_cast<std::int32_t>(value)) : nullptr;
      return AppendAsText(column, symbol != nullptr ? symbol->name : Digits(value).text());
    }
    return verdict == Verdict::kExact || Note(verdict, column, Digits(value).text());
  }

  /// By its shortest digits, which are the ones that the producer meant.
  template <typename Floating>
  bool AppendFloating(ColumnBuilder& column, Floating value) {
    if (column.type().kind == TypeKind::kString) return AppendAsText(column, FormatFloating(value));
    const Digits digits(value);
    return Note(AppendNumber(column, digits.text()), column, digits.text());
  }

  bool AppendUuid(ColumnBuilder& column, std::string_view bytes) {
    std::array<char, 16> uuid{};
    if (bytes.size() != uuid.size()) return trail_.Refuse(bytes, "not the 16 bytes of a uuid");
    bytes.copy(uuid.data(), uuid.size());
    column.Append(uuid);
    return true;
  }

  bool AppendAsText(ColumnBuilder& column, std::string_view text) {
    return Note(IsValidUtf8(text) ? AppendText(column, text) : Verdict::kNotUtf8, column, text);
  }

  bool Note(Verdict verdict, const ColumnBuilder& column, std::string_view value) {
    if (verdict == Verdict::kExact) [[likely]] {
      return true;
    }
    if (!Landed(verdict)) return trail_.Refuse(value, Explain(verdict, column.type()));
    adjusted_->push_back(verdict);
    return true;
  }

  const MessageType* type_;
  bool unstructured_;
  Node root_;
  Status fit_;
  Trail trail_;
  JsonPrinter json_;
  std::string text_;
  std::vector<Verdict>* adjusted_ = nullptr;
};

RowReader::RowReader(const TypeSet& types, const MessageType& type, ColumnBuilder& structs,
                     bool unstructured)
    : program_(std::make_unique<Program>(types, type, structs, unstructured)) {}

RowReader::~RowReader() = default;

Status RowReader::CheckFit() const { return program_->fit(); }

std::optional<Fault> RowReader::Append(std::string_view bytes, std::vector<Verdict>& adjusted) {
  return program_->Append(bytes, adjusted);
}

}  // namespace weir::protobuf
