// Reads the output of `report_json` or of another tuner.
#pragma once

#include <filesystem>

#include "core/result.h"

namespace cutune {

/// Reads a cutune report, a T4 file or a Kernel Tuner cache, plain or gzipped. The last two yield
/// one result, for which `is_imported` is true. Throws InputError.
Report read_report(const std::filesystem::path& path);

}  // namespace cutune
