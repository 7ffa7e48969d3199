#include "binary/demangle.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

#include "support/strings.h"

namespace cutune::compile {

std::string demangle(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!text) return symbol;
  std::string name = replaced(text.get(), "(anonymous namespace)::", "");
  for (std::size_t start = 0; (start = name.find("_INTERNAL_", start)) != std::string::npos;) {
    const std::size_t stop = name.find("::", start);
    if (stop == std::string::npos) break;
    name.erase(start, stop + 2 - start);
  }
  return name;
}

}  // namespace cutune::compile
