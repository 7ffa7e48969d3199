#include "compiler/child/code_hash.h"

#include <fmt/core.h>

#include "binary/elf/cubin.h"
#include "support/hash.h"

namespace cutune::compile {
namespace {

/// Debugging tables, and the second form of the code that newer GPUs' cubins carry, contain names.
/// Only the prefix of `section` is checked, since the rest may be the kernel's.
bool holds_names(std::string_view section) {
  for (const std::string_view relocations : {".rela.", ".rel."}) {
    if (section.starts_with(relocations)) section.remove_prefix(relocations.size() - 1);
  }
  return section.starts_with(".debug_") || section.starts_with(".nv_debug_") ||
         section.starts_with(".nv.merc.") || section.starts_with(".nv.capmerc.");
}

}  // namespace

std::string compute_code_hash(std::string_view bytes) {
  const binary::Cubin cubin(bytes);
  std::string hashed = fmt::format("{}", cubin.header().e_flags);
  for (const Elf64_Shdr& section : cubin.sections()) {
    if (section.sh_type == SHT_SYMTAB) {
      // Relocations refer to symbols by index. Only an undefined symbol is identified by name.
      for (const Elf64_Sym& symbol : cubin.symbols(section)) {
        hashed += fmt::format("({} {} {})", symbol.st_shndx, symbol.st_value, symbol.st_size);
        if (symbol.st_shndx == SHN_UNDEF) hashed += cubin.name(symbol, section);
      }
    } else if (section.sh_type != SHT_STRTAB && section.sh_type != SHT_NOTE &&
               !holds_names(cubin.name(section))) {
      hashed += fmt::format("[{} {} {} {}]", section.sh_type, section.sh_flags, section.sh_info,
                            section.sh_size);
      hashed += cubin.contents(section);
    }
  }
  return os::sha256(hashed);
}

}  // namespace cutune::compile
