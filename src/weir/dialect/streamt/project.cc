#include "weir/dialect/streamt/project.h"

#include <fmt/format.h>

#include <filesystem>
#include <string_view>
#include <utility>
#include <vector>

#include "weir/dialect/streamt/datasets.h"
#include "weir/dialect/streamt/environment.h"
#include "weir/dialect/streamt/files.h"
#include "weir/dialect/streamt/scalars.h"
#include "weir/dialect/streamt/shape_check.h"

namespace weir::streamt {
namespace {

void CheckApiVersion(const Node& project_file, ProjectFiles& files) {
  constexpr std::string_view kVersion = "streamt.dev/v1alpha1";
  const Node& version = project_file["apiVersion"];
  if (!version.exists()) {
    files.AddNotice({project_file.location.file},
                    fmt::format("the project has no 'apiVersion', and is read as {}", kVersion),
                    fmt::format("add `apiVersion: {}`", kVersion));
  } else if (version.text != kVersion) {
    files.AddError(version.place(),
                   fmt::format("'apiVersion' must be {}, but is {}", kVersion, Describe(version)));
  }
}

/// The files of the folders that continue the project file's lists.
std::vector<Node> ReadFolders(ProjectFiles& files) {
  std::vector<Node> roots;
  for (const std::string folder : {"sources", "models", "tests", "exposures"}) {
    for (const std::filesystem::path& path : files.List(folder, {".yml", ".yaml"})) {
      std::optional<Node> root = files.ReadYaml(path);
      if (!root) continue;
      CheckShape(*root, folder + "_file", "", files);
      roots.push_back(*std::move(root));
    }
  }
  if (const auto scripts = files.List("models", {".sql"}); !scripts.empty()) {
    files.AddNotice({scripts.front()}, "the .sql files in models/ are ignored",
                    "a model's SQL goes under its key 'sql'");
  }
  return roots;
}

void AddDatasets(const Node& file, DatasetProject& project, ProjectFiles& files) {
  for (const Node& source : file["sources"].items()) {
    project.datasets.push_back(ReadSource(source, files));
  }
  for (const Node& model : file["models"].items()) {
    project.datasets.push_back(ReadModel(model, files));
  }
}

}  // namespace

std::optional<DatasetProject> LoadProject(const std::string& folder,
                                          const std::optional<std::string>& environment,
                                          Diagnostics& diagnostics) {
  ProjectFiles files(folder, diagnostics);
  const std::optional<std::filesystem::path> path = files.FindYaml("stream_project");
  if (!path) {
    files.AddError({}, fmt::format("there is no stream_project.yml in {}", Quoted(folder)),
                   "name the project's folder with --project-dir, or give a contract as FILE");
    return std::nullopt;
  }
  const std::optional<Node> root = files.ReadYaml(*path);
  if (!root) return std::nullopt;
  CheckApiVersion(*root, files);
  CheckShape(*root, "project_file", "", files);
  CheckEnvironment(*root, environment, files);
  const std::vector<Node> others = ReadFolders(files);
  if (files.has_errors()) return std::nullopt;

  const Node& about = (*root)["project"];
  DatasetProject project{.name = about["name"].text,
                         .version = TextOf(about["version"]),
                         .description = TextOf(about["description"])};
  AddDatasets(*root, project, files);
  for (const Node& file : others) AddDatasets(file, project, files);
  if (files.has_errors()) return std::nullopt;
  return project;
}

}  // namespace weir::streamt
