// Evaluates the source's definitions as the baseline's compile would.
#pragma once

#include "compiler/scan/constant_expression.h"
#include "compiler/scan/occurrences.h"

namespace cutune::compile {

class ValueEvaluator {
 public:
  /// `environment` has the job's flags and the parameters' values that the source does not define.
  ValueEvaluator(const ScannedProgram& program, const MacroEnvironment& environment)
      : program_(program), conditions_(program.files, environment) {}

  const Conditions& get_conditions() const { return conditions_; }

  /// The names in `tokens` are looked up at `position`.
  std::optional<Number> evaluate_tokens(std::span<const Token> tokens, const Position& position);

  /// The initializer's value, before any conversion to a declared type.
  std::optional<Number> evaluate_initializer(const Definition& definition);

 private:
  std::optional<Number> evaluate_name(std::span<const Token> name, const Position& position);
  std::optional<Number> evaluate_constant(const std::string& name, const Definition& constant);

  const ScannedProgram& program_;
  const Conditions conditions_;
  std::map<std::string, Occurrences> occurrences_;
  std::map<const Definition*, std::optional<Number>> constants_;
  int depth_ = 0;
};

}  // namespace cutune::compile
