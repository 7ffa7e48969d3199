#include "compiler/scan/snapshot.h"

#include <fmt/core.h>

namespace cutune::compile {

std::string SourceFile::where(std::string_view place) const {
  return fmt::format("{}:{}", path.string(), 1 + std::count(text.data(), place.data(), '\n'));
}

std::string snapshot_name(std::size_t index) { return fmt::format("cutune_file_{}.h", index); }

}  // namespace cutune::compile
