// How a parameter reaches an entry that is a template, and the arguments that the source passes.
#pragma once

#include "compiler/scan/occurrences.h"

namespace cutune::compile {

/// The entries' template parameters that receive the parameter `name`, with their defaults.
std::vector<Definition> find_template_parameters(const std::string& name,
                                                 const ScannedProgram& program);

/// The arguments that the source's launches and instantiations pass to those template parameters.
std::vector<Definition> find_template_arguments(const std::string& name,
                                                const ScannedProgram& program);

}  // namespace cutune::compile
