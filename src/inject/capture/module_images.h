// The PTX of the modules that the program has loaded. The driver cannot be queried for it later.
#pragma once

#include <cuda.h>

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace cutune::inject {

struct ModuleImage {
  /// Keyed by the architecture of the GPU, as binary::extract_ptx reads it.
  std::map<int, std::shared_ptr<const std::string>> ptx;
  std::string library;  ///< File name of the containing shared library or program.
};

/// Thread-safe. A handle is a CUlibrary, a CUmodule or a CUfunction.
class ModuleImages {
 public:
  /// `image` is the argument of cuLibraryLoadData or cuModuleLoadData.
  void add_image(const void* handle, const void* image);
  void add_file(const void* handle, const char* path);
  /// For a module or a function that the program has obtained from a library.
  void add_alias(const void* handle, const void* library);
  /// Also removes the aliases of `handle`.
  void remove(const void* handle);

  /// `kernel` is a launched handle, and `module` its module. Returns null if its load was not
  /// observed.
  std::shared_ptr<const ModuleImage> find(CUfunction kernel, CUmodule module) const;

 private:
  void add(const void* handle, ModuleImage image);

  mutable std::mutex mutex_;
  std::map<const void*, std::shared_ptr<const ModuleImage>> images_;
};

/// Returns 90 for sm_90; 0 if the driver query fails.
int get_architecture(CUdevice device);

}  // namespace cutune::inject
