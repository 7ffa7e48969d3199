// Selects the strategy for a space.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "search/enumeration_search.h"
#include "search/model_search.h"
#include "search/strategy.h"
#include "support/error.h"
#include "support/suggestion.h"

namespace cutune {
namespace {

constexpr const char* exhaustive = "exhaustive";
constexpr const char* at_random = "random";
constexpr const char* model = "model";

constexpr std::size_t max_fast_exhaustive_count = 2000;
constexpr std::size_t max_slow_exhaustive_count = 200;

std::string select_default(const Domain& domain, const SearchOptions& options) {
  const std::size_t affordable = options.budget.value_or(
      options.slow_evaluations ? max_slow_exhaustive_count : max_fast_exhaustive_count);
  const auto& listed = domain.listed();
  return listed && listed->size() <= affordable ? exhaustive : model;
}

}  // namespace

std::vector<std::string> strategy_names() { return {exhaustive, at_random, model}; }

std::unique_ptr<Strategy> make_strategy(std::shared_ptr<const Domain> domain,
                                        const SearchOptions& options) {
  const std::string name =
      options.strategy.empty() ? select_default(*domain, options) : options.strategy;
  if (name == model) return make_model_search(name, std::move(domain), options);
  if (name == at_random)
    return make_enumeration_search(name, std::move(domain), Order::shuffled, options);
  if (name != exhaustive) {
    throw InputError("Unknown strategy '{}'. The strategies are: {}.{}", name,
                     fmt::join(strategy_names(), ", "), format_suggestion(name, strategy_names()));
  }
  if (!domain->listed()) {
    throw InputError(
        "The space is too large to search exhaustively: it has more than {} valid configurations, "
        "or too many combinations ({:.3g}) to find them among. Use --strategy model, or narrow it "
        "with --param or --where.",
        Domain::max_listed_count, domain->cartesian());
  }
  // A search that may be stopped at any time should not concentrate on one region of the space.
  const Order order = options.until_stopped ? Order::shuffled : Order::sequential;
  return make_enumeration_search(name, std::move(domain), order, options);
}

}  // namespace cutune
