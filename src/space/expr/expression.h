// The expression language of job files: a subset of Python, with Python's semantics.
#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <span>
#include <string>

#include "core/value.h"

namespace cutune {

namespace language {
struct Program;
}

/// Cheap to copy and thread-safe. Every failure is an InputError that contains the origin, the
/// text, a caret and, if available, a suggestion.
class Expression {
 public:
  /// `origin` is the location of `text`, such as "blur.json: threads[0]".
  Expression(std::string text, std::string origin);

  const std::string& text() const;
  const std::string& origin() const;

  /// The names that the expression reads from its scope.
  const std::set<std::string>& names() const;

  /// Fails on a name that `scope` lacks, even in a branch that would not be evaluated.
  void check_names(const Scope& scope) const;

  Value evaluate(const Scope& scope) const;
  bool holds(const Scope& scope) const;
  /// Evaluates to an integer. A float with no fractional part, such as 1e6 or 8 / 2, is accepted.
  std::int64_t integer(const Scope& scope) const;
  double number(const Scope& scope) const;

  /// Evaluates for `i` = first, first + 1, ... Optimized for millions of elements.
  void tabulate(const Scope& scope, std::int64_t first, std::span<std::int64_t> integers) const;
  void tabulate(const Scope& scope, std::int64_t first, std::span<double> numbers) const;

  /// The parsed form, for the code of this directory.
  const language::Program& program() const { return *program_; }

 private:
  std::shared_ptr<const language::Program> program_;
};

}  // namespace cutune
