#include "binary/ptx/analysis/launch_polynomial.h"

#include <algorithm>
#include <numeric>

namespace cutune::binary::ptx {

std::optional<std::size_t> find_launch_variable(std::string_view special_register) {
  constexpr std::array<std::string_view, 4> prefixes{"%tid.", "%ntid.", "%ctaid.", "%nctaid."};
  if (special_register.empty()) return std::nullopt;
  const std::size_t axis = std::string_view("xyz").find(special_register.back());
  special_register.remove_suffix(1);
  const auto prefix = std::ranges::find(prefixes, special_register);
  if (prefix == prefixes.end() || axis >= axis_count) return std::nullopt;
  return get_variable_index(static_cast<LaunchRegister>(prefix - prefixes.begin()), axis);
}

void LaunchPolynomial::add_term(const Exponents& exponents, std::uint64_t coefficient) {
  std::int64_t& sum = terms_[exponents];
  sum = static_cast<std::int64_t>(static_cast<std::uint64_t>(sum) + coefficient);
  if (sum == 0) terms_.erase(exponents);
}

LaunchPolynomial LaunchPolynomial::make_constant(std::int64_t value) {
  LaunchPolynomial constant;
  constant.add_term({}, value);
  return constant;
}

LaunchPolynomial LaunchPolynomial::make_variable(std::size_t index) {
  Exponents exponents{};
  exponents.at(index) = 1;
  LaunchPolynomial variable;
  variable.add_term(exponents, 1);
  return variable;
}

LaunchPolynomial LaunchPolynomial::operator+(const LaunchPolynomial& other) const {
  LaunchPolynomial sum = *this;
  for (const auto& [exponents, coefficient] : other.terms_) sum.add_term(exponents, coefficient);
  return sum;
}

LaunchPolynomial LaunchPolynomial::operator*(const LaunchPolynomial& other) const {
  LaunchPolynomial product;
  for (const auto& [left, left_coefficient] : terms_) {
    for (const auto& [right, right_coefficient] : other.terms_) {
      Exponents exponents = left;
      for (std::size_t i = 0; i < exponents.size(); ++i) exponents[i] += right[i];
      product.add_term(exponents, static_cast<std::uint64_t>(left_coefficient) *
                                      static_cast<std::uint64_t>(right_coefficient));
    }
  }
  return product;
}

LaunchPolynomial LaunchPolynomial::truncate(int bit_count) const {
  const int unused_bit_count = 64 - bit_count;
  LaunchPolynomial truncated;
  for (const auto& [exponents, coefficient] : terms_)
    truncated.add_term(exponents, coefficient << unused_bit_count >> unused_bit_count);
  return truncated;
}

LaunchPolynomial LaunchPolynomial::substitute_global_index() const {
  LaunchPolynomial result;
  for (const auto& [exponents, coefficient] : terms_) {
    Exponents without_tid = exponents;
    std::fill_n(without_tid.begin(), axis_count, 0);
    LaunchPolynomial term;
    term.add_term(without_tid, coefficient);
    for (std::size_t axis = 0; axis < axis_count; ++axis) {
      const auto get = [&](LaunchRegister name) {
        return make_variable(get_variable_index(name, axis));
      };
      for (int power = 0; power < exponents[axis]; ++power) {
        term = term * (get(LaunchRegister::tid) +
                       make_constant(-1) * get(LaunchRegister::ctaid) * get(LaunchRegister::ntid));
      }
    }
    result = result + term;
  }
  return result;
}

bool LaunchPolynomial::is_invariant(const LaunchRelation& relation) const {
  const LaunchPolynomial substituted = substitute_global_index();
  for (const auto& term : substituted.terms_) {
    for (std::size_t axis = 0; axis < axis_count; ++axis) {
      const auto get_exponent = [&](LaunchRegister name) {
        return term.first[get_variable_index(name, axis)];
      };
      const auto [has_same_block, has_same_thread_count] = relation[axis];
      // %ntid * %nctaid is the thread count.
      if (get_exponent(LaunchRegister::nctaid) > 0 && !has_same_thread_count) return false;
      if (has_same_block) continue;
      if (get_exponent(LaunchRegister::ctaid) > 0 ||
          get_exponent(LaunchRegister::ntid) != get_exponent(LaunchRegister::nctaid))
        return false;
    }
  }
  return true;
}

bool LaunchPolynomial::is_constant() const {
  return terms_.empty() || (terms_.size() == 1 && terms_.contains({}));
}

bool LaunchPolynomial::is_too_large() const {
  constexpr std::size_t max_term_count = 24;
  constexpr int max_degree = 6;
  return terms_.size() > max_term_count || std::ranges::any_of(terms_, [](const auto& term) {
           return std::accumulate(term.first.begin(), term.first.end(), 0) > max_degree;
         });
}

}  // namespace cutune::binary::ptx
