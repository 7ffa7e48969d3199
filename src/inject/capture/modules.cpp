#include "inject/capture/modules.h"

#include "binary/elf/cubin.h"
#include "inject/capture/capture_error.h"

namespace cutune::capture {
namespace {

/// String literals, tables of the maths library, and the many empty objects that CUB's headers
/// define. No launch changes them, and a replay gets them from the cubin.
bool belongs_to_the_toolkit(std::string_view name, std::size_t bytes) {
  if (name.starts_with("$str") || name.starts_with("__unnamed_") || name.starts_with("__cudart_"))
    return true;
  const auto has = [&](const char* scope) { return name.find(scope) != name.npos; };
  return bytes == 1 && (has("4cuda") || has("6thrust") || has("3cub"));
}

}  // namespace

Module::Module(std::string_view bytes) : cubin(bytes) {
  const binary::Cubin file(cubin);
  for (const Elf64_Shdr& table : file.sections()) {
    if (table.sh_type != SHT_SYMTAB) continue;
    for (const Elf64_Sym& symbol : file.symbols(table)) {
      if (symbol.st_size == 0 || symbol.st_shndx >= file.sections().size()) continue;
      const Elf64_Shdr& section = file.sections()[symbol.st_shndx];
      const std::string_view place = file.name(section);
      const std::string name(file.name(symbol, table));
      if (place.starts_with(".text")) {
        code[name] = file.contents(section);
      } else if ((place.starts_with(".nv.global") || place == ".nv.constant3") &&
                 !belongs_to_the_toolkit(name, symbol.st_size)) {
        variables.push_back({name, place == ".nv.constant3"});
      }
    }
  }
}

void Modules::add(std::uint32_t id, std::string_view cubin) {
  auto module = std::make_shared<const Module>(cubin);
  const std::lock_guard lock(mutex_);
  loaded_[id] = std::move(module);
}

void Modules::remove(std::uint32_t id) {
  const std::lock_guard lock(mutex_);
  loaded_.erase(id);
}

std::shared_ptr<const Module> Modules::find(const std::string& symbol) const {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<const Module> latest;
  for (const auto& [id, module] : loaded_) {
    const auto code = module->code.find(symbol);
    if (code == module->code.end()) continue;
    // No API maps the launched handle to a cubin, so only the name identifies it.
    if (latest && latest->code.at(symbol) != code->second)
      throw CaptureError("several loaded modules have different kernels of this name");
    latest = module;
  }
  if (!latest) throw CaptureError("the driver did not show its machine code");
  return latest;
}

}  // namespace cutune::capture
