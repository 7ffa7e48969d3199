#pragma once

#include <filesystem>
#include <string>

#include "compiler/driver/compiler.h"
#include "job/instance.h"

namespace cutune {

/// Returns the text of a commented job file for a kernel with `signature`. Sizes are guesses and
/// are marked as such. Paths are relative to `directory`.
std::string generate_job_template(const Instance& instance, const KernelDeclaration* kernel,
                                  const Signature& signature, const CompiledKernel& compiled,
                                  const std::filesystem::path& directory);

}  // namespace cutune
