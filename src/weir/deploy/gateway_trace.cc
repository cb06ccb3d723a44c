#include "weir/deploy/gateway_trace.h"

#include <algorithm>
#include <array>
#include <cstddef>

#include "weir/base/secrets.h"
#include "weir/base/text.h"

namespace weir::deploy {
namespace {

constexpr std::string_view kCausedBy = "Caused by: ";
constexpr std::size_t kLongestCause = 500;

/// Lines after which an exception's message has no more to say. Two begin long lists of choices.
bool EndsMessage(std::string_view line) {
  constexpr std::array<std::string_view, 6> kStarts = {"\tat ",          "\t... ",
                                                       "\tSuppressed: ", "End of exception",
                                                       "Was expecting",  "Available factory"};
  return std::ranges::any_of(kStarts, [&](auto start) { return line.starts_with(start); });
}

std::string_view WithoutPackage(std::string_view cause) {
  const std::string_view name = cause.substr(0, cause.find(':'));
  if (name.contains(' ')) return cause;
  return cause.substr(name.find_last_of(".$") + 1);
}

/// Flink sends exceptions between its processes in a wrapper, whose message is the real one.
std::string Shortened(std::string_view cause) {
  constexpr std::string_view kWrapper = "SerializedThrowable: ";
  cause = WithoutPackage(cause);
  while (cause.starts_with(kWrapper)) cause = WithoutPackage(cause.substr(kWrapper.size()));
  // Masked first, since a secret that is cut short would no longer be recognised.
  return Printable(MaskSecrets(cause), kLongestCause);
}

}  // namespace

std::vector<std::string> Causes(std::string_view trace) {
  std::vector<std::string> causes;
  bool in_message = false;
  bool starts_trace = true;
  for (const std::string_view line : Split(trace, '\n')) {
    const std::string_view text = Trim(line);
    if (text.empty()) continue;
    if (text.ends_with("<Exception on server side:")) {
      starts_trace = true;
    } else if (starts_trace || line.starts_with(kCausedBy)) {
      causes.emplace_back(text.substr(text.starts_with(kCausedBy) ? kCausedBy.size() : 0));
      in_message = true;
      starts_trace = false;
    } else if (EndsMessage(line)) {
      in_message = false;
    } else if (in_message) {
      causes.back().append(" ").append(text);
    }
  }
  for (std::string& cause : causes) cause = Shortened(cause);
  causes.erase(std::ranges::unique(causes).begin(), causes.end());
  return causes;
}

std::string RootCause(std::string_view trace) {
  const std::vector<std::string> causes = Causes(trace);
  return causes.empty() ? std::string() : causes.back();
}

bool BlamesRecord(std::string_view trace) {
  // Kafka's source blames the record for all that is thrown downstream, an outage of S3 too. So
  // only these count.
  constexpr auto kSigns = std::to_array<std::string_view>(
      {"ArithmeticException", "AvroRuntimeException", "AvroTypeException",
       "CharConversionException", "DateTimeException", "DateTimeParseException",
       "EnforcerException", R"(IllegalStateException: The "before" field)",
       "InputCoercionException", "IOException: Unknown data format", "JsonEOFException",
       "JsonParseException", "MismatchedInputException", "NullPointerException",
       "NumberFormatException", "TableException: Column '", "TableException: Cannot parse",
       "TableRuntimeException"});
  const std::string root = RootCause(trace);
  return trace.contains("KafkaRecordEmitter") &&
         std::ranges::any_of(kSigns, [&](auto sign) { return root.starts_with(sign); });
}

bool HasLostOffsets(std::string_view trace) {
  return RootCause(trace).starts_with("OffsetOutOfRangeException");
}

}  // namespace weir::deploy
