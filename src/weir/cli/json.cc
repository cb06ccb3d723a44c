#include "weir/cli/json.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <ranges>

#include "weir/base/secrets.h"
#include "weir/document/emit.h"

namespace weir::cli {
namespace {

std::string Quoted(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

Json::Json(const std::string& text) : text_(Quoted(MaskSecrets(text))) {}
Json::Json(bool value) : text_(fmt::to_string(value)) {}
Json::Json(std::int64_t number) : text_(fmt::to_string(number)) {}
Json::Json(double number) : text_(fmt::to_string(number)) {}

Json Json::Object(const Members& members) {
  const auto member_text = [](const auto& member) {
    return Quoted(member.first) + ":" + member.second.text();
  };
  return Raw(fmt::format("{{{}}}", fmt::join(members | std::views::transform(member_text), ",")));
}

Json Json::Array(std::span<const Json> elements) {
  return Raw(fmt::format("[{}]", fmt::join(elements | std::views::transform(&Json::text), ",")));
}

Json Json::Strings(std::span<const std::string> elements) {
  return Array(std::vector<Json>(elements.begin(), elements.end()));
}

Json Json::StringOrNull(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json Json::Unmasked(std::string_view text) { return Raw(JsonLiteral(text)); }

Json Json::Raw(std::string text) {
  Json json;
  json.text_ = std::move(text);
  return json;
}

}  // namespace weir::cli
