#pragma once

#include "compiler/driver/compile_spec.h"
#include "compiler/driver/protocol.h"

namespace cutune::compile {

/// Generates the compiler input: the snapshot with its edits, between the parameters' definitions
/// and the probes.
Request translate(const CompileSpec& spec);

}  // namespace cutune::compile
