#include "weir/dialect/fluid/includes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "weir/base/result.h"
#include "weir/base/text.h"
#include "weir/document/json_schema.h"
#include "weir/document/load.h"
#include "weir/document/parse.h"
#include "weir/document/pointer.h"

namespace weir::fluid {
namespace {

namespace fs = std::filesystem;

/// With every link followed. Empty if that fails.
fs::path RealPath(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

bool IsInclude(const Node& node) {
  const Node& target = node["$ref"];
  return node.children.size() == 1 && target.is_string() && !target.text.starts_with('#');
}

std::unexpected<Error> Refuse(const Node& reference, std::string_view reason,
                              std::string hint = {}) {
  return Fail(ErrorKind::kInvalid, "bad-include",
              fmt::format("the include {} {}", Quoted(reference.text), reason), std::move(hint),
              reference.location);
}

class Expander {
 public:
  Expander(const std::string& path, Diagnostics& diagnostics)
      : folder_(RealPath(fs::path(path).parent_path() / ".")), diagnostics_(diagnostics) {}

  /// Fails only at a limit; a wrong include is reported, and left as it is.
  Status Expand(Node& node, int depth) {
    if (depth > kMaxDocumentDepth || values_ > kMaxDocumentValues || bytes_ > kMaxExpandedBytes) {
      return Fail(ErrorKind::kInvalid, "document-too-large",
                  fmt::format("with its includes, the contract is over the limit of {} levels, {} "
                              "values or {} of text",
                              kMaxDocumentDepth, WithCommas(kMaxDocumentValues),
                              FormatSize(kMaxExpandedBytes)),
                  {}, node.place());
    }
    if (IsInclude(node)) return Replace(node, depth);
    for (Node& child : node.children) WEIR_TRY(Expand(child, depth + 1));
    return {};
  }

 private:
  Status Replace(Node& include, int depth) {
    const Node& reference = include["$ref"];
    const auto [known, is_new] = parts_.try_emplace({reference.location.file, reference.text});
    if (is_new) known->second = Find(reference);
    Result<const Node*> found = known->second;
    if (found && std::ranges::contains(open_, *found)) found = Refuse(reference, "includes itself");
    if (!found) {
      if (diagnostics_.all().size() < kMostSchemaErrors) diagnostics_.Add(found.error());
      return {};
    }
    Node part = **found;
    Count(part);
    part.key = std::move(include.key);
    part.key_location = std::move(include.key_location);
    include = std::move(part);
    open_.push_back(*found);
    WEIR_TRY(Expand(include, depth + 1));
    open_.pop_back();
    return {};
  }

  Result<const Node*> Find(const Node& reference) {
    const std::size_t hash = std::min(reference.text.find('#'), reference.text.size());
    const std::string name = reference.text.substr(0, hash);
    const fs::path path = fs::path(reference.location.file).parent_path() / name;
    const fs::path real = RealPath(path);
    const fs::path within = real.lexically_relative(folder_);
    if (name.contains("://") || within.empty() || *within.begin() == "..") {
      return Refuse(reference, "is outside the contract's folder",
                    "give a path in that folder, or below it");
    }
    if (std::error_code ignored; !fs::is_regular_file(real, ignored))
      return Refuse(reference, "is no file");
    if (!files_.contains(real)) {
      const std::string shown = path.lexically_normal();
      const Result<Node>& read =
          files_.emplace(real, LoadDocument(RealPath(shown) == real ? shown : real.string()))
              .first->second;
      if (read) Count(*read);
    }
    const Result<Node>& file = files_.at(real);
    if (!file) return std::unexpected(file.error());
    const std::string pointer = reference.text.substr(std::min(hash + 1, reference.text.size()));
    const Node& part = pointer == "/" ? *file : FollowPointer(*file, pointer);
    if (!part.exists()) return Refuse(reference, "names nothing in that file");
    return &part;
  }

  void Count(const Node& node) {
    ++values_;
    bytes_ += std::ssize(node.key) + std::ssize(node.text);
    for (const Node& child : node.children) Count(child);
  }

  fs::path folder_;
  Diagnostics& diagnostics_;
  std::map<fs::path, Result<Node>> files_;
  /// By the file that holds the reference, and its text.
  std::map<std::pair<std::string, std::string>, Result<const Node*>> parts_;
  /// The parts that are being expanded.
  std::vector<const Node*> open_;
  std::int64_t values_ = 0;
  std::int64_t bytes_ = 0;
};

}  // namespace

void ExpandIncludes(Node& contract, const std::string& path, Diagnostics& diagnostics) {
  const Status expanded = Expander(path, diagnostics).Expand(contract, 0);
  if (!expanded) diagnostics.Add(expanded.error());
}

}  // namespace weir::fluid
