#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace cutune::os {

/// SHA-256, as 64 hexadecimal digits.
std::string sha256(std::string_view bytes);

/// The SHA-256 of a file of any size. Throws InputError.
std::string sha256_of_file(const std::filesystem::path& path);

}  // namespace cutune::os
