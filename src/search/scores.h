// Converts times to the model's scores.
#pragma once

#include <optional>
#include <vector>

namespace cutune {

/// Higher for a faster time, and approximately standard normal. Scores are rank-based, since times
/// have discontinuities and outliers that would mask the differences among the best.
std::vector<float> compute_scores(const std::vector<std::optional<double>>& times);

}  // namespace cutune
