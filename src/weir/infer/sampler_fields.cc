#include "weir/infer/sampler_fields.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "weir/base/text.h"
#include "weir/infer/identifiers.h"

namespace weir::sampler {
namespace {

/// A field that is null in one object of ten is seldom missed by so many.
constexpr std::int64_t kEnoughForRequired = 30;

std::string DescribeMixture(unsigned kinds) {
  constexpr std::array kNames = {"booleans", "numbers", "strings", "arrays", "objects"};
  std::vector<std::string_view> names;
  for (std::size_t i = 0; i < kNames.size(); ++i) {
    if ((kinds & (1U << i)) != 0) names.emplace_back(kNames[i]);
  }
  const std::string_view last = names.back();
  names.pop_back();
  return fmt::format("holds {} and {}", fmt::join(names, ", "), last);
}

/// The named field that a shape belongs to, as its own or as that of its elements or values.
struct Owner {
  std::string_view name;
  std::string path;
};

class Chooser {
 public:
  InferredFields Choose(const Shape& record) && {
    records_ = record.values;
    inferred_.fields = Members(record, "");
    return std::move(inferred_);
  }

 private:
  Schema Members(const Shape& object, const std::string& prefix) {
    std::vector<std::string> keys;
    for (const Shape& member : object.children) keys.push_back(member.key);
    const std::vector<std::string> names = Identifiers(keys);
    Schema fields;
    for (std::size_t i = 0; i < names.size(); ++i) {
      const Shape& member = object.children[i];
      const Owner owner{.name = names[i], .path = prefix + names[i]};
      Field& field = fields.emplace_back();
      field.name = names[i];
      field.type = TypeOf(member, owner, /*is_member=*/true);
      field.required = member.values == object.values;
      if (names[i] != member.key) field.source_name = member.key;
      if (member.repeated) Remark(owner, "an object repeats this key, and the last value lands");
    }
    return fields;
  }

  Field Inner(const Shape& outer, const Owner& owner) {
    Field field{.type = Type::Of(TypeKind::kJson)};
    if (outer.children.empty() || outer.children[0].values + outer.children[0].nulls == 0) {
      if (!outer.is_map) Remark(owner, "always empty in the sample");
      return field;
    }
    const Shape& inner = outer.children[0];
    field.type = TypeOf(inner, owner, /*is_member=*/false);
    field.required = inner.nulls == 0;
    if (inner.repeated) Remark(owner, "an object repeats a key, and the last value lands");
    return field;
  }

  Type TypeOf(const Shape& shape, const Owner& owner, bool is_member) {
    const auto remarked = [&](Choice choice) {
      Remark(owner, choice.remark);
      return std::move(choice.type);
    };
    const Type json = Type::Of(TypeKind::kJson);
    if (shape.kinds == 0) return remarked({json, "only null in the sample, so any value is taken"});
    if (shape.is_json && !shape.reason.empty()) return remarked({json, std::string(shape.reason)});
    if (!std::has_single_bit(shape.kinds)) {
      // A title may be 1984. In a tuple or a bag of attributes, each value has a type of its own.
      const bool is_text = is_member && !shape.is_json && (shape.kinds & kString) != 0;
      return remarked({is_text ? Type::Of(TypeKind::kString) : json,
                       DescribeMixture(shape.kinds) + ", each kept as written"});
    }
    switch (shape.kinds) {
      case kBoolean: return Type::Of(TypeKind::kBoolean);
      case kNumber: return remarked(shape.numbers.Choose(owner.name));
      case kString: return remarked(shape.texts.Choose());
      case kArray: return Type::List(Inner(shape, owner));
      default: return shape.is_map ? MapOf(shape, owner) : StructOf(shape, owner);
    }
  }

  Type MapOf(const Shape& object, const Owner& owner) {
    Remark(owner, object.reason);
    Field key{.type = Type::Of(TypeKind::kString), .required = true};
    return Type::Map(std::move(key), Inner(object, owner));
  }

  Type StructOf(const Shape& object, const Owner& owner) {
    Schema fields = Members(object, owner.path + '.');
    if (object.values < std::min(records_, kEnoughForRequired) &&
        std::ranges::any_of(fields, &Field::required)) {
      Remark(owner, fmt::format("'required' within it rests on only {}",
                                Counted(object.values, "object")));
    }
    return Type::Struct(std::move(fields));
  }

  void Remark(const Owner& owner, std::string_view text) {
    if (text.empty()) return;
    std::string& remark = inferred_.remarks[owner.path];
    if (!remark.contains(text)) remark.append(remark.empty() ? "" : "; ").append(text);
  }

  std::int64_t records_ = 0;
  InferredFields inferred_;
};

}  // namespace

InferredFields ChooseFields(const Shape& record) { return Chooser().Choose(record); }

}  // namespace weir::sampler
