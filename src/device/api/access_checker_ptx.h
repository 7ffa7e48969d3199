#pragma once

#include <string_view>

namespace cutune::device {

/// What the build makes of device/cuda/access_checker.cu.
std::string_view get_access_checker_ptx();

}  // namespace cutune::device
