// Integers as polynomials in %tid, %ntid, %ctaid and %nctaid.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

namespace cutune::binary::ptx {

constexpr std::size_t axis_count = 3;

enum class LaunchRegister : std::uint8_t { tid, ntid, ctaid, nctaid };

/// One of the twelve variables of a polynomial.
constexpr std::size_t get_variable_index(LaunchRegister name, std::size_t axis) {
  return static_cast<std::size_t>(name) * axis_count + axis;
}
constexpr std::size_t launch_variable_count = 4 * axis_count;

/// The variable for a name such as "%tid.x".
std::optional<std::size_t> find_launch_variable(std::string_view special_register);

/// What two launches have in common on one axis.
struct AxisRelation {
  bool has_same_block = false;
  bool has_same_thread_count = false;
};
using LaunchRelation = std::array<AxisRelation, axis_count>;

/// Its coefficients wrap modulo 2^64.
class LaunchPolynomial {
 public:
  using Exponents = std::array<std::uint8_t, launch_variable_count>;

  static LaunchPolynomial make_constant(std::int64_t value);
  static LaunchPolynomial make_variable(std::size_t index);

  LaunchPolynomial operator+(const LaunchPolynomial& other) const;
  LaunchPolynomial operator*(const LaunchPolynomial& other) const;

  /// The same value modulo 2^bit_count, with the coefficients that are nearest to zero.
  LaunchPolynomial truncate(int bit_count) const;

  /// The same value with %tid's variable standing for the global index, %ctaid * %ntid + %tid.
  LaunchPolynomial substitute_global_index() const;

  /// Whether threads of equal global index get equal values in both launches.
  bool is_invariant(const LaunchRelation& relation) const;

  bool is_constant() const;
  /// Whether further products could take too long or overflow an exponent.
  bool is_too_large() const;

  const std::map<Exponents, std::int64_t>& get_terms() const { return terms_; }

 private:
  void add_term(const Exponents& exponents, std::uint64_t coefficient);

  std::map<Exponents, std::int64_t> terms_;  ///< No coefficient is zero.
};

}  // namespace cutune::binary::ptx
