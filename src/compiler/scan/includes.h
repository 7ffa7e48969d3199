// Follows a source file's includes, and distinguishes the user's headers from system headers.
#pragma once

#include <deque>
#include <filesystem>

#include "compiler/scan/snapshot.h"

namespace cutune::compile {

/// Normalized texts that replace the contents of the files at these paths.
using FileTexts = std::map<std::filesystem::path, std::string>;

/// Returns the name between an include's quotes or angle brackets; empty if a macro supplies it.
std::string_view get_header_name(const Tokens& operands);

/// Reads `file` and the user's headers into `contents`, whose `include_dirs` are set, and records
/// what their directives show. Throws InputError.
std::deque<ScannedFile> read_with_includes(const std::filesystem::path& file,
                                           Source::Contents& contents, const FileTexts& texts = {});

}  // namespace cutune::compile
