#pragma once

#include <string>

namespace cutune::compile {

/// The C++ name, without anonymous namespaces and those that the compilers invent. A name that is
/// not mangled comes back as it is.
std::string demangle(const std::string& symbol);

}  // namespace cutune::compile
