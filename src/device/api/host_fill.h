// Fills that are generated on the CPU: expressions, files and literal bytes.
#pragma once

#include <cstdint>
#include <span>

#include "core/problem.h"

namespace cutune {

/// False for the fills that the GPU regenerates for each launch.
bool is_made_on_host(const Fill& fill);

/// Writes whole elements of `buffer`, starting at index `first`. Throws InputError.
void make_on_host(const Fill& fill, const Buffer& buffer, const Scope& scope, std::int64_t first,
                  std::span<char> into);

}  // namespace cutune
