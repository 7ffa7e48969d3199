// The GPU interface for tuning. cuda/ implements it; the tests use a scripted fake.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/device.h"
#include "core/launch.h"
#include "core/problem.h"
#include "core/profile.h"
#include "core/status.h"
#include "device/api/equivalence.h"
#include "device/api/sampling.h"

namespace cutune {

/// Why one launch failed.
class LaunchFailure : public std::runtime_error {
 public:
  LaunchFailure(Status status, const std::string& reason)
      : std::runtime_error(reason), status_(status) {}
  Status status() const { return status_; }

 private:
  Status status_;
};

/// Whether only a new process can use the GPU after `status`.
constexpr bool requires_worker_restart(Status status) {
  return status == Status::crashed || status == Status::timeout;
}

struct ReferenceOutput {
  double microseconds = 0;
  bool changed_a_buffer = false;
  bool only_nans = false;  ///< Every observed output is NaN or infinite.
  /// Per buffer, the approximate extent of the launch's changes as a fraction: 1 only if the last
  /// element changed, and negative if the buffer is not compared elementwise.
  std::vector<double> reach;
  /// An output is a long float sum, so `add_integer_input_reference` would tighten its check.
  bool has_long_sum = false;
  double changed_numbers = 0;  ///< Estimated from a sample.
  /// A captured launch's output is small but depends on all of its input, as a sum does.
  bool follows_all_input = false;

  /// Fewer than one changed value per block, so some blocks may have no visible effect.
  bool has_sparse_output(const Launch& launch) const {
    return 2 * changed_numbers < static_cast<double>(volume(launch.shape.grid));
  }
};

/// The main launch of a native plugin's run, which only the worker can know.
struct MainKernel {
  LaunchShape shape;
  KernelResources resources;
};

struct CheckedLaunch {
  double microseconds = 0;  ///< Estimate for one launch, including overhead.
  int blocks_per_sm = 0;    ///< From the driver's occupancy API; 0 for a library's kernel.
  std::optional<MainKernel> main_kernel;
  std::optional<RunProfile> profile;
  /// The times of the check's launches, if they are long and cold enough to be samples.
  std::vector<double> samples;
};

struct Sample {
  double microseconds = 0;  ///< For one launch.
  std::string method;
  double enqueue_us = 0;  ///< The host's time for one run of a native plugin.
};

struct ClockReading {
  double mhz = 0;
  double preempted_fraction = 0;  ///< Fraction of GPU time used by other processes.
};

/// Calls that launch a kernel throw LaunchFailure, and abandon a launch after `timeout` seconds.
class Device {
 public:
  virtual ~Device() = default;

  /// Lists all GPUs. Opens none, so that compiling can start while `open` runs.
  virtual std::vector<DeviceInfo> list() = 0;
  virtual void open(const DeviceInfo& gpu) = 0;

  /// Replaces the buffers and discards the reference. Throws InputError if the buffers do not fit.
  virtual void prepare(const Problem& problem) = 0;

  /// Loads `kernel` for the launches that name its code hash.
  virtual void load(const CompiledKernel& kernel) = 0;
  /// Frees the resources of one kernel and its launches.
  virtual void unload(const std::string& code_hash) = 0;

  /// Runs `launch` and stores its output as the expected output for `check`.
  virtual ReferenceOutput set_reference(const Launch& launch, double timeout) = 0;
  /// For a captured reference: makes `check` poison the targets of silent stores, and measures the
  /// output's sensitivity. After a failure, `prepare` must be called again.
  virtual ReferenceOutput probe_capture(const Launch& launch, double timeout) = 0;

  /// Runs the reference again on small integers, whose sum does not depend on its order.
  virtual void add_integer_input_reference() = 0;

  /// Runs a launch and, if there is a reference, verifies it.
  virtual CheckedLaunch check(const Launch& launch, double timeout) = 0;

  /// Compares candidates with a baseline on inputs generated to expose faults. Needs no reference.
  virtual device::EquivalenceReply test_equivalence(const device::EquivalenceRequest& request,
                                                    double timeout) = 0;

  /// Runs `launch` without verification, for a sanitizer.
  virtual void run_once(const Launch& launch, double timeout) = 0;

  virtual Sample sample(const Launch& launch, SampleSize size, double timeout) = 0;

  /// Measures the SM clock for `microseconds`.
  virtual ClockReading read_clock(double microseconds) = 0;
};

}  // namespace cutune
