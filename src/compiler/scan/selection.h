// Decides which of a name's definitions are the parameter, and which are unrelated.
#pragma once

#include "compiler/scan/occurrences.h"

namespace cutune::compile {

struct Selection {
  std::set<const Definition*> tuned;
  /// The entry's template parameters that receive the value, with their default arguments.
  std::vector<Definition> template_parameters;
  std::vector<Position> macro_uses;  ///< Where an entry may expand the macro.
  std::vector<Position> other_uses;  ///< Of constants that are not tuned.
  bool has_undeclared_use = false;   ///< An entry needs the name as if from a -D flag.
};

/// Throws InputError, with both lines, if an entry depends on definitions in different scopes that
/// have different values.
Selection select_definitions(const Occurrences& occurrences, const ScannedProgram& program);

/// Whether `definition` is compiled whenever `name` is not predefined as a macro.
bool is_unconditional(const Definition& definition, std::string_view name,
                      const ScannedProgram& program);

}  // namespace cutune::compile
