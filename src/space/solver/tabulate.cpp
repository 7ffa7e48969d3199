#include <fmt/core.h>

#include <algorithm>
#include <type_traits>

#include "space/expr/evaluator.h"
#include "space/expr/expression.h"
#include "space/expr/lanes.h"
#include "space/expr/operators.h"
#include "space/expr/program.h"

namespace cutune {
namespace {

using namespace language;

/// Without this limit, each of 2^30 elements could use the step budget of a whole expression.
constexpr std::uint64_t steps_per_element = 2000;

template <typename Element>
constexpr Op conversion_to = std::is_integral_v<Element> ? Op::truncate : Op::to_float;

template <typename Element>
class Tabulator {
 public:
  Tabulator(const Program& program, const Scope& scope, std::size_t element_count)
      : program_(program),
        slots_(program.bind(scope, {"i"})),
        lanes_(slots_),
        step_limit_(max_steps + steps_per_element * element_count) {
    Budget budget;
    root_ = fold_constants(program.root, slots_, budget);
    if (const auto input = program.inputs.find("i"); input != program.inputs.end()) {
      slots_[input->second.slot] = &index_;
      lanes_.set(input->second.slot, {indices_.data()});
    }
  }

  void fill_block(std::int64_t first, std::span<Element> elements) {
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      indices_[lane] = Number::of_int(static_cast<std::int64_t>(first + lane));
    }
    const Lanes results = lanes_.evaluate(root_);
    for (std::size_t lane = 0; lane < elements.size(); ++lane) {
      Number number = apply(conversion_to<Element>, results[lane], results[lane]);
      if (!number.valid()) [[unlikely]]
        number = evaluate_at(indices_[lane].get_integer());
      if constexpr (std::is_integral_v<Element>) {
        elements[lane] = number.get_integer();
      } else {
        elements[lane] = number.real();
      }
    }
  }

 private:
  Number evaluate_at(std::int64_t index) {
    index_.data = index;
    try {
      Budget budget;
      const Value value = evaluate(root_, slots_, budget);
      steps_ += budget.spent();
      if (steps_ > step_limit_) {
        throw EvaluationError{
            fmt::format("A fill may take at most {} steps for each element.", steps_per_element)};
      }
      return to_number(operate(conversion_to<Element>, value, value, budget));
    } catch (const EvaluationError& fault) {
      program_.reject(fault, slots_);
    }
  }

  const Program& program_;
  Slots slots_;
  LaneEvaluator lanes_;
  Node root_;
  Value index_;
  Block indices_;
  std::uint64_t step_limit_;
  std::uint64_t steps_ = 0;
};

template <typename Element>
void fill(const Program& program, const Scope& scope, std::int64_t first,
          std::span<Element> elements) {
  Tabulator<Element> tabulator(program, scope, elements.size());
  for (std::size_t done = 0; done < elements.size(); done += lane_count) {
    tabulator.fill_block(static_cast<std::int64_t>(first + done),
                         elements.subspan(done, std::min(lane_count, elements.size() - done)));
  }
}

}  // namespace

void Expression::tabulate(const Scope& scope, std::int64_t first,
                          std::span<std::int64_t> integers) const {
  fill(*program_, scope, first, integers);
}

void Expression::tabulate(const Scope& scope, std::int64_t first, std::span<double> numbers) const {
  fill(*program_, scope, first, numbers);
}

}  // namespace cutune
