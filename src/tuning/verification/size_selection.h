// Chooses problem sizes other than the job's own. Needs no GPU.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>

#include "job/instance.h"

namespace cutune::tuning {

/// A value for each size variable.
using Sizes = std::map<std::string, std::int64_t>;

/// The largest prime below `limit`, or 1 if there is none but 2. Above 1000 it is one more than a
/// multiple of 32, so that a block with no bounds check overshoots by nearly a warp.
std::int64_t find_prime_below(std::int64_t limit);

/// The variables among `names`, or among those that they are made from, that are large enough to
/// vary.
Sizes find_size_variables(const Instance& instance, std::set<std::string> names);

/// For each variable, its multiple times a prime: the largest such number below `scale` times its
/// size. A variable whose multiple is its size stays as it is.
Scope scale_sizes(const Sizes& sizes, const Sizes& multiples, double scale);

/// The smallest divisor of each size that the baseline needs it to be a multiple of. `is_valid`
/// tries the sizes that `scale_sizes` gives for some multiples, at a scale of 1.
Sizes find_required_multiples(const Sizes& sizes,
                              const std::function<bool(const Sizes&)>& is_valid);

}  // namespace cutune::tuning
