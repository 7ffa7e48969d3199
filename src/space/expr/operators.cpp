#include "space/expr/operators.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <type_traits>

#include "core/number.h"

namespace cutune::language {
namespace {

using List = Value::List;

/// The cost in steps of copying or comparing `value`.
std::uint64_t weight(const Value& value, std::size_t depth = 0) {
  if (const auto* text = std::get_if<std::string>(&value.data)) return text->size();
  const auto* list = std::get_if<List>(&value.data);
  if (!list) return 0;
  if (depth > max_nesting)
    throw EvaluationError{fmt::format("Lists nest more than {} deep.", max_nesting)};
  std::uint64_t total = 0;
  for (const Value& item : *list) total += steps_per_item + weight(item, depth + 1);
  return total;
}

[[noreturn]] void throw_type_error(const Value& left, const Value& right) {
  throw EvaluationError{
      fmt::format("This cannot be done with {} and {}.", type_name(left), type_name(right))};
}

template <typename Sequence>
Sequence reserve_sequence(std::uint64_t length, std::uint64_t steps, Budget& budget) {
  if (std::is_same_v<Sequence, List>) {
    check_list_length(length);
  } else if (length > max_string_length) {
    throw EvaluationError{
        fmt::format("A string may have at most {} characters.", max_string_length)};
  }
  budget.spend(steps);
  Sequence sequence;
  sequence.reserve(length);
  return sequence;
}

template <typename Sequence>
Value join(const Value& left, const Value& right, Budget& budget) {
  const auto* head = std::get_if<Sequence>(&left.data);
  const auto* tail = std::get_if<Sequence>(&right.data);
  if (!head || !tail) throw_type_error(left, right);
  auto joined =
      reserve_sequence<Sequence>(head->size() + tail->size(), weight(left) + weight(right), budget);
  for (const Sequence* part : {head, tail}) joined.insert(joined.end(), part->begin(), part->end());
  return {std::move(joined)};
}

template <typename Sequence>
Value repeat(const Value& value, const Value& count, Budget& budget) {
  const auto& part = std::get<Sequence>(value.data);
  // Any larger count is also rejected, and this one cannot overflow the products.
  const std::int64_t enough = part.empty() ? 0 : max_list_length + 1;
  const std::uint64_t times = std::clamp<std::int64_t>(as_int(count), 0, enough);
  if (times == 0) return {Sequence{}};
  auto repeated = reserve_sequence<Sequence>(part.size() * times, weight(value) * times, budget);
  for (std::uint64_t k = 0; k < times; ++k)
    repeated.insert(repeated.end(), part.begin(), part.end());
  return {std::move(repeated)};
}

bool same(const Value& left, const Value& right, Budget& budget) {
  budget.spend(1 + weight(left));
  return left == right;
}

bool contains(const Value& container, const Value& element, Budget& budget) {
  if (const auto* list = std::get_if<List>(&container.data)) {
    return std::ranges::any_of(*list,
                               [&](const Value& item) { return same(element, item, budget); });
  }
  const auto* text = std::get_if<std::string>(&container.data);
  const auto* part = std::get_if<std::string>(&element.data);
  if (!text || !part) throw_type_error(element, container);
  constexpr std::size_t bytes_compared_in_a_step = 64;
  budget.spend(text->size() * (1 + part->size() / bytes_compared_in_a_step));
  return text->find(*part) != std::string::npos;
}

bool in_order(Op op, const Value& left, const Value& right, Budget& budget) {
  if (left.data.index() != right.data.index()) throw_type_error(left, right);
  if (const auto* text = std::get_if<std::string>(&left.data)) {
    budget.spend(text->size());
    return arithmetic::compare(op, *text, std::get<std::string>(right.data));
  }
  const List& a = as_list(left);
  const List& b = as_list(right);
  for (std::size_t k = 0; k < std::min(a.size(), b.size()); ++k) {
    if (!same(a[k], b[k], budget)) return truthy(operate(op, a[k], b[k], budget));
  }
  return arithmetic::compare(op, a.size(), b.size());
}

/// At least one operand is a string or a list, or the operator is `in`.
Value operate_on_sequences(Op op, const Value& left, const Value& right, Budget& budget) {
  const bool is_list = std::holds_alternative<List>(left.data);
  switch (op) {
    case Op::add:
      return is_list ? join<List>(left, right, budget) : join<std::string>(left, right, budget);
    case Op::multiply:
      if (to_number(left).valid()) return operate_on_sequences(op, right, left, budget);
      return is_list ? repeat<List>(left, right, budget) : repeat<std::string>(left, right, budget);
    case Op::in:
      return {contains(right, left, budget)};
    case Op::not_in:
      return {!contains(right, left, budget)};
    case Op::equal:
      return {same(left, right, budget)};
    case Op::not_equal:
      return {!same(left, right, budget)};
    case Op::minimum:
      return copy_value(in_order(Op::less, right, left, budget) ? right : left, budget);
    case Op::maximum:
      return copy_value(in_order(Op::less, left, right, budget) ? right : left, budget);
    case Op::to_bool:
      return {truthy(left)};
    case Op::logical_not:
      return {!truthy(left)};
    default:
      if (is_comparison(op)) return {in_order(op, left, right, budget)};
      if (is_unary(op))
        throw EvaluationError{fmt::format("This needs a number, not {}.", type_name(left))};
      throw_type_error(left, right);
  }
}

}  // namespace

const char* type_name(const Value& value) {
  constexpr std::array names = {"a bool", "an int", "a float", "a string", "a list"};
  return names.at(value.data.index());
}

bool truthy(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value.data)) return !text->empty();
  if (const auto* list = std::get_if<List>(&value.data)) return !list->empty();
  return to_number(value).truthy();
}

const List& as_list(const Value& value) {
  if (const auto* list = std::get_if<List>(&value.data)) return *list;
  throw EvaluationError{fmt::format("This needs a list, not {}.", type_name(value))};
}

std::int64_t as_int(const Value& value) {
  const Number number = to_number(value);
  if (number.integral()) return number.get_integer();
  throw EvaluationError{
      fmt::format("This needs an int, not {}.{}", type_name(value),
                  number.valid() ? " Divide with //, or convert with int()." : "")};
}

void check_list_length(std::uint64_t length) {
  if (length > max_list_length) {
    throw EvaluationError{fmt::format("A list may have at most {} items.", max_list_length)};
  }
}

Value copy_value(const Value& value, Budget& budget) {
  budget.spend(weight(value));
  return value;
}

Value item_at(const Value& sequence, const Value& index, Budget& budget) {
  const auto* text = std::get_if<std::string>(&sequence.data);
  const std::size_t length = text ? text->size() : as_list(sequence).size();
  const std::optional<std::size_t> place = find_index(as_int(index), length);
  if (!place) {
    throw EvaluationError{
        fmt::format("Index {} is out of range: the length is {}.", as_int(index), length)};
  }
  return text ? Value{text->substr(*place, 1)} : copy_value(as_list(sequence)[*place], budget);
}

Value operate(Op op, const Value& left, const Value& right, Budget& budget) {
  budget.spend(get_step_cost(op));
  const Number result = apply(op, to_number(left), to_number(right));
  constexpr std::uint64_t steps_for_a_float_remainder = 40;
  if (has_remainder(op) && !result.integral()) budget.spend(steps_for_a_float_remainder);
  if (result.kind != Number::Kind::not_a_number) return to_value(result);
  return operate_on_sequences(op, left, right, budget);
}

}  // namespace cutune::language
