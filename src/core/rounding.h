#pragma once

#include <type_traits>

namespace cutune {

/// `unit` must be positive.
template <typename Integer>
constexpr Integer ceil_div(Integer amount, std::type_identity_t<Integer> unit) {
  return amount / unit + (amount % unit > 0);
}

template <typename Integer>
constexpr Integer round_up(Integer amount, std::type_identity_t<Integer> unit) {
  return ceil_div(amount, unit) * unit;
}

}  // namespace cutune
