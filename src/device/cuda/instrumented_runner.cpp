#include "device/cuda/instrumented_runner.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "binary/ptx/checker_interface.h"
#include "device/cuda/stress_arguments.h"

namespace cutune::device {
namespace {

// Shadow cells take 32 bytes per granule, so data race detection uses a sample: some blocks for
// shared memory, and both ends of each buffer for global memory.
constexpr std::int64_t max_sampled_block_count = 512;
constexpr std::int64_t max_shared_cell_count = 4 << 20;
constexpr std::int64_t max_global_cell_count = 1 << 20;

unsigned get_shift(int granule_bytes) {
  return std::countr_zero(static_cast<unsigned>(granule_bytes));
}

}  // namespace

Address InstrumentedRunner::Scratch::clear(cuda::Gpu& gpu, std::int64_t byte_count) {
  if (!memory_ || byte_count > capacity_) {
    memory_.reset();
    capacity_ = std::max<std::int64_t>(byte_count, 1);
    memory_ = cuda::Memory::allocate_with_host_fallback(capacity_);
  }
  cuda::check(cuMemsetD8Async(memory_->address(), 0, byte_count, gpu.stream()));
  return memory_->address();
}

std::vector<CheckedRange> InstrumentedRunner::make_ranges(const cuda::LoadedKernel& kernel,
                                                          const InstrumentedCode& code,
                                                          Footprint& footprint) {
  const std::vector<Buffer>& buffers = workspace_.problem().buffers;
  const auto writable_count = std::ranges::count(buffers, false, &Buffer::is_const);
  const Word window = max_global_cell_count / 2 / std::max<std::int64_t>(writable_count, 1);
  std::vector<CheckedRange> ranges;
  footprint.bitmaps.clear();
  // Offsets for now, since the sizes of the two allocations are not yet known.
  Word bitmap_bytes = 0;
  Word cell_bytes = 0;
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    const auto* variable = buffers[i].is_symbol ? kernel.symbol(buffers[i].name) : nullptr;
    const Address begin = variable ? variable->address : workspace_.address(i);
    const Word byte_count = cuda::compute_bytes(buffers[i], workspace_.count(i));
    const Word granule_count = ceil_div<Word>(byte_count, granule_bytes_);
    const Word word_count = granule_count / 64 + 1;
    const Word head_count = buffers[i].is_const ? 0 : std::min(window, granule_count);
    const Word tail_count = buffers[i].is_const ? 0 : std::min(window, granule_count - head_count);
    const Word written_offset = bitmap_bytes + word_count * sizeof(Word);
    ranges.push_back({begin, begin + byte_count, bitmap_bytes, written_offset, cell_bytes,
                      head_count, granule_count - tail_count, static_cast<int>(i)});
    bitmap_bytes += 2 * word_count * sizeof(Word);
    cell_bytes += (head_count + tail_count) * sizeof(ShadowCell);
  }
  const Address bitmaps = footprint.memory.clear(gpu_, static_cast<std::int64_t>(bitmap_bytes));
  const Address cells = global_cells_.clear(gpu_, static_cast<std::int64_t>(cell_bytes));
  for (CheckedRange& range : ranges) {
    const Word word_count = (range.written_bits - range.read_bits) / sizeof(Word);
    range.read_bits += bitmaps;
    range.written_bits += bitmaps;
    range.cells += cells;
    footprint.bitmaps.push_back(
        {{{range.read_bits, word_count}, {range.written_bits, word_count}}});
  }
  for (const std::string& symbol : code.variables) {
    const auto [begin, byte_count] = kernel.locate(symbol);
    // The job may set only the start of a variable.
    const auto buffer = std::ranges::find(ranges, begin, &CheckedRange::begin);
    const Address first = buffer == ranges.end() ? begin : buffer->end;
    if (first < begin + byte_count)
      ranges.push_back({.begin = first, .end = begin + byte_count, .buffer_index = -1});
  }
  ranges.push_back({.buffer_index = -1});  // The search needs a range below every address.
  std::ranges::sort(ranges, {}, &CheckedRange::begin);
  return ranges;
}

void InstrumentedRunner::sample_blocks(const cuda::LoadedKernel& kernel,
                                       const LaunchUnderTest& launch, CheckerState& state) {
  constexpr std::int64_t allocation_unit = 128;
  const LaunchShape& shape = launch.launch.shape;
  const std::int64_t own_bytes = kernel.get_static_shared_bytes() + shape.shared_bytes;
  if (own_bytes == 0) return;
  state.shared_granule_shift = get_shift(launch.instrumented.shared_granule_bytes);
  state.shared_bytes =
      round_up(own_bytes + gpu_.info().limits.reserved_shared_bytes, allocation_unit);
  const std::int64_t cell_count = state.shared_bytes >> state.shared_granule_shift;
  const Dim3 grid = kernel.count_blocks(shape);
  const std::int64_t sample_count =
      std::min(max_sampled_block_count, max_shared_cell_count / cell_count);
  std::int64_t stride = ceil_div(volume(grid), sample_count);
  // A stride that shares a factor with the grid's width would miss some of its columns.
  while (std::gcd(stride, grid[0]) > 1) ++stride;
  state.block_stride = stride;
  const std::int64_t slot_count = 1 + ceil_div(volume(grid), stride);
  state.shared_cells =
      shared_cells_.clear(gpu_, slot_count * cell_count * std::int64_t{sizeof(ShadowCell)});
}

InstrumentedRun InstrumentedRunner::run(const cuda::LoadedKernel& kernel,
                                        const LaunchUnderTest& launch, Role role, double timeout) {
  const InstrumentedCode& code = launch.instrumented;
  const std::vector<CheckedRange> ranges =
      make_ranges(kernel, code, footprints_.at(static_cast<std::size_t>(role)));
  std::vector<Word> hazards(code.site_targets.size() * hazard_count);
  const std::size_t hazard_bytes = hazards.size() * sizeof(Word);
  const std::size_t range_bytes = ranges.size() * sizeof(CheckedRange);
  CheckerState state{.ranges = ranges_.clear(gpu_, static_cast<std::int64_t>(range_bytes)),
                     .range_count = static_cast<unsigned>(ranges.size()),
                     .global_granule_shift = get_shift(granule_bytes_),
                     .allows_unknown_addresses = code.uses_heap,
                     .hazards = hazards_.clear(gpu_, static_cast<std::int64_t>(hazard_bytes)),
                     .timeout_ns = static_cast<Word>(timeout * 1e9)};
  sample_blocks(kernel, launch, state);
  const Address coverage = kernel.locate(binary::ptx::coverage_variable).address;
  cuda::check(cuMemsetD8Async(coverage, 0, code.coverage_point_count, gpu_.stream()));
  cuda::check(cuMemcpyHtoD(state.ranges, ranges.data(), range_bytes));
  cuda::check(cuMemcpyHtoD(kernel.locate(checker_state_variable).address, &state, sizeof state));

  // Only loops check the deadline, and only at intervals.
  constexpr double grace_seconds = 2;
  InstrumentedRun result{{&code}, std::string(code.coverage_point_count, '\0')};
  result.microseconds = workspace_.run(kernel, launch.launch, 2 * timeout + grace_seconds);
  cuda::check(cuMemcpyDtoH(hazards.data(), state.hazards, hazard_bytes));
  cuda::check(cuMemcpyDtoH(result.coverage.data(), coverage, result.coverage.size()));
  for (std::size_t i = 0; i < hazards.size(); ++i) {
    if (hazards[i] == 0) continue;
    result.report.hazards.push_back({static_cast<Hazard>(i % hazard_count), i / hazard_count,
                                     HazardExample::unpack(hazards[i])});
  }
  return result;
}

const InstrumentedRunner::Bitmap& InstrumentedRunner::get_bitmap(Role role, std::size_t buffer,
                                                                 Direction direction) const {
  return footprints_.at(static_cast<std::size_t>(role))
      .bitmaps.at(buffer)
      .at(static_cast<std::size_t>(direction));
}

FootprintDifference InstrumentedRunner::count_bits(const Bitmap& bitmap, Address excluded_bits) {
  gpu_.run(CountBits{bitmap.first, excluded_bits, bitmap.word_count, gpu_.clear_results(2)},
           bitmap.word_count);
  const std::span<const Word> found = gpu_.read_results(2);
  return {static_cast<std::int64_t>(found[0] * granule_bytes_),
          static_cast<std::int64_t>(~found[1] * granule_bytes_)};
}

std::int64_t InstrumentedRunner::count_accessed_bytes(Role role, std::size_t buffer,
                                                      Direction direction) {
  return count_bits(get_bitmap(role, buffer, direction), 0).byte_count;
}

FootprintDifference InstrumentedRunner::subtract_footprints(Role role, std::size_t buffer,
                                                            Direction direction) {
  const Role other = role == Role::baseline ? Role::candidate : Role::baseline;
  return count_bits(get_bitmap(role, buffer, direction),
                    get_bitmap(other, buffer, direction).first);
}

}  // namespace cutune::device
