#include "weir/dialect/streamt/environment.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <set>
#include <system_error>
#include <utility>
#include <vector>

#include "weir/base/text.h"
#include "weir/dialect/streamt/scalars.h"
#include "weir/dialect/streamt/shape_check.h"
#include "weir/dialect/streamt/variables.h"
#include "weir/document/regex.h"

namespace weir::streamt {
namespace {

constexpr std::string_view kFolder = "environments";

/// Of those that set a name, the first of `names` wins.
Variables ReadDotenvs(const std::vector<std::string>& names, ProjectFiles& files) {
  Variables variables;
  for (const std::string& name : names) {
    const std::filesystem::path path = files.PathOf(name);
    // `.env` is also a common name for the folder of a Python environment.
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored)) continue;
    Dotenv dotenv = ParseDotenv(files.ReadText(path).value_or(""));
    if (!dotenv.skipped_lines.empty()) {
      // The line goes in the message: as a location it would be printed.
      files.AddNotice({path}, fmt::format("line {} is not NAME=value; such lines are skipped",
                                          dotenv.skipped_lines.front()));
    }
    variables.merge(dotenv.values);
  }
  return variables;
}

/// Whether every variable has a value.
bool ExpandAll(Node& node, const Variables& variables, ProjectFiles& files) {
  bool complete = true;
  if (node.is_string()) {
    Expansion expansion = ExpandVariables(node.text, variables);
    for (const std::string& name : expansion.unset) {
      files.AddError(node.location, fmt::format("the variable {} is not set", Quoted(name)),
                     "set it in the environment or in .env, or write ${NAME:-default}");
    }
    complete = expansion.unset.empty();
    node.text = std::move(expansion.text);
  }
  for (Node& child : node.children) complete = ExpandAll(child, variables, files) && complete;
  return complete;
}

void CheckRuntime(Node runtime, const std::vector<std::string>& dotenvs, ProjectFiles& files) {
  if (ExpandAll(runtime, ReadDotenvs(dotenvs, files), files)) {
    CheckShape(runtime, "runtime", "runtime", files);
  }
}

/// Reports why `name` names no environment.
bool IsEnvironment(const std::string& name, ProjectFiles& files) {
  static const Regex valid_name(R"(\A[A-Za-z0-9][A-Za-z0-9-]*\z)");
  std::set<std::string> names;
  for (const auto& path : files.List(kFolder, {".yml", ".yaml"})) names.insert(path.stem());
  const std::string choices = Printable(fmt::format("{}", fmt::join(names, ", ")));
  const Location folder{files.PathOf(kFolder)};
  if (names.empty()) {
    files.AddError(folder, "the folder of environments has no .yml or .yaml file",
                   "add one, such as dev.yml, or remove the folder");
  } else if (name.empty()) {
    files.AddError(folder, "pick an environment with --env or STREAMT_ENV: " + choices);
  } else if (!valid_name.Matches(name)) {
    files.AddError(folder, fmt::format("{} cannot name an environment", Quoted(name)),
                   "use letters, digits and hyphens");
  } else if (!names.contains(name)) {
    files.AddError(folder, fmt::format("there is no environment {}; the choices are: {}",
                                       Quoted(name), choices));
  } else {
    return true;
  }
  return false;
}

void CheckNamedEnvironment(const std::string& name, ProjectFiles& files) {
  if (!IsEnvironment(name, files)) return;
  const std::string stem = fmt::format("{}/{}", kFolder, name);
  const std::optional<Node> file =
      files.ReadYaml(files.FindYaml(stem).value_or(files.PathOf(stem + ".yml")));
  if (!file) return;
  CheckShape(*file, "environment_file", "", files);
  const Node& own_name = (*file)["environment"]["name"];
  if (const std::string text = TextOf(own_name).value_or(""); !text.empty() && text != name) {
    files.AddError(own_name.location,
                   fmt::format("'environment.name' is {}, but the file is that of {}", Quoted(text),
                               Quoted(name)));
  }
  if (const Node& runtime = (*file)["runtime"]; runtime.exists()) {
    CheckRuntime(runtime, {".env." + name, ".env"}, files);
  }
}

}  // namespace

void CheckEnvironment(const Node& project_file, const std::optional<std::string>& flag,
                      ProjectFiles& files) {
  const std::string variable = ProcessVariable("STREAMT_ENV").value_or("");
  const Node& runtime = project_file["runtime"];
  if (const Node& key = project_file[kFolder]; key.exists()) {
    files.AddNotice(key.key_location, "the key 'environments' is ignored",
                    "give each environment a file in the folder environments/");
  }
  if (files.HasFolder(kFolder)) {
    if (runtime.exists()) {
      files.AddNotice(runtime.key_location,
                      "this 'runtime' is ignored, since each environment has its own");
    }
    CheckNamedEnvironment(flag.value_or(variable), files);
  } else if (flag) {
    files.AddError({}, fmt::format("--env names {}, but the project has no folder environments/",
                                   Quoted(*flag)));
  } else {
    if (!variable.empty()) {
      files.AddNotice({}, "STREAMT_ENV is ignored, since the project has no folder environments/");
    }
    if (runtime.exists()) {
      CheckRuntime(runtime, {".env"}, files);
    } else {
      files.AddError(project_file.location, "the file lacks the key 'runtime'",
                     "add runtime.kafka.bootstrap_servers");
    }
  }
}

}  // namespace weir::streamt
