// Reads the index of a capture.
#pragma once

#include <filesystem>
#include <vector>

#include "core/result.h"
#include "formats/capture_index.h"
#include "job/input/json_node.h"

namespace cutune {

constexpr JsonBounds capture_index_bounds{.bytes = 32 << 20, .values = 1'600'000};

bool is_capture(const std::filesystem::path& file);

/// Throws InputError. Does not access the data files.
capture::Capture read_capture_index(const JsonNode& index);
capture::Capture read_capture(const std::filesystem::path& index);

/// Returns one entry per kernel, in the same order, each with a unique short name.
std::vector<CapturedKernelStats> list_kernel_stats(const capture::Capture& capture);

}  // namespace cutune
