// The parsers of one value or setting. All of a target's get the same text, and what one of them
// has read must come back from its own spelling.

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <tuple>
#include <vector>

#include "checked_decoder.h"
#include "support.h"
#include "targets.h"
#include "weir/base/base64.h"
#include "weir/base/datetime.h"
#include "weir/base/host_port.h"
#include "weir/base/random.h"
#include "weir/base/text.h"
#include "weir/base/units.h"
#include "weir/base/uri.h"
#include "weir/cli/arguments.h"
#include "weir/columnar/append.h"
#include "weir/columnar/cast.h"
#include "weir/deploy/allow_list_hosts.h"
#include "weir/deploy/gateway.h"
#include "weir/deploy/savepoint.h"
#include "weir/dialect/fluid/types.h"
#include "weir/dialect/fluss_units.h"
#include "weir/dialect/seatunnel/table_id.h"
#include "weir/dialect/seatunnel/type_text.h"
#include "weir/dialect/streamt/variables.h"
#include "weir/document/assignment.h"
#include "weir/document/parse.h"
#include "weir/document/placeholders.h"
#include "weir/document/variables.h"
#include "weir/format/utf8.h"
#include "weir/model/partition_term.h"
#include "weir/model/start.h"
#include "weir/plan/path.h"

namespace weir::fuzz {
namespace {

/// `parse` yields an optional or a Result, whose value `spell` writes as `parse` reads it.
void RequireRoundTrip(std::string_view text, auto parse, auto spell) {
  const auto value = parse(text);
  if (!value) return;
  const std::string spelling = spell(*value);
  const auto again = parse(spelling);
  Require(again && spell(*again) == spelling, "a spelling is read as it was written", spelling);
}

constexpr auto kToString = [](const auto& value) { return ToString(value); };

void ReadAsBytes(std::string_view text) {
  std::string bytes;
  std::ignore = DecodeBase64(text, bytes);
  Require(DecodeBase64(EncodeBase64(text), bytes) && bytes == text, "base64 keeps any bytes");

  Require(IsUtf8(text) == IsValidUtf8(text), "both checks of UTF-8 agree");
  const std::string printable = Printable(text);
  const auto is_control = [](unsigned char c) { return c < ' ' || c == 0x7F; };
  Require(IsUtf8(printable) && std::ranges::none_of(printable, is_control), "it is safe to print");

  if (const auto uuid = ParseUuid(text)) {
    Require(FormatUuid(std::string(uuid->begin(), uuid->end())) == Lowercase(text),
            "a UUID has one spelling");
  }
}

void ReadAsTime(std::string_view text) {
  if (const auto days = ParseDate(text)) {
    Require(FormatDate(*days) == text, "a date has one spelling");
  }
  RequireRoundTrip(text, ParseTime, [](Instant time) { return FormatTime(time, 9); });
  // An offset can move a timestamp out of the years that have four digits.
  const auto in_range = [](std::string_view spelling) {
    const std::optional<Instant> at = ParseTimestamp(spelling);
    const bool fits = at && at->seconds >= kFirstEpochSecond && at->seconds < kEndEpochSecond;
    return fits ? at : std::nullopt;
  };
  RequireRoundTrip(text, in_range, [](Instant at) { return FormatTimestamp(at, 9); });
}

void ReadAsNumber(std::string_view text, std::size_t choice) {
  const int scale = static_cast<int>(choice % (kMaxDecimalPrecision + 1));
  const auto exact = [&](std::string_view spelling) -> std::optional<Int128> {
    const auto number = ParseScaled(spelling, scale);
    return number && !number->inexact ? std::optional(number->Floor()) : std::nullopt;
  };
  RequireRoundTrip(text, exact, [&](Int128 number) { return FormatDecimal(number, scale); });
  std::ignore = ParseEpoch(text, static_cast<EpochUnit>(choice % 4));
}

void CastToEachType(std::string_view text) {
  using enum TypeKind;
  std::vector<Type> types = {
      Type::Decimal(38, 0), Type::Decimal(9, 2),       Type::Time(3),
      Type::Time(9),        Type::Timestamp(0, false), Type::Timestamp(9, true)};
  for (const TypeKind kind : {kBoolean, kInt8, kInt64, kUInt64, kFloat, kDouble, kUuid, kDate}) {
    types.push_back(Type::Of(kind));
  }
  for (const Type& type : types) {
    const Field field{.type = type};
    ColumnBuilder column(field);
    std::ignore = CastString(text, column);
    if (column.length() > 0) RequireValid(column.Finish());
  }
}

void ReadAsQuantity(std::string_view text) {
  const auto millis = [](auto duration) { return fmt::format("{}ms", duration.count()); };
  const auto bytes = [](std::int64_t size) { return fmt::format("{}b", size); };
  RequireRoundTrip(text, ParseDuration, millis);
  RequireRoundTrip(text, ParseFlussDuration, millis);
  RequireRoundTrip(text, ParseSize, bytes);
  RequireRoundTrip(text, ParseFlussSize, bytes);
}

void ReadAsAddress(const std::string& text) {
  RequireRoundTrip(Printable(text), ParseHostPorts,
                   [](const std::vector<HostPort>& all) { return ToString(all.back()); });
  if (const auto path = LocalPath(text)) Require(text.ends_with(*path), "a path ends its URI");
  std::ignore = deploy::HostOf(text);
  std::ignore = deploy::CheckGatewayUrl(text);
  std::ignore = deploy::SavepointNamed(text);
}

void ReadAsName(std::string_view text) {
  RequireRoundTrip(text, ParseStart, kToString);
  RequireRoundTrip(text, ParsePath, kToString);
  RequireRoundTrip(text, ParsePartitionTerm, kToString);
  const auto table_id = [](std::string_view id) { return seatunnel::ParseTableId(id); };
  RequireRoundTrip(text, table_id, kToString);
  std::ignore = ParseTransform(text);
  std::ignore = fluid::ParseType(text);
  std::ignore = seatunnel::ParseType(text, {.path = "field"});
}

void ReadAsTemplate(const std::string& text) {
  const Expansion expansion = ExpandPlaceholders(text);
  Require(HasPlaceholder(text) || expansion.text == text, "only placeholders are replaced");
  const auto keep = [](const Mention& /*mention*/) { return std::optional<std::string>(); };
  Require(ReplaceMentions(text, keep) == text, "a mention with no value stays");
  std::ignore = ParseVariables(std::span(&text, 1));
  std::ignore = ItemsOfVariable(text);
  std::ignore = streamt::ExpandVariables(text, streamt::ParseDotenv(text).values);
}

void ReadAsAssignment(std::string_view text) {
  static const Node document = Checked(
      ParseDocument("{a: {b: [1, {c.d: 2}]}, source: [{plugin_name: Fluss}]}", Syntax::kYaml, "a"));
  const Result<Assignment> assignment = Assignment::Parse(text);
  if (!assignment) return;
  for (const auto apply : {&Assignment::ApplyTo, &Assignment::ApplyToJob}) {
    Node root = document;
    std::ignore = ((*assignment).*apply)(root);
  }
}

}  // namespace

void FuzzValues(Input input) {
  ReadAsBytes(input.bytes);
  ReadAsTime(input.bytes);
  ReadAsNumber(input.bytes, input.choice);
  CastToEachType(input.bytes);
}

void FuzzSettings(Input input) {
  const std::string text(input.bytes);
  ReadAsQuantity(input.bytes);
  ReadAsAddress(text);
  ReadAsName(input.bytes);
  ReadAsTemplate(text);
  ReadAsAssignment(input.bytes);
}

/// The parts are the words of a command line.
void FuzzArguments(Input input) {
  std::vector<std::string> words;
  while (!input.bytes.empty()) words.emplace_back(TakePart(input.bytes));
  std::ignore = cli::ReadOpening(words);
  const auto request = cli::ParseArguments(words);
  Require(request || request.error().kind == ErrorKind::kUsage, "a wrong flag is wrong usage");
}

}  // namespace weir::fuzz
