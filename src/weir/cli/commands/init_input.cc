#include "weir/cli/commands/init_input.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weir/base/text.h"
#include "weir/format/avro/container.h"
#include "weir/model/topic_name.h"

namespace weir::cli {
namespace {

using enum InitInput;

struct InputRules {
  InitInput input;
  std::string_view name;
  /// Beside --explode, --out and --force.
  std::string_view flags;
};

constexpr auto kRules = std::to_array<InputRules>({
    {kJsonLines, "a sample of JSON lines", "--topic --brokers --property --limit"},
    {kAvroSchema, "an Avro schema", "--topic --brokers --property --registry"},
    {kAvroFiles, "Avro container files", ""},
    {kProtobufSchema, "a Protobuf schema", "--topic --brokers --property --registry --message"},
    {kTopic, "--topic", "--topic --brokers --property --registry --message --limit"},
    {kSubject, "--subject", "--subject --topic --brokers --property --registry --message"},
    {kFlussTable, "--fluss", "--fluss --brokers --property"},
});

std::unexpected<Error> WrongUsage(std::string message, std::string hint) {
  return Fail(ErrorKind::kUsage, "usage", std::move(message), std::move(hint));
}

/// Only a regular file is looked into, since a pipe cannot be read twice.
bool IsAvroContainer(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  std::string head(avro::kContainerMagic.size(), ' ');
  std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
  return head == avro::kContainerMagic;
}

InitInput KindOfSample(const std::filesystem::path& path) {
  const std::string extension = Lowercase(path.extension().string());
  if (extension == ".avsc") return kAvroSchema;
  if (extension == ".proto" || extension == ".desc" || extension == ".protoset") {
    return kProtobufSchema;
  }
  return extension == ".avro" || IsAvroContainer(path) ? kAvroFiles : kJsonLines;
}

Result<InitInput> FindInput(const Invocation& invocation) {
  if (!invocation.files.empty()) return KindOfSample(invocation.files.front());
  if (invocation.init.fluss) return kFlussTable;
  if (invocation.init.subject) return kSubject;
  if (invocation.init.topic) return kTopic;
  return WrongUsage("`weir init` needs something to take the fields from",
                    "give a SAMPLE of JSON lines, an .avsc or a .proto; or --topic T --brokers B; "
                    "or --subject S --registry URL; or --fluss DB.TABLE --brokers B");
}

Status RefuseOtherFlags(const Invocation& invocation, InitInput input) {
  const InitFlags& flags = invocation.init;
  const InputRules& rules = *std::ranges::find(kRules, input, &InputRules::input);
  const auto given = std::to_array<std::pair<std::string_view, bool>>({
      {"--fluss", flags.fluss.has_value()},
      {"--subject", flags.subject.has_value()},
      {"--topic", flags.topic.has_value()},
      {"--brokers", flags.brokers.has_value()},
      {"--registry", flags.registry.has_value()},
      {"--message", flags.message.has_value()},
      {"--property", !flags.properties.empty()},
      {"--limit", invocation.limit.has_value()},
  });
  for (const auto& [flag, is_given] : given) {
    if (!is_given || rules.flags.contains(flag)) continue;
    return WrongUsage(fmt::format("{} does not go with {}", flag, rules.name),
                      "remove it, or see `weir init --help`");
  }
  return {};
}

Status RequireFlags(const InitFlags& flags, InitInput input) {
  if (input == kTopic && !flags.brokers) {
    return WrongUsage("--topic needs --brokers", "add --brokers HOST:PORT");
  }
  if (input == kFlussTable && !flags.brokers) {
    return WrongUsage("--fluss needs --brokers", "add --brokers HOST:PORT, the coordinator's");
  }
  if (input == kSubject && !flags.registry) {
    return WrongUsage("--subject needs --registry", "add --registry URL");
  }
  if (flags.brokers && !flags.topic && input != kSubject && input != kFlussTable) {
    return WrongUsage("--brokers needs --topic", "name the topic that SAMPLE describes");
  }
  return {};
}

Status CheckNames(const InitFlags& flags) {
  if (flags.topic && !IsTopicName(*flags.topic)) {
    return WrongUsage(fmt::format("--topic cannot be '{}'", Printable(*flags.topic)),
                      "name one topic, in at most 249 letters, digits, '.', '_' and '-'");
  }
  if (!flags.fluss) return {};
  const std::vector<std::string_view> parts = Split(*flags.fluss, '.');
  if (parts.size() == 2 && !parts[0].empty() && !parts[1].empty()) return {};
  return WrongUsage(fmt::format("--fluss cannot be '{}'", Printable(*flags.fluss)),
                    "give DB.TABLE");
}

}  // namespace

Result<InitInput> ChooseInput(const Invocation& invocation) {
  WEIR_ASSIGN(const InitInput input, FindInput(invocation));
  WEIR_TRY(RefuseOtherFlags(invocation, input));
  WEIR_TRY(RequireFlags(invocation.init, input));
  WEIR_TRY(CheckNames(invocation.init));
  if (invocation.force && !invocation.init.out) {
    return WrongUsage("--force needs --out", "remove it, or name the file to replace");
  }
  return input;
}

}  // namespace weir::cli
