#include "search/model_search.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "search/candidate_pool.h"
#include "search/feature_encoder.h"
#include "search/history.h"
#include "search/stopping_criterion.h"
#include "search/strategy_base.h"
#include "search/warm_start_prior.h"
#include "space/solver/draw.h"

namespace cutune {
namespace {

/// After any warm-start best, each initial point is the most promising of a few random samples.
constexpr std::size_t opening_points = 3;
constexpr std::size_t draws_per_opening_point = 16;

// The pool holds these random and retained points, plus neighbours of top trials and candidates.
constexpr std::size_t scattered_candidates = 512;
constexpr std::size_t kept_candidates = 384;
constexpr std::size_t top_trials = 5;

/// The model is rebuilt when the result count has grown by 25%, or after this many new points.
constexpr std::size_t max_points_between_rebuilds = 64;
constexpr std::size_t min_training_result_count = 6;

/// Ranks reward any improvement, however small, so a higher target keeps the search off plateaus.
constexpr float ambition = 0.2F;

/// The prior slope of scores on warm-start scores. Results override it like any other slope.
constexpr NormalDistribution earlier_slope{1, 0.5F};

std::span<const Point> at_most(std::size_t count, const std::vector<Point>& points) {
  return {points.data(), std::min(count, points.size())};
}

class ModelSearch : public StrategyBase {
 public:
  ModelSearch(std::string name, std::shared_ptr<const Domain> domain, const SearchOptions& options)
      : StrategyBase(std::move(name), std::move(domain), options),
        opening_sample_(domain_->sample_approximately(scattered_candidates, random_)),
        encoder_(domain_->parameters(), options.features, opening_sample_),
        earlier_(options.warm_start, *domain_, encoder_, random_),
        covariance_(encoder_.prior()) {
    if (is_warm()) covariance_.slopes.push_back(earlier_slope);
    if (!options.budget && !options.until_stopped)
      stopping_criterion_.emplace(domain_->varying_count(), options);
  }

  bool learns() const override { return true; }

 private:
  std::optional<Point> select_next_point() override {
    std::optional<Point> point =
        proposed_++ < opening_points ? opening_point() : select_best_candidate();
    if (!point) point = domain_->sample_unvisited_point(taken(), random_);
    if (point) history_.add(*point);
    return point;
  }

  void add_observation(const Point& point, std::optional<double> microseconds) override {
    if (!history_.record(point, microseconds) || !stopping_criterion_) return;
    stopping_criterion_->add_measurement(microseconds);
    if (stopping_criterion_->should_stop()) finish();
  }

  bool is_warm() const { return !earlier_.get_ranked_points().empty(); }

  std::vector<FeatureVector> encode_features(const std::vector<Point>& points) const {
    std::vector<FeatureVector> feature_vectors;
    feature_vectors.reserve(points.size());
    for (const Point& point : points) feature_vectors.push_back(encoder_.encode_features(point));
    for (std::size_t k = 0; const float score : earlier_.scores_at(points, feature_vectors))
      feature_vectors[k++].trends.push_back(score);
    return feature_vectors;
  }

  std::optional<Point> opening_point() {
    if (is_warm() && !taken().contains(earlier_.get_ranked_points()[0]))
      return earlier_.get_ranked_points()[0];
    shuffle_front(opening_sample_, draws_per_opening_point, random_);
    std::optional<Point> likeliest;
    float highest = -HUGE_VALF;
    for (const Point& point : at_most(draws_per_opening_point, opening_sample_)) {
      const float expectation = covariance_.expectation(encode_features({point})[0]);
      if (expectation <= highest || taken().contains(point)) continue;
      highest = expectation;
      likeliest = point;
    }
    return likeliest;
  }

  std::optional<Point> select_best_candidate() {
    const std::vector<History::Entry>& entries = history_.entries();
    std::vector<Point> offers;
    if (!process_ || history_.result_count() >= results_at_next_rebuild_ ||
        entries.size() >= entries_at_next_rebuild_) {
      process_.emplace(refitted_process());
      offers = restart_shortlist();
    }
    for (; entries_seen_ < entries.size(); ++entries_seen_) {
      sites_.push_back(entries_seen_);
      process_->add_site(encode_features({entries[entries_seen_].point})[0]);
    }
    for (const std::size_t leader : history_.fastest(sites_, top_trials)) {
      if (surrounded_.insert(leader).second) add_neighbours(entries[leader].point, offers);
    }
    process_->add_candidates(encode_features(candidate_pool_.admit(std::move(offers), taken())));

    const std::vector<std::optional<float>> scores = history_.scores(sites_);
    const float best = std::ranges::max(scores).value_or(0);
    return candidate_pool_.pick(process_->predict(scores), best + ambition, taken());
  }

  GaussianProcess refitted_process() {
    const std::vector<History::Entry>& entries = history_.entries();
    entries_seen_ = entries.size();
    entries_at_next_rebuild_ = entries.size() + max_points_between_rebuilds;
    results_at_next_rebuild_ = history_.result_count() + 1 + history_.result_count() / 4;
    sites_ = history_.select_training_subset(random_);

    std::vector<Point> points;
    points.reserve(sites_.size());
    for (const std::size_t site : sites_) points.push_back(entries[site].point);
    const std::vector<FeatureVector> feature_vectors = encode_features(points);
    std::vector<FeatureVector> scored;
    std::vector<float> scores;
    for (std::size_t k = 0; const std::optional<float> score : history_.scores(sites_)) {
      if (score) {
        scored.push_back(feature_vectors[k]);
        scores.push_back(*score);
      }
      ++k;
    }
    if (scores.size() >= min_training_result_count) covariance_.fit(scored, scores);
    return {covariance_, feature_vectors};
  }

  /// Clears `candidate_pool_`, and returns the points to refill it with.
  std::vector<Point> restart_shortlist() {
    const std::vector<Point> kept =
        std::exchange(candidate_pool_, {}).get_top_candidates(kept_candidates);
    surrounded_.clear();
    std::vector<Point> offers = domain_->sample_approximately(scattered_candidates, random_);
    // The first candidate wins a tie, and a small domain is returned in sorted order.
    shuffle_front(offers, offers.size(), random_);
    offers.insert(offers.end(), kept.begin(), kept.end());
    offers.insert(offers.end(), earlier_.get_ranked_points().begin(),
                  earlier_.get_ranked_points().end());
    for (const Point& point : at_most(top_trials, kept)) add_neighbours(point, offers);
    return offers;
  }

  void add_neighbours(const Point& centre, std::vector<Point>& points) {
    std::ranges::move(domain_->neighbours(centre, random_), std::back_inserter(points));
  }

  std::vector<Point> opening_sample_;
  FeatureEncoder encoder_;
  WarmStartPrior earlier_;
  Covariance covariance_;
  std::optional<StoppingCriterion> stopping_criterion_;
  History history_;
  std::size_t proposed_ = 0;

  std::optional<GaussianProcess> process_;
  std::vector<std::size_t> sites_;    ///< The history index of each training point.
  CandidatePool candidate_pool_;      ///< The candidates of `process_`.
  std::set<std::size_t> surrounded_;  ///< Entries whose neighbours are in `candidate_pool_`.
  std::size_t entries_seen_ = 0;
  std::size_t entries_at_next_rebuild_ = 0;
  std::size_t results_at_next_rebuild_ = 0;
};

}  // namespace

std::unique_ptr<Strategy> make_model_search(std::string name, std::shared_ptr<const Domain> domain,
                                            const SearchOptions& options) {
  return std::make_unique<ModelSearch>(std::move(name), std::move(domain), options);
}

}  // namespace cutune
