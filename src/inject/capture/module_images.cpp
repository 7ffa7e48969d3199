#include "inject/capture/module_images.h"

#include <dlfcn.h>
#include <fatbinary_section.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "binary/elf/fatbin.h"

namespace cutune::inject {
namespace {

/// The driver takes no size, so the size must be derived from the first bytes of `image`.
std::string_view delimit_image(const void* image) {
  const auto* bytes = static_cast<const char*>(image);
  // Text may be shorter than a header, so these comparisons read one byte at a time.
  if (std::strncmp(bytes, "\xb1\x43\x62\x46", 4) == 0) {
    static_assert(FATBINC_MAGIC == 0x466243b1);
    return delimit_image(static_cast<const __fatBinC_Wrapper_t*>(image)->data);
  }
  if (std::strncmp(bytes, "\x50\xed\x55\xba", 4) == 0)
    return {bytes, binary::get_fatbin_size({bytes, binary::fatbin_header_bytes})};
  return bytes;
}

ModuleImage extract_image(std::string_view bytes) {
  ModuleImage image;
  const std::vector<binary::FatbinEntry> entries = binary::list_fatbin_entries(bytes);
  const bool is_text =
      entries.empty() && !bytes.starts_with("\177ELF") && bytes.contains(".version");
  int device_count = 0;
  cuDeviceGetCount(&device_count);
  for (CUdevice device = 0; device < device_count; ++device) {
    const int architecture = get_architecture(device);
    const binary::FatbinEntry* entry = binary::find_running_ptx(entries, architecture);
    if (image.ptx.contains(architecture) || (!entry && !is_text)) continue;
    image.ptx[architecture] =
        std::make_shared<const std::string>(entry ? make_fatbin(*entry) : std::string(bytes));
  }
  return image;
}

}  // namespace

int get_architecture(CUdevice device) {
  int major = 0;
  int minor = 0;
  cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
  cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
  return 10 * major + minor;
}

void ModuleImages::add(const void* handle, ModuleImage image) {
  auto shared = std::make_shared<const ModuleImage>(std::move(image));
  const std::lock_guard lock(mutex_);
  images_[handle] = std::move(shared);
}

void ModuleImages::add_image(const void* handle, const void* image) {
  ModuleImage extracted = extract_image(delimit_image(image));
  if (Dl_info owner{}; dladdr(image, &owner) != 0 && owner.dli_fname)
    extracted.library = std::filesystem::path(owner.dli_fname).filename();
  add(handle, std::move(extracted));
}

void ModuleImages::add_file(const void* handle, const char* path) {
  std::ifstream file(path, std::ios::binary);
  add(handle, extract_image(std::string(std::istreambuf_iterator(file), {})));
}

void ModuleImages::add_alias(const void* handle, const void* library) {
  const std::lock_guard lock(mutex_);
  if (const auto found = images_.find(library); found != images_.end())
    images_[handle] = found->second;
}

void ModuleImages::remove(const void* handle) {
  const std::lock_guard lock(mutex_);
  const auto found = images_.find(handle);
  if (found == images_.end()) return;
  std::erase_if(images_,
                [image = found->second](const auto& entry) { return entry.second == image; });
}

std::shared_ptr<const ModuleImage> ModuleImages::find(CUfunction kernel, CUmodule module) const {
  CUlibrary library = nullptr;
  if (CUmodule own = nullptr; cuFuncGetModule(&own, kernel) != CUDA_SUCCESS)
    cuKernelGetLibrary(&library, reinterpret_cast<CUkernel>(kernel));
  const std::lock_guard lock(mutex_);
  for (const void* handle : std::initializer_list<const void*>{library, module, kernel}) {
    if (const auto found = images_.find(handle); found != images_.end()) return found->second;
  }
  return nullptr;
}

}  // namespace cutune::inject
