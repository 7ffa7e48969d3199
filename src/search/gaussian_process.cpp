#include "search/gaussian_process.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>

namespace cutune {
namespace {

using Eigen::ArrayXf;
using Eigen::Index;
using Eigen::MatrixXf;
using Eigen::VectorXf;

// Variances. Distant points differ by more than a search's scores, which cluster near the best.
constexpr float default_signal = 4;
constexpr float default_noise = 0.05F;
/// The prior standard deviation of an adjustment: a factor of e in either direction is typical.
constexpr float adjustment_deviation = 1;

/// Feature vectors with one row per point, so that each coordinate is contiguous across points.
struct Table {
  MatrixXf coordinates;
  MatrixXf trends;

  Index size() const { return coordinates.rows(); }
};

Index get_count(const auto& items) { return static_cast<Index>(items.size()); }

Eigen::Map<const VectorXf> make_view(const std::vector<float>& numbers) {
  return {numbers.data(), get_count(numbers)};
}

void append_rows(MatrixXf& matrix, const MatrixXf& rows) {
  matrix.conservativeResize(matrix.rows() + rows.rows(), rows.cols());
  matrix.bottomRows(rows.rows()) = rows;
}

void append(Table& table, const Table& more) {
  append_rows(table.coordinates, more.coordinates);
  append_rows(table.trends, more.trends);
}

/// A Covariance with its adjustments applied.
struct Kernel {
  ArrayXf weights;
  float signal;
  float noise;
  VectorXf slope_means;
  VectorXf slope_variances;

  explicit Kernel(const Covariance& covariance)
      : weights(make_view(covariance.default_weights)),
        signal(default_signal),
        noise(default_noise),
        slope_means(get_count(covariance.slopes)),
        slope_variances(get_count(covariance.slopes)) {
    if (!covariance.adjustments.empty()) {
      const ArrayXf factors = make_view(covariance.adjustments).array().exp();
      weights *= factors.head(weights.size());
      signal *= factors[weights.size()];
      noise *= factors[weights.size() + 1];
    }
    for (Index k = 0; const auto [mean, deviation] : covariance.slopes) {
      slope_means[k] = mean;
      slope_variances[k++] = deviation * deviation;
    }
  }

  Table make_table(const std::vector<FeatureVector>& points) const {
    Table table{MatrixXf(get_count(points), weights.size()),
                MatrixXf(get_count(points), slope_means.size())};
    for (Index row = 0; const FeatureVector& point : points) {
      table.coordinates.row(row) = make_view(point.coordinates);
      table.trends.row(row++) = make_view(point.trends);
    }
    return table;
  }

  static auto gaps(const Table& rows, Index coordinate, float from) {
    return (rows.coordinates.col(coordinate).array() - from).abs().min(1.0F);
  }

  /// Decays exponentially with the weighted distance, which suits a non-smooth function.
  MatrixXf distance_features(const Table& rows, const Table& columns) const {
    // Beyond this distance, products become subnormal and slow.
    constexpr float farthest = 20;
    MatrixXf distances = MatrixXf::Zero(rows.size(), columns.size());
    for (Index j = 0; j < columns.size(); ++j) {
      for (Index c = 0; c < weights.size(); ++c)
        distances.col(j).array() += weights[c] * gaps(rows, c, columns.coordinates(j, c));
    }
    return signal * (-distances.array().min(farthest)).exp();
  }

  MatrixXf shared_trends(const Table& rows, const Table& columns) const {
    const MatrixXf scaled = columns.trends * slope_variances.asDiagonal();
    return rows.trends * scaled.transpose();
  }

  MatrixXf between(const Table& rows, const Table& columns) const {
    return distance_features(rows, columns) + shared_trends(rows, columns);
  }

  VectorXf prior_means(const Table& points) const { return points.trends * slope_means; }

  VectorXf prior_variances(const Table& points) const {
    const MatrixXf squares = points.trends.cwiseAbs2();
    return (squares * slope_variances).array() + signal;
  }
};

MatrixXf cholesky_factor(MatrixXf matrix, float added_to_diagonal) {
  matrix.diagonal().array() += added_to_diagonal;
  return matrix.llt().matrixL();
}

/// Replaces each row x with the solution y of `factor` y = x.
void whiten(const MatrixXf& factor, MatrixXf& rows) {
  factor.transpose().triangularView<Eigen::Upper>().solveInPlace<Eigen::OnTheRight>(rows);
}

MatrixXf compute_inverse(const MatrixXf& factor) {
  MatrixXf root = MatrixXf::Identity(factor.rows(), factor.rows());
  whiten(factor, root);
  return root * root.transpose();
}

/// The gradient of the log-likelihood of `scores` with respect to the adjustments.
ArrayXf likelihood_gradient(const Kernel& kernel, const Table& sites, const VectorXf& scores) {
  const MatrixXf distance_features = kernel.distance_features(sites, sites);
  const MatrixXf inverse = compute_inverse(
      cholesky_factor(distance_features + kernel.shared_trends(sites, sites), kernel.noise));
  const VectorXf residuals = scores - kernel.prior_means(sites);
  const VectorXf influence = inverse * residuals;
  const MatrixXf sensitivity = 0.5F * (influence * influence.transpose() - inverse);
  const MatrixXf by_likeness = sensitivity.cwiseProduct(distance_features);

  const Index count = kernel.weights.size();
  ArrayXf gradient = ArrayXf::Zero(count + 2);
  for (Index j = 0; j < sites.size(); ++j) {
    for (Index c = 0; c < count; ++c) {
      gradient[c] -=
          kernel.weights[c] *
          (by_likeness.col(j).array() * Kernel::gaps(sites, c, sites.coordinates(j, c))).sum();
    }
  }
  gradient[count] = by_likeness.sum();
  gradient[count + 1] = kernel.noise * sensitivity.trace();
  return gradient;
}

}  // namespace

float Covariance::expectation(const FeatureVector& point) const {
  float sum = 0;
  for (std::size_t k = 0; k < slopes.size(); ++k) sum += slopes[k].mean * point.trends[k];
  return sum;
}

void Covariance::fit(const std::vector<FeatureVector>& sites, const std::vector<float>& scores) {
  adjustments.resize(default_weights.size() + 2);
  const Table table = Kernel(*this).make_table(sites);
  Eigen::Map<ArrayXf> position(adjustments.data(), get_count(adjustments));
  // Resilient propagation: each stride grows while its gradient keeps its sign, and is scale-free.
  constexpr int steps = 8;
  constexpr float first_stride = 0.3F;
  constexpr float growth = 1.2F;
  constexpr float shrinkage = 0.5F;
  // This limit keeps the covariance matrix factorizable in single precision.
  constexpr float limit = 2.5F * adjustment_deviation;
  ArrayXf strides = ArrayXf::Constant(position.size(), first_stride);
  ArrayXf before = ArrayXf::Zero(position.size());
  for (int step = 0; step < steps; ++step) {
    const ArrayXf gradient = likelihood_gradient(Kernel(*this), table, make_view(scores)) -
                             position / (adjustment_deviation * adjustment_deviation);
    for (Index k = 0; k < position.size(); ++k) {
      const float agreement = gradient[k] * before[k];
      if (agreement != 0) strides[k] *= agreement > 0 ? growth : shrinkage;
      position[k] = std::clamp(position[k] + std::copysign(strides[k], gradient[k]), -limit, limit);
    }
    before = gradient;
  }
}

struct GaussianProcess::State {
  Kernel kernel;
  Table sites;
  Table candidates;
  MatrixXf factor;    ///< The Cholesky factor of the training points' covariance.
  MatrixXf whitened;  ///< Each candidate's covariance with the training points, one row each.
  VectorXf variances;
};

GaussianProcess::GaussianProcess(const Covariance& covariance,
                                 const std::vector<FeatureVector>& sites)
    : state_(std::make_unique<State>(State{Kernel(covariance)})) {
  State& state = *state_;
  state.sites = state.kernel.make_table(sites);
  state.candidates = state.kernel.make_table({});
  state.factor =
      cholesky_factor(state.kernel.between(state.sites, state.sites), state.kernel.noise);
  state.whitened.resize(0, state.sites.size());
}

GaussianProcess::GaussianProcess(GaussianProcess&&) noexcept = default;
GaussianProcess& GaussianProcess::operator=(GaussianProcess&&) noexcept = default;
GaussianProcess::~GaussianProcess() = default;

void GaussianProcess::add_site(const FeatureVector& site) {
  auto& [kernel, sites, candidates, factor, whitened, variances] = *state_;
  const Table added = kernel.make_table({site});
  const Index n = sites.size();
  VectorXf link = kernel.between(sites, added);
  factor.triangularView<Eigen::Lower>().solveInPlace(link);
  const float pivot = std::sqrt(
      std::max(kernel.prior_variances(added)[0] - link.squaredNorm(), 0.0F) + kernel.noise);
  factor.conservativeResizeLike(MatrixXf::Zero(n + 1, n + 1));
  factor.row(n).head(n) = link;
  factor(n, n) = pivot;
  append(sites, added);

  VectorXf column = kernel.between(candidates, added);
  column.noalias() -= whitened * link;
  column /= pivot;
  whitened.conservativeResize(Eigen::NoChange, n + 1);
  whitened.col(n) = column;
  variances -= column.cwiseAbs2();
}

void GaussianProcess::add_candidates(const std::vector<FeatureVector>& points) {
  auto& [kernel, sites, candidates, factor, whitened, variances] = *state_;
  if (points.empty()) return;
  const Table added = kernel.make_table(points);
  MatrixXf rows = kernel.between(added, sites);
  whiten(factor, rows);
  append_rows(whitened, rows);
  append(candidates, added);
  variances.conservativeResize(candidates.size());
  variances.tail(added.size()) = kernel.prior_variances(added) - rows.rowwise().squaredNorm();
}

std::vector<float> GaussianProcess::means_at(const std::vector<FeatureVector>& points,
                                             const std::vector<float>& scores) const {
  const State& state = *state_;
  VectorXf influence = make_view(scores) - state.kernel.prior_means(state.sites);
  state.factor.triangularView<Eigen::Lower>().solveInPlace(influence);
  state.factor.transpose().triangularView<Eigen::Upper>().solveInPlace(influence);
  const Table table = state.kernel.make_table(points);
  VectorXf means = state.kernel.prior_means(table);
  means.noalias() += state.kernel.between(table, state.sites) * influence;
  return {means.begin(), means.end()};
}

std::vector<NormalDistribution> GaussianProcess::predict(
    const std::vector<std::optional<float>>& scores) const {
  const auto& [kernel, sites, candidates, factor, whitened, variances] = *state_;
  const VectorXf site_means = kernel.prior_means(sites);
  VectorXf surprises(sites.size());
  std::vector<Index> pending;
  for (Index k = 0; k < sites.size(); ++k) {
    surprises[k] = scores[k].value_or(site_means[k]) - site_means[k];
    if (!scores[k]) pending.push_back(k);
  }
  factor.triangularView<Eigen::Lower>().solveInPlace(surprises);
  if (!pending.empty()) {
    // The expected scores of pending training points minimize the norm of the whitened residuals.
    MatrixXf effects = MatrixXf::Zero(get_count(pending), sites.size());
    for (Index p = 0; p < effects.rows(); ++p) effects(p, pending[p]) = 1;
    whiten(factor, effects);
    const VectorXf pull = effects * surprises;
    const VectorXf shifts =
        compute_inverse(cholesky_factor(effects * effects.transpose(), 0)) * pull;
    surprises.noalias() -= effects.transpose() * shifts;
  }
  VectorXf means = kernel.prior_means(candidates);
  means.noalias() += whitened * surprises;
  constexpr float min_variance = 1e-6F;
  const ArrayXf deviations = variances.array().max(min_variance).sqrt();
  std::vector<NormalDistribution> predictions(means.size());
  for (Index k = 0; k < means.size(); ++k) predictions[k] = {means[k], deviations[k]};
  return predictions;
}

}  // namespace cutune
