// Files that hold a buffer's contents: NumPy's .npy, or raw bytes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "core/scalar.h"

namespace cutune {

struct DataFile {
  std::int64_t offset = 0;  ///< Where the data starts.
  std::int64_t bytes = 0;
  std::optional<Scalar> scalar;  ///< Set only for a .npy file.
};

/// Reads no more than the header. Throws InputError.
DataFile inspect_data_file(const std::filesystem::path& path);

}  // namespace cutune
