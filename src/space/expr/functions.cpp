#include "space/expr/functions.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "space/expr/operators.h"
#include "support/suggestion.h"

namespace cutune::language {
namespace {

using Arguments = std::span<const Value>;

Value range(Arguments arguments, Budget& budget) {
  const bool has_start = arguments.size() > 1;
  const std::int64_t start = has_start ? as_int(arguments[0]) : 0;
  const std::int64_t stop = as_int(arguments[has_start ? 1 : 0]);
  const std::int64_t step = arguments.size() > 2 ? as_int(arguments[2]) : 1;
  if (step == 0) throw EvaluationError{"The step of a range must not be zero."};
  if (step > 0 ? start >= stop : start <= stop) return {Value::List{}};

  // Unsigned, because the difference of two ints may overflow.
  const std::uint64_t first = start, end = stop, stride = step;
  const std::uint64_t length =
      1 + (step > 0 ? (end - first - 1) / stride : (first - end - 1) / -stride);
  check_list_length(length);
  budget.spend(length * steps_per_item);
  Value::List items(length);
  for (std::uint64_t k = 0; k < length; ++k)
    items[k].data = static_cast<std::int64_t>(first + k * stride);
  return {std::move(items)};
}

Value list(Arguments arguments, Budget& budget) {
  if (arguments.empty()) return {Value::List{}};
  as_list(arguments[0]);
  return copy_value(arguments[0], budget);
}

Value len(Arguments arguments, Budget& /*budget*/) {
  const auto* text = std::get_if<std::string>(&arguments[0].data);
  return {static_cast<std::int64_t>(text ? text->size() : as_list(arguments[0]).size())};
}

Value reduce(Op op, Value result, const Value::List& items, Budget& budget) {
  for (const Value& item : items) result = operate(op, result, item, budget);
  return result;
}

Value sum(Arguments arguments, Budget& budget) {
  const Value start =
      arguments.size() > 1 ? copy_value(arguments[1], budget) : Value{std::int64_t{0}};
  return reduce(Op::add, start, as_list(arguments[0]), budget);
}

template <Op Pick>
Value extreme(Arguments arguments, Budget& budget) {
  const Value::List& items = as_list(arguments[0]);
  if (items.empty()) throw EvaluationError{"An empty list has no smallest or largest item."};
  return reduce(Pick, copy_value(items[0], budget), items, budget);
}

Value any(Arguments arguments, Budget& /*budget*/) {
  return {std::ranges::any_of(as_list(arguments[0]), truthy)};
}

Value all(Arguments arguments, Budget& /*budget*/) {
  return {std::ranges::all_of(as_list(arguments[0]), truthy)};
}

constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

/// Rows of one name are adjacent, those with fewer arguments first.
constexpr auto functions = std::to_array<Function>({
    {"range", 1, 3, range},
    {"list", 0, 1, list},
    {"len", 1, 1, len},
    {"sum", 1, 2, sum},
    {"any", 1, 1, any, true},
    {"all", 1, 1, all, false},
    {"min", 1, 1, extreme<Op::minimum>},
    {"min", 2, unlimited, Op::minimum},
    {"max", 1, 1, extreme<Op::maximum>},
    {"max", 2, unlimited, Op::maximum},
    {"abs", 1, 1, Op::abs},
    {"int", 1, 1, Op::truncate},
    {"float", 1, 1, Op::to_float},
    {"bool", 1, 1, Op::to_bool},
    {"round", 1, 1, Op::round},
    {"round", 2, 2, Op::round_to_digits},
    {"pow", 2, 2, Op::power},
    {"ceil_div", 2, 2, Op::ceil_divide},
    {"math.ceil", 1, 1, Op::ceil},
    {"math.floor", 1, 1, Op::floor},
    {"math.sqrt", 1, 1, Op::sqrt},
    {"math.log2", 1, 1, Op::log2},
    {"math.log", 1, 1, Op::log},
    {"math.log", 2, 2, Op::log_to_base},
    {"math.exp", 1, 1, Op::exp},
    {"math.sin", 1, 1, Op::sin},
    {"math.cos", 1, 1, Op::cos},
});

std::string_view without_module(std::string_view name) { return name.substr(name.rfind('.') + 1); }

[[noreturn]] void throw_name_error(std::string_view name) {
  std::vector<std::string> known;
  known.reserve(functions.size());
  for (const Function& function : functions) known.emplace_back(without_module(function.name));
  throw EvaluationError{fmt::format("Unknown function '{}'.{}", name,
                                    format_suggestion(without_module(name), known))};
}

[[noreturn]] void throw_argument_count_error(std::string_view name, std::size_t fewest,
                                             std::size_t most, std::size_t given) {
  const std::string count = most == unlimited ? fmt::format("at least {}", fewest)
                            : most == fewest  ? std::to_string(most)
                                              : fmt::format("{} to {}", fewest, most);
  const bool plural = (most == unlimited ? fewest : most) > 1;
  throw EvaluationError{
      fmt::format("{}() takes {} argument{}, not {}.", name, count, plural ? "s" : "", given)};
}

}  // namespace

const Function& find_function(std::string_view name, std::size_t argument_count) {
  std::size_t fewest = unlimited;
  std::size_t most = 0;
  for (const Function& function : functions) {
    if (name != function.name && name != without_module(function.name)) continue;
    fewest = std::min(fewest, function.min_argument_count);
    most = function.max_argument_count;
    if (argument_count >= function.min_argument_count && argument_count <= most) return function;
  }
  if (fewest == unlimited) throw_name_error(name);
  throw_argument_count_error(name, fewest, most, argument_count);
}

}  // namespace cutune::language
