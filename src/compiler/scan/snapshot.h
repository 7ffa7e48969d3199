// The user's files as they were when read, and the edits that turn them into a variant.
#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/scan/declaration_parser.h"
#include "compiler/scan/source.h"
#include "compiler/scan/tokens.h"

namespace cutune {
namespace compile {

struct Edit {
  enum class Kind {
    replace,              ///< With `text`.
    emit_line_directive,  ///< Lines added in a skipped branch shift later line numbers.
    system_include,       ///< No parameter is a macro while the header is read.
    // The remaining kinds apply only if the variant gives a value to `parameter`.
    define_macro,    ///< As the tuned value, with the type `text`.
    keep_macro,      ///< As `text`, the source's original body.
    undefine_macro,  ///< Unlike `hide_macro`, `show_macro` does not revert it.
    remove_text,
    set_value,     ///< With the type `text`.
    append_value,  ///< To an enumerator that has no initializer.
    hide_macro,
    show_macro,
  };
  Kind kind = Kind::replace;
  std::string_view place;  ///< Within the file's text; empty for an insertion.
  std::string text;
  std::string parameter;
};

struct SourceFile {
  std::filesystem::path path;
  std::string text;
  std::vector<Edit> edits;  ///< Sorted by `place`.

  /// Returns "path:line" of `place`, a view into `text`.
  std::string where(std::string_view place) const;
};

/// How a parameter's value reaches the code.
enum class SubstitutionKind {
  unused,
  macro,
  macro_if_true,  ///< The source only tests whether it is defined, so 0 leaves it undefined.
  constant,       ///< Replaces the initializer of the source's constant or type alias.
};

/// Per-file data that exists only while the Source is being built.
struct ScannedFile : ScannedText {
  SourceFile* file = nullptr;
  std::vector<Declaration> declarations;
  /// The indexes of the user's headers, by the start of the directive that includes each.
  std::map<const char*, std::size_t> included_files;
};

using Names = std::set<std::string, std::less<>>;

/// Returns the name under which the compilers receive the snapshot's file at `index`.
std::string snapshot_name(std::size_t index);

}  // namespace compile

struct Source::Contents {
  std::filesystem::path given_path;
  std::deque<compile::SourceFile> files;  ///< The main file comes first.
  std::vector<std::filesystem::path> include_dirs;
  std::string hash;
  std::string compile_key;  ///< Also covers the paths, which reach the code through `__FILE__`.

  /// Toolkit headers that can be included before everything else.
  std::vector<std::string> hoisted_headers;
  bool needs_nvcc = false;
  bool has_computed_include = false;

  std::map<std::string, compile::SubstitutionKind> routes;
  /// The macros that are defined before the first line, with their types; empty for no conversion.
  std::map<std::string, std::string> predefined_types;
  std::map<std::string, SourceValue> own_values;
  std::vector<KernelDeclaration> kernels;
  compile::Names field_names;     ///< Every name that might be a field of a struct.
  compile::Names gpu_variables;   ///< Qualified names of `__constant__` and `__device__` variables.
  compile::Names constant_names;  ///< Of the const variables outside functions.
};

}  // namespace cutune
