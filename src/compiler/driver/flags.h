#pragma once

#include "compiler/driver/compiler.h"
#include "compiler/driver/protocol.h"

namespace cutune::compile {

/// Classifies a variant's nvcc-style flags. A flag that NVRTC is not known to treat as nvcc does
/// forces compilation with nvcc. Throws InputError for a flag that nvcc's shell would interpret.
Options make_options(const Variant& variant);

}  // namespace cutune::compile
