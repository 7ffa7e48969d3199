#include "job/input/plugins.h"

#include <algorithm>
#include <optional>

#include "compiler/driver/toolkit.h"
#include "formats/capture_index.h"
#include "support/error.h"
#include "support/files.h"
#include "support/strings.h"
#include "support/suggestion.h"

namespace cutune {
namespace {

namespace fs = std::filesystem;

/// job.json, a job file named after the directory, or a capture.
std::optional<Plugin> find_plugin_job(const fs::path& directory) {
  std::error_code ignored;
  const std::string name =
      fs::absolute(directory / "", ignored).lexically_normal().parent_path().filename();
  for (const fs::path& file :
       {directory / "job.json", directory / (name + ".json"), directory / capture::index_name}) {
    if (fs::is_regular_file(file, ignored)) return Plugin{name, file};
  }
  return std::nullopt;
}

std::vector<fs::path> list_plugin_directories() {
  const std::string list = compile::environment("CUTUNE_PLUGIN_PATH");
  std::vector<fs::path> directories;
  for (const std::string_view directory : compile::split(list, ":"))
    directories.emplace_back(directory);
  directories.push_back(os::get_executable_directory() / "kernels");
  return directories;
}

}  // namespace

std::vector<Plugin> installed_plugins() {
  std::vector<Plugin> plugins;
  for (const fs::path& directory : list_plugin_directories()) {
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory, ignored)) {
      const std::optional<Plugin> plugin = find_plugin_job(entry.path());
      if (plugin && std::ranges::count(plugins, plugin->name, &Plugin::name) == 0)
        plugins.push_back(*plugin);
    }
  }
  std::ranges::sort(plugins, {}, &Plugin::name);
  return plugins;
}

std::optional<Plugin> installed_plugin(const std::string& name) {
  for (const fs::path& directory : list_plugin_directories()) {
    std::optional<Plugin> plugin = find_plugin_job(directory / name);
    if (plugin && plugin->name == name) return plugin;
  }
  return std::nullopt;
}

Plugin locate_kernel(const std::string& kernel) {
  // A bare name resolves to a plugin first: a program named saxpy in this directory must not shadow
  // it.
  if (std::optional<Plugin> plugin = installed_plugin(kernel)) return std::move(*plugin);
  const fs::path path = kernel;
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) {
    if (auto plugin = find_plugin_job(path)) return *plugin;
    throw InputError("the directory {} has no job.json, and is no capture", kernel);
  }
  if (!fs::exists(path, ignored)) {
    std::vector<std::string> names;
    for (const Plugin& plugin : installed_plugins()) names.push_back(plugin.name);
    throw InputError("'{}' is neither a file nor a plugin; `cutune list` shows the plugins.{}",
                     kernel, format_suggestion(kernel, names));
  }
  if (path.filename() == "job.json")
    return find_plugin_job(fs::absolute(path).parent_path()).value();
  return {path.stem(), path};
}

}  // namespace cutune
