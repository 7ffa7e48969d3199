#pragma once

#include <string>
#include <string_view>

namespace cutune::compile {

/// Hashes a cubin's code, data, relocations and launch attributes, but not the names of its symbols
/// or its debugging tables. Throws SystemError if `bytes` is not an ELF file.
std::string compute_code_hash(std::string_view bytes);

}  // namespace cutune::compile
