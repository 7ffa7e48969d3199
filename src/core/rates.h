// Throughput derived from a trial's time and the byte and FLOP counts that its job declares.
#pragma once

#include <optional>

#include "core/result.h"

namespace cutune {

struct Rate {
  double billions_per_second = 0;
  double fraction_of_peak = 0;  ///< 0 if the peak is unknown.
};

inline std::optional<Rate> compute_rate(double amount, const Trial& trial, double peak) {
  if (!trial.timing || amount <= 0) return std::nullopt;
  const double billions = amount / median_us(trial) / 1000;
  return Rate{billions, peak > 0 ? billions / peak : 0};
}

inline std::optional<Rate> compute_bandwidth(const Trial& trial, const DeviceInfo& device) {
  return compute_rate(trial.bytes, trial, device.peak_gb_per_s);
}

inline std::optional<Rate> compute_arithmetic_rate(const Trial& trial, const DeviceInfo& device) {
  return compute_rate(trial.flops, trial, device.peak_gflop_per_s());
}

}  // namespace cutune
