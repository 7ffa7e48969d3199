// A plugin is a directory that contains a job.json and its source.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cutune {

struct Plugin {
  std::string name;
  std::filesystem::path job_file;
};

/// Sorted by name. Plugins on CUTUNE_PLUGIN_PATH shadow bundled ones of the same name.
std::vector<Plugin> installed_plugins();
std::optional<Plugin> installed_plugin(const std::string& name);

/// Resolves `--kernel` to a plugin's job file, or to the path itself. Throws InputError.
Plugin locate_kernel(const std::string& kernel);

}  // namespace cutune
