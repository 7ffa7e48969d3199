#include "tuning/verification/size_selection.h"

#include <algorithm>
#include <ranges>

namespace cutune::tuning {
namespace {

constexpr std::int64_t min_size = 17;
constexpr std::int64_t max_size = 1LL << 40;

bool is_prime(std::int64_t odd) {
  for (std::int64_t divisor = 3; divisor * divisor <= odd; divisor += 2) {
    if (odd % divisor == 0) return false;
  }
  return true;
}

/// Each prime factor with its exponent.
std::map<std::int64_t, int> factorize(std::int64_t number) {
  std::map<std::int64_t, int> factors;
  for (std::int64_t prime = 2; prime * prime <= number; ++prime) {
    for (; number % prime == 0; number /= prime) ++factors[prime];
  }
  if (number > 1) ++factors[number];
  return factors;
}

}  // namespace

std::int64_t find_prime_below(std::int64_t limit) {
  const std::int64_t step = limit > 1000 ? 32 : 2;
  std::int64_t candidate = std::max<std::int64_t>(limit - 2, 0) / step * step + 1;
  while (!is_prime(candidate)) candidate -= step;
  return candidate;
}

Sizes find_size_variables(const Instance& instance, std::set<std::string> names) {
  Sizes sizes;
  for (const auto& variable : std::views::reverse(instance.job().variables)) {
    if (!names.contains(variable.name) || !variable.value.expression) continue;
    const std::set<std::string>& sources = variable.value.expression->names();
    const auto* size = std::get_if<std::int64_t>(&instance.variables().at(variable.name).data);
    if (std::ranges::any_of(
            sources, [&](const auto& name) { return instance.variables().contains(name); })) {
      names.insert(sources.begin(), sources.end());
    } else if (size && *size >= min_size && *size <= max_size) {
      sizes[variable.name] = *size;
    }
  }
  return sizes;
}

Scope scale_sizes(const Sizes& sizes, const Sizes& multiples, double scale) {
  Scope values;
  for (const auto& [name, size] : sizes) {
    const std::int64_t multiple = multiples.at(name);
    if (multiple == size) continue;
    const std::int64_t quotient = size / multiple;
    const auto limit = static_cast<std::int64_t>(scale * static_cast<double>(quotient));
    values[name] = {multiple * find_prime_below(limit)};
  }
  return values;
}

Sizes find_required_multiples(const Sizes& sizes,
                              const std::function<bool(const Sizes&)>& is_valid) {
  Sizes multiples = sizes;
  for (const auto& [name, size] : sizes) {
    const auto try_multiple = [&](std::int64_t multiple) {
      Sizes changed = multiples;
      changed[name] = multiple;
      return is_valid(changed) && (multiples[name] = multiple, true);
    };
    if (try_multiple(1)) continue;
    for (const auto& [prime, exponent] : factorize(size)) {
      // A binary search for how many of this prime's factors can be left out.
      for (int removable_count = exponent; removable_count > 0;) {
        const int count = (removable_count + 1) / 2;
        std::int64_t multiple = multiples[name];
        for (int i = 0; i < count; ++i) multiple /= prime;
        removable_count =
            multiple > 1 && try_multiple(multiple) ? removable_count - count : count - 1;
      }
    }
  }
  return multiples;
}

}  // namespace cutune::tuning
