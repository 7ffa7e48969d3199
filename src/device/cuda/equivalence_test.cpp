#include "device/cuda/equivalence_test.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "device/api/coverage.h"
#include "device/api/device.h"
#include "device/cuda/instrumented_runner.h"
#include "device/cuda/output_comparison.h"

namespace cutune::device {
namespace {

using Role = InstrumentedRunner::Role;
using Direction = InstrumentedRunner::Direction;

// The timeout is 100 times a launch's time, and instrumentation can cost more than that.
constexpr double instrumented_timeout_factor = 3;
// An input that makes the baseline this much slower holds loop counts, not data.
constexpr double max_baseline_slowdown = 10;
constexpr double min_baseline_timeout = 0.01;

int get_global_granule_bytes(const EquivalenceRequest& request) {
  int granule_bytes = request.baseline.instrumented.global_granule_bytes;
  for (const LaunchUnderTest& candidate : request.candidates)
    granule_bytes = std::min(granule_bytes, candidate.instrumented.global_granule_bytes);
  return granule_bytes;
}

class EquivalenceTest {
 public:
  EquivalenceTest(cuda::Gpu& gpu, cuda::Workspace& workspace, const FindKernel& find_kernel,
                  const EquivalenceRequest& request, double timeout)
      : gpu_(gpu),
        workspace_(workspace),
        find_kernel_(find_kernel),
        request_(request),
        timeout_(timeout) {
    reply_.candidates.resize(request.candidates.size());
  }

  EquivalenceReply run() {
    original_ = run_instrumented(request_.baseline, Role::baseline, {},
                                 instrumented_timeout_factor * timeout_);
    reply_.baseline.fault = find_baseline_fault();
    if (!reply_.baseline.fault.empty() || request_.candidates.empty()) return reply_;
    classify_buffers();
    test_candidates({}, &original_);
    if (request_.depth != TestDepth::original_input) find_integer_ranges();
    for (const InputPattern pattern : list_patterns(request_.depth)) test_input({pattern});
    test_outliers(Background::original);
    if (is_reduction_ && request_.depth == TestDepth::thorough) {
      for (const Background background : {Background::zeros, Background::ones})
        test_outliers(background);
      // A search that every outlier satisfies has another result without them.
      if (output_checksums_.size() == 1)
        test_input({.pattern = InputPattern::outliers,
                    .background = Background::zeros,
                    .has_outliers = false});
    }
    reply_.has_constant_output = request_.depth == TestDepth::thorough && reads_generated_input_ &&
                                 input_count_ > 1 && output_checksums_.size() == 1;
    return reply_;
  }

 private:
  bool has_passing_candidate() const {
    return std::ranges::any_of(reply_.candidates,
                               [](const TestOutcome& outcome) { return outcome.fault.empty(); });
  }

  InstrumentedRun run_instrumented(const LaunchUnderTest& launch, Role role,
                                   const StressInput& input, double timeout) {
    loader_.load(launch.launch, input);
    InstrumentedRun result =
        runner_.run(find_kernel_(launch.instrumented.code_hash), launch, role, timeout);
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      StressLoader::BufferState state = loader_.get_buffers()[i];
      if (state.is_written || runner_.count_accessed_bytes(role, i, Direction::write) == 0)
        continue;
      state.is_written = true;
      loader_.set_buffer(i, state);
    }
    return result;
  }

  /// Where the baseline has passed a real run, what it does beyond its buffers is harmless.
  std::string find_baseline_fault() const {
    const bool is_unproven =
        request_.depth == TestDepth::original_input || request_.forbids_extra_accesses;
    for (const FoundHazard& hazard : original_.report.hazards) {
      const bool is_invalid_access =
          hazard.kind == Hazard::buffer_overrun || hazard.kind == Hazard::misaligned_access ||
          (request_.depth == TestDepth::original_input && is_domain_error(hazard.kind));
      if (hazard.kind == Hazard::trap || hazard.kind == Hazard::timeout ||
          (is_unproven && is_invalid_access))
        return describe_hazard(hazard, request_.baseline.instrumented, buffers_);
    }
    return "";
  }

  void classify_buffers() {
    constexpr std::int64_t min_reduction_factor = 16;
    reduction_count_ = volume(request_.baseline.launch.shape.grid);
    std::int64_t max_input_count = 0;
    std::int64_t min_output_count = INT64_MAX;
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      const Buffer& buffer = buffers_[i];
      const BufferUse use{runner_.count_accessed_bytes(Role::baseline, i, Direction::read) > 0,
                          runner_.count_accessed_bytes(Role::baseline, i, Direction::write)};
      // A variable's buffer gets a copy of it after each launch.
      loader_.set_buffer(i, {classify_domain(buffers_, i, use), 0,
                             use.written_bytes > 0 || buffer.fill.kind == Fill::Kind::initializer});
      if (use.is_read && loader_.get_buffers()[i].domain != InputDomain::fixed)
        max_input_count = std::max(max_input_count, buffer.count);
      if (use.written_bytes == 0 || buffer.comparison == Comparison::none) continue;
      const std::int64_t output_count = buffer.comparison == Comparison::total
                                            ? 1
                                            : use.written_bytes / cuda::compute_bytes(buffer, 1);
      reduction_count_ = std::clamp<std::int64_t>(output_count, 1, reduction_count_);
      min_output_count = std::min(min_output_count, output_count);
    }
    reads_generated_input_ = max_input_count > 0;
    // A kernel that has written nothing yet may be a search.
    is_reduction_ =
        min_output_count == INT64_MAX || min_output_count * min_reduction_factor <= max_input_count;
    loader_.set_reduction_count(reduction_count_);
  }

  /// Nothing if the input is outside the baseline's domain.
  std::optional<InstrumentedRun> run_baseline(const StressInput& input) {
    const double timeout =
        max_baseline_slowdown * original_.microseconds / 1e6 + min_baseline_timeout;
    InstrumentedRun result = run_instrumented(request_.baseline, Role::baseline, input, timeout);
    HazardReport errors = result.report;
    std::erase_if(errors.hazards, [&](const FoundHazard& it) {
      // The indices of a scatter must be distinct, and generated ones are not.
      const bool is_collision = it.kind == Hazard::global_write_conflict && input.varies_integers &&
                                request_.baseline.instrumented.has_data_dependent_addresses;
      return !is_domain_error(it.kind) && !is_collision;
    });
    if (find_new_hazard(errors, original_.report)) return std::nullopt;
    return result;
  }

  /// Gives each buffer of integers the widest range that the baseline accepts, since they may be
  /// indices or counts.
  void find_integer_ranges() {
    std::vector<std::size_t> indices;
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      if (loader_.get_buffers()[i].domain == InputDomain::arbitrary &&
          !std::ranges::all_of(buffers_[i].fields, is_floating, &Field::scalar))
        indices.push_back(i);
    }
    const auto set_bit_count = [&](std::size_t index, int bit_count) {
      StressLoader::BufferState state = loader_.get_buffers()[index];
      state.integer_bit_count = bit_count;
      loader_.set_buffer(index, state);
    };
    const auto is_accepted = [&] {
      return run_baseline({.pattern = InputPattern::mixed_magnitudes, .varies_floats = false});
    };
    if (indices.empty() || !has_passing_candidate()) return;
    for (const std::size_t index : indices) set_bit_count(index, full_range);
    if (is_accepted()) return;
    for (const std::size_t index : indices) set_bit_count(index, 0);
    for (const std::size_t index : indices) {
      const auto widest = std::ranges::partition_point(integer_bit_counts, [&](int bit_count) {
        set_bit_count(index, bit_count);
        return !is_accepted();
      });
      set_bit_count(index, widest == integer_bit_counts.end() ? 0 : *widest);
    }
  }

  /// Gives the input as the baseline accepted it, if it did.
  std::optional<StressInput> test_input(StressInput input) {
    const bool has_integers = loader_.can_vary(input.pattern, false);
    const bool has_floats = loader_.can_vary(input.pattern, true);
    for (const auto& [varies_integers, varies_floats] :
         {std::pair{true, true}, std::pair{false, true}, std::pair{true, false}}) {
      if (!has_passing_candidate()) break;
      if ((varies_integers && !has_integers) || (varies_floats && !has_floats)) continue;
      input.varies_integers = varies_integers;
      input.varies_floats = varies_floats;
      if (const std::optional<InstrumentedRun> baseline = run_baseline(input)) {
        test_candidates(input, &*baseline);
        return input;
      }
    }
    return std::nullopt;
  }

  void test_outliers(Background background) {
    // Where no address depends on the data, two instrumented rounds stand for all: they put each
    // outlier at each end of a part.
    const bool needs_instrumentation =
        request_.baseline.instrumented.has_data_dependent_addresses ||
        std::ranges::any_of(request_.candidates, [](const LaunchUnderTest& candidate) {
          return candidate.instrumented.has_data_dependent_addresses;
        });
    int round_count =
        get_outlier_round_count(request_.depth, reduction_count_,
                                needs_instrumentation ? original_.microseconds : baseline_us_);
    if (round_count == 0) return;
    if (background != Background::original) round_count = std::max(round_count / 3, 2);
    std::optional<StressInput> input =
        test_input({.pattern = InputPattern::outliers, .background = background});
    while (input && ++input->round < round_count && has_passing_candidate()) {
      if (!needs_instrumentation && input->round > 1) {
        test_candidates(*input, nullptr);
      } else if (const std::optional<InstrumentedRun> baseline = run_baseline(*input)) {
        test_candidates(*input, &*baseline);
      }
    }
  }

  std::optional<std::string> find_footprint_difference(std::size_t candidate_index) {
    const Launch& launch = request_.candidates[candidate_index].launch;
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      const Buffer& buffer = buffers_[i];
      if (buffer.comparison != Comparison::elements ||
          launch.counts[i] != request_.baseline.launch.counts[i])
        continue;
      for (const Direction direction : {Direction::write, Direction::read}) {
        const char* verb = direction == Direction::read ? "read" : "write";
        const auto describe = [&](const FootprintDifference& difference) {
          const std::int64_t size = cuda::compute_bytes(buffer, 1);
          return fmt::format("{} elements of '{}', the first at index {}",
                             ceil_div(difference.byte_count, size), buffer.name,
                             difference.first_offset / size);
        };
        const FootprintDifference skipped =
            runner_.subtract_footprints(Role::baseline, i, direction);
        if (skipped.byte_count > 0) {
          // A variant may take a whole input from a texture, a register or constant memory.
          if (direction == Direction::write ||
              runner_.count_accessed_bytes(Role::candidate, i, direction) > 0)
            return fmt::format("skips addresses: it does not {} {}, as the baseline does", verb,
                               describe(skipped));
          if (loader_.get_buffers()[i].domain == InputDomain::given)
            reads_other_copy_[candidate_index] = true;
        }
        if (!request_.forbids_extra_accesses) continue;
        const FootprintDifference extra =
            runner_.subtract_footprints(Role::candidate, i, direction);
        if (extra.byte_count > 0)
          return fmt::format("it {}s {}, which the baseline does not", verb, describe(extra));
      }
    }
    return std::nullopt;
  }

  std::optional<std::string> check_accesses(std::size_t index, const StressInput& input,
                                            const InstrumentedRun& baseline) {
    const LaunchUnderTest& candidate = request_.candidates[index];
    const InstrumentedRun result =
        run_instrumented(candidate, Role::candidate, input, instrumented_timeout_factor * timeout_);
    merge_coverage(reply_.candidates[index].coverage, result.coverage);
    if (const std::optional<FoundHazard> hazard = find_new_hazard(result.report, baseline.report))
      return describe_hazard(*hazard, candidate.instrumented, buffers_);
    return reads_other_copy_[index] && input.pattern == InputPattern::outliers
               ? std::nullopt
               : find_footprint_difference(index);
  }

  /// Outliers leave the domain that a job has stated, where an approximation need not hold. They
  /// also make two copies of the same data differ.
  bool is_comparable(std::size_t index, const StressInput& input) const {
    if (input.pattern != InputPattern::outliers) return true;
    const bool has_stated_domain =
        std::ranges::any_of(loader_.get_buffers(), [](const StressLoader::BufferState& state) {
          return state.domain == InputDomain::bounded || state.domain == InputDomain::given;
        });
    return !reads_other_copy_[index] &&
           !(has_stated_domain && request_.candidates[index].changes_arithmetic);
  }

  void record_output(std::vector<cuda::Word> checksums) {
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
      if (!loader_.get_buffers()[i].is_written) checksums[i] = 0;
    }
    output_checksums_.insert(std::move(checksums));
    ++input_count_;
  }

  /// `baseline` is its instrumented run on this input, or null to compare outputs only.
  void test_candidates(const StressInput& input, const InstrumentedRun* baseline) {
    const auto check_each = [&](const auto& find_fault) {
      for (std::size_t i = 0; i < request_.candidates.size(); ++i) {
        std::string& fault = reply_.candidates[i].fault;
        if (!fault.empty()) continue;
        try {
          fault = find_fault(i).value_or("");
        } catch (const LaunchFailure& failure) {
          if (failure.status() != Status::wrong_output) throw;
          fault = failure.what();
          loader_.invalidate();
        }
        if (!fault.empty()) fault += describe_input(input);
      }
    };
    if (baseline) check_each([&](std::size_t i) { return check_accesses(i, input, *baseline); });
    if (!has_passing_candidate()) return;
    const auto bind = [&](const LaunchUnderTest& it) {
      return BoundLaunch{find_kernel_(it.launch.code_hash), it.launch};
    };
    OutputComparison comparison(gpu_, workspace_, loader_, bind(request_.baseline), input,
                                timeout_);
    if (input.pattern == InputPattern::original) baseline_us_ = comparison.get_baseline_us();
    record_output(comparison.get_baseline_checksums());
    check_each([&](std::size_t i) {
      const LaunchUnderTest& candidate = request_.candidates[i];
      return is_comparable(i, input)
                 ? comparison.find_difference(bind(candidate), !candidate.changes_arithmetic)
                 : std::nullopt;
    });
  }

  cuda::Gpu& gpu_;
  cuda::Workspace& workspace_;
  const FindKernel& find_kernel_;
  const EquivalenceRequest& request_;
  double timeout_;
  const std::vector<Buffer>& buffers_ = workspace_.problem().buffers;
  StressLoader loader_{gpu_, workspace_, request_};
  InstrumentedRunner runner_{gpu_, workspace_, get_global_granule_bytes(request_)};
  EquivalenceReply reply_;
  InstrumentedRun original_{};
  double baseline_us_ = 0;
  std::int64_t reduction_count_ = 1;
  bool is_reduction_ = false;
  bool reads_generated_input_ = false;
  int input_count_ = 0;
  std::set<std::vector<cuda::Word>> output_checksums_;  ///< The baseline's distinct outputs.
  /// By candidate: it ignores a buffer of given data that the baseline reads.
  std::vector<bool> reads_other_copy_ = std::vector<bool>(request_.candidates.size());
};

}  // namespace

EquivalenceReply test_equivalence(cuda::Gpu& gpu, cuda::Workspace& workspace,
                                  const FindKernel& find_kernel, const EquivalenceRequest& request,
                                  double timeout) {
  return EquivalenceTest(gpu, workspace, find_kernel, request, timeout).run();
}

}  // namespace cutune::device
