#include "device/api/plugin_library.h"

#include <dlfcn.h>

#include <filesystem>
#include <utility>

#include "support/error.h"

namespace cutune {

void* load_library(const std::string& path, const char* what) {
  // Without a slash in `path`, dlopen would search the system's directories.
  void* library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library) throw InputError("cannot load {}: {}", what, dlerror());
  return library;
}

const CutunePlugin& open_plugin(const std::string& path) {
  void* library = load_library(path, "the plugin");
  const auto get_plugin =
      reinterpret_cast<decltype(&cutune_get_plugin)>(dlsym(library, "cutune_get_plugin"));
  const CutunePlugin* plugin = get_plugin ? get_plugin() : nullptr;
  if (!plugin) {
    throw InputError("{} is not a cutune plugin: the function cutune_get_plugin {}", path,
                     get_plugin ? "returns NULL" : "is missing; CUTUNE_PLUGIN(Class) defines it");
  }
  if (plugin->abi_version != CUTUNE_ABI_VERSION) {
    throw InputError(
        "{} was built for version {} of the plugin ABI, and this cutune has version {}; rebuild it",
        path, plugin->abi_version, CUTUNE_ABI_VERSION);
  }
  const std::initializer_list<std::pair<const char*, bool>> members{
      {"declaration", plugin->declaration}, {"setup", plugin->setup},
      {"configure", plugin->configure},     {"reset", plugin->reset},
      {"enqueue", plugin->enqueue},         {"outputs", plugin->outputs},
      {"kernels", plugin->kernels},         {"teardown", plugin->teardown}};
  for (const auto& [name, is_set] : members) {
    if (!is_set) throw InputError("{}: the plugin's member '{}' is NULL", path, name);
  }
  return *plugin;
}

}  // namespace cutune
