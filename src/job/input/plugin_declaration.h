#pragma once

#include <filesystem>
#include <string>

namespace cutune {

/// Returns the JSON that a native plugin declares, read in another process. Throws InputError.
std::string read_declaration(const std::filesystem::path& library);

}  // namespace cutune
