#include "compiler/child/nvrtc.h"

#include <dlfcn.h>
#include <nvrtc.h>

namespace cutune::compile {
namespace {

// Address space only: CUB needs about 190 MB of it.
constexpr std::size_t precompiled_heap_bytes = 512 << 20;

}  // namespace

#define CUTUNE_FIND(name) reinterpret_cast<decltype(&(name))>(dlsym(library, #name))

struct Nvrtc::Functions {
  void* library;
  decltype(&nvrtcVersion) version = CUTUNE_FIND(nvrtcVersion);
  decltype(&nvrtcSetPCHHeapSize) set_heap_size = CUTUNE_FIND(nvrtcSetPCHHeapSize);
  decltype(&nvrtcCreateProgram) create = CUTUNE_FIND(nvrtcCreateProgram);
  decltype(&nvrtcDestroyProgram) destroy = CUTUNE_FIND(nvrtcDestroyProgram);
  decltype(&nvrtcCompileProgram) compile = CUTUNE_FIND(nvrtcCompileProgram);
  decltype(&nvrtcGetProgramLogSize) log_size = CUTUNE_FIND(nvrtcGetProgramLogSize);
  decltype(&nvrtcGetProgramLog) log = CUTUNE_FIND(nvrtcGetProgramLog);
  decltype(&nvrtcGetPTXSize) ptx_size = CUTUNE_FIND(nvrtcGetPTXSize);
  decltype(&nvrtcGetPTX) ptx = CUTUNE_FIND(nvrtcGetPTX);
};

Nvrtc::Nvrtc(const Toolkit& toolkit) {
  // NVRTC opens this library by name, which fails if the toolkit is not on the loader's path.
  dlopen(toolkit.library("libnvrtc-builtins.so").c_str(), RTLD_LAZY);
  void* library = dlopen(toolkit.library("libnvrtc.so").c_str(), RTLD_LAZY);
  if (!library) return;
  functions_ = std::make_unique<const Functions>(Functions{library});
  // Reserved first, the heap gets the same address in every child.
  if (functions_->set_heap_size) functions_->set_heap_size(precompiled_heap_bytes);

  for (const auto& directory : toolkit.include_dirs())
    common_options_.push_back("-I" + directory.native());
  std::pair<int, int> version;
  functions_->version(&version.first, &version.second);
  // Otherwise NVRTC initializes the GPU driver to query the driver's cache.
  if (version >= std::pair(12, 9)) common_options_.emplace_back("--no-cache");
}

Nvrtc::~Nvrtc() = default;

FrontEndOutput Nvrtc::compile(const std::string& text,
                              const std::map<std::string, std::string>& files,
                              const std::vector<std::string>& options) const {
  if (!functions_) return {};
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const auto& [name, contents] : files) {
    names.push_back(name.c_str());
    texts.push_back(contents.c_str());
  }
  std::vector<const char*> words;
  for (const auto* list : {&common_options_, &options}) {
    for (const std::string& option : *list) words.push_back(option.c_str());
  }

  nvrtcProgram program = nullptr;
  if (functions_->create(&program, text.c_str(), main_file, static_cast<int>(names.size()),
                         texts.data(), names.data()) != NVRTC_SUCCESS) {
    return {};
  }
  const auto fetch = [&](auto get_size, auto get_text) {
    std::size_t size = 0;
    if (get_size(program, &size) != NVRTC_SUCCESS || size == 0) return std::string();
    std::string fetched(size, '\0');
    get_text(program, fetched.data());
    fetched.pop_back();
    return fetched;
  };
  FrontEndOutput output;
  if (functions_->compile(program, static_cast<int>(words.size()), words.data()) == NVRTC_SUCCESS) {
    output.ptx = fetch(functions_->ptx_size, functions_->ptx);
  }
  output.log = fetch(functions_->log_size, functions_->log);
  functions_->destroy(&program);
  return output;
}

const void* Nvrtc::address() const {
  return functions_ ? reinterpret_cast<const void*>(functions_->version) : nullptr;
}

}  // namespace cutune::compile
