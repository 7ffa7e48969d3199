// The parameter-independent analysis of all files.
#pragma once

#include <unordered_set>

#include "compiler/scan/conditions.h"
#include "compiler/scan/references.h"
#include "compiler/scan/scope_index.h"

namespace cutune::compile {

struct ScannedProgram {
  /// `environment` has the job's flags, with every parameter as varying.
  ScannedProgram(const std::deque<ScannedFile>& scanned_files, const Source::Contents& contents,
                 const SourceUsage& source_usage, const MacroEnvironment& environment);

  /// False only if the job's flags exclude `position` for every value of the parameters.
  bool is_compiled(const Position& position) const {
    return conditions.is_active(position) != Truth::no;
  }
  /// Whether an entry may depend on the code token at `position`.
  bool is_reachable(const Position& position) const;
  /// Whether `##` could concatenate the source's identifiers and numbers into `name`.
  bool might_paste(std::string_view name) const;

  const std::deque<ScannedFile>& files;
  const SourceUsage& usage;
  const Names& constants;  ///< Outside functions.
  const Conditions conditions;
  const std::vector<EntryDeclaration> entries;  ///< Empty if the source does not declare them.
  const std::set<const Declaration*> reachable;
  std::map<const ScannedFile*, ScopeIndex> surroundings;
  std::unordered_set<std::string_view> words;  ///< Identifiers and numbers.
  std::set<std::string_view> macros;
};

}  // namespace cutune::compile
