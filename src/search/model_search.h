// Bayesian optimization: proposes the point with the highest expected improvement under a model.
#pragma once

#include "search/domain.h"
#include "search/strategy.h"

namespace cutune {

std::unique_ptr<Strategy> make_model_search(std::string name, std::shared_ptr<const Domain> domain,
                                            const SearchOptions& options);

}  // namespace cutune
