#include "weir/dialect/addresses.h"

#include <fmt/format.h>

#include <utility>

#include "weir/base/text.h"
#include "weir/base/uri.h"
#include "weir/document/placeholders.h"
#include "weir/model/topic_name.h"

namespace weir {
namespace {

std::optional<Start> TryParseStart(std::string_view text) {
  Result<Start> start = ParseStart(text);
  return start ? std::optional(*std::move(start)) : std::nullopt;
}

}  // namespace

std::string ReadTopic(SettingsReader& reader, const Node& kafka, bool needed) {
  const Node& node = kafka["topic"];
  std::string topic = reader.Require(kafka, "topic", needed || !node.exists());
  if (!topic.empty() && !HasPlaceholder(topic) && !IsTopicName(topic)) {
    reader.AddError(node, "bad-setting", Quoted(topic) + " is not the name of a topic",
                    kTopicNameRule);
  }
  return topic;
}

std::optional<Start> ReadKafkaStart(SettingsReader& reader, const Node& kafka, bool has_group,
                                    std::string_view group_key) {
  const bool needed = reader.opens_source() && !reader.overrides().start;
  std::optional<Start> start =
      reader.Parsed(kafka["start"], needed, TryParseStart,
                    "use earliest, latest, group, a timestamp, or offsets such as 0:120,1:98");
  if (start && start->kind == Start::Kind::kGroup && !has_group) {
    reader.AddFault(needed, kafka["start"], "missing-setting",
                    "a start at 'group' needs a consumer group", fmt::format("set {}", group_key));
  }
  return start;
}

std::optional<RegistrySpec> ReadRegistry(SettingsReader& reader, const Node& registry, bool needed,
                                         const std::string& default_url) {
  reader.CheckKeys(registry, {"url", "username", "password", "token", "ca_file"});
  if (!registry.is_object() && default_url.empty()) return std::nullopt;
  const auto text = [&](std::string_view key) { return reader.Text(registry[key], needed); };
  const bool has_own_url = registry["url"].exists() || default_url.empty();
  RegistrySpec spec{.url = has_own_url ? reader.Require(registry, "url", needed) : default_url,
                    .username = text("username"),
                    .password = text("password"),
                    .token = text("token"),
                    .ca_file = SettingsReader::Resolve(registry["ca_file"], text("ca_file"))};
  if (!spec.token.empty() && !spec.username.empty()) {
    reader.AddError(registry["token"], "conflicting-settings",
                    "a registry takes 'username' and 'password', or 'token', but not both");
  } else if (!spec.password.empty() && spec.username.empty()) {
    reader.AddError(registry["password"], "missing-setting", "'password' needs 'username'");
  }
  return spec;
}

bool IsOnS3(std::string_view path) {
  const std::string scheme = SchemeOf(path);
  return scheme == "s3" || scheme == "s3a" || scheme == "s3n";
}

void KeepS3Properties(Properties& properties) {
  std::erase_if(properties, [](const auto& property) {
    return !property.first.starts_with("s3.") && property.first != "client.region";
  });
}

std::string ResolveFilePath(SettingsReader& reader, const Node& node, const std::string& text) {
  if (const auto path = LocalPath(text)) return SettingsReader::Resolve(node, *path);
  if (!IsOnS3(text)) {
    reader.Refuse(node, "the place " + Quoted(text), "give a local path, or one that begins s3://");
  }
  return text;
}

}  // namespace weir
