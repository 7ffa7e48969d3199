// The strategies that ignore measured times.
#pragma once

#include "search/domain.h"
#include "search/strategy.h"

namespace cutune {

enum class Order { sequential, shuffled };

/// A `domain` that is not listed is sampled at random, regardless of `order`.
std::unique_ptr<Strategy> make_enumeration_search(std::string name,
                                                  std::shared_ptr<const Domain> domain, Order order,
                                                  const SearchOptions& options);

}  // namespace cutune
