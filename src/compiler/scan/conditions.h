// Which branches of `#if` are compiled, and what each macro is, as far as that can be known
// without the compiler's and the libraries' own macros.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "compiler/scan/snapshot.h"

namespace cutune::compile {

enum class Truth { no, unknown, yes };

/// A token or a directive in a file.
struct Position {
  const ScannedFile* file = nullptr;
  std::string_view text;
  std::size_t index = 0;  ///< Of the code token; for a directive, of the next token.

  std::string format_location() const { return file->file->where(text); }
};

/// An empty optional is a value that cannot be known.
using MacroValues = std::map<std::string, std::optional<std::string>, std::less<>>;

struct MacroEnvironment {
  bool has_all_flags = false;  ///< If false, any macro may be predefined.
  MacroValues predefined;
  MacroValues overridden;  ///< These values replace the bodies of the source's own definitions.
  Names varying;           ///< Unknown everywhere, whatever the source defines.
  std::vector<std::filesystem::path> library_directories;  ///< Headers in these are not scanned.
};

struct MacroState {
  Truth is_defined = Truth::no;
  std::optional<std::span<const Token>> body;  ///< Empty if unknown or function-like.
};

/// One `#if` with its `#elif` and `#else` branches.
struct Conditional {
  Position position;  ///< Of the opening directive.
  std::vector<const Directive*> branches;
};

class Conditions {
 public:
  Conditions(const std::deque<ScannedFile>& files, MacroEnvironment environment);
  Conditions(const Conditions&) = delete;
  Conditions& operator=(const Conditions&) = delete;

  Truth is_active(const Position& position) const { return get_segment(position).is_active; }

  /// Increases with each directive that the preprocessor processes, across files.
  std::size_t get_order(const Position& position) const { return get_segment(position).order; }

  /// From the innermost outwards, through the includes.
  std::vector<const Conditional*> get_enclosing(const Position& position) const;
  /// Whether `first` and `second` are in different branches of one conditional.
  bool are_exclusive(const Position& first, const Position& second) const;

  bool is_predefined(std::string_view name) const { return environment_.predefined.contains(name); }
  MacroState get_macro(std::string_view name, std::size_t order) const;

  /// Expands object-like macros. One whose value is unknown becomes an undeclared identifier.
  std::vector<Token> expand_macros(std::span<const Token> tokens, std::size_t order) const;

 private:
  struct Branch {
    const Branch* parent = nullptr;
    Conditional* conditional = nullptr;
  };

  /// The code before a directive, and that directive.
  struct Segment {
    Truth is_active = Truth::no;
    std::size_t order = 0;
    const Branch* branch = nullptr;
  };

  const Segment& get_segment(const Position& position) const;
  void walk_file(std::size_t file_index, Truth is_active, const Branch* branch);
  void follow_include(const ScannedFile& file, const Directive& directive, Truth is_active,
                      const Branch* branch);
  void record_definition(const Directive& directive, Truth is_active);
  void forget_macro(std::string_view quoted_name);
  Truth evaluate_condition(const ScannedFile& file, std::size_t directive_index) const;
  void append_expansion(std::span<const Token> tokens, std::size_t order, bool is_condition,
                        std::vector<std::string_view>& open_macros,
                        std::vector<Token>& output) const;
  std::optional<std::span<const Token>> scan_value(const std::optional<std::string>& value);

  const std::deque<ScannedFile>& files_;
  const MacroEnvironment environment_;
  std::map<const ScannedFile*, std::vector<Segment>> segments_;
  std::deque<Branch> branches_;
  std::deque<Conditional> conditionals_;
  std::deque<Tokens> scanned_values_;
  /// For each macro, its states keyed by the order at which each takes effect.
  std::map<std::string_view, std::map<std::size_t, MacroState>> histories_;
  std::vector<bool> is_file_open_;
  std::size_t order_ = 1;
  std::size_t first_opaque_order_ = SIZE_MAX;  ///< From this order on, any macro may be defined.
};

/// Removes the code and the definitions that no flag or parameter can make active.
void remove_inactive_code(std::deque<ScannedFile>& files, const Names& parameters);

}  // namespace cutune::compile
