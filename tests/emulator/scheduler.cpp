#include "emulator/scheduler.h"

#include <algorithm>

#include "core/rounding.h"

namespace cutune::test::emulator {
namespace {

using Kind = Step::Kind;

constexpr Word instruction_ns = 20;
constexpr Word resident_block_count = 256;
// A warp that waits in a loop must let the others run.
constexpr Word time_slice_ns = 100 * instruction_ns;

/// Lanes of one warp that are at the same step.
struct LaneGroup {
  enum class State : std::uint8_t { ready, waits_for_warp, waits_for_block };
  State state = State::ready;
  std::size_t index = 0;
  LaneMask mask = 0;
};

using State = LaneGroup::State;

class WarpScheduler {
 public:
  Warp warp;

  explicit WarpScheduler(const Program& program) : steps_(program.steps) {}

  void start(std::size_t entry, LaneMask mask) { groups_ = {{State::ready, entry, mask}}; }
  bool has_lanes() const { return !groups_.empty(); }
  bool can_run() const { return has_lanes() && groups_.front().state != State::waits_for_block; }

  void run_time_slice() {
    const Word end_ns = warp.clock_ns + time_slice_ns;
    while (can_run() && warp.clock_ns < end_ns) {
      const LaneGroup group = groups_.front();
      groups_.erase(groups_.begin());
      if (group.state == State::ready) {
        run_group(group.index, group.mask);
      } else {
        // No other lane can arrive now.
        if (const Execute& execute = steps_[group.index].execute) execute(warp, group.mask);
        add_group({State::ready, group.index + 1, group.mask});
      }
    }
  }

  /// Visits each waiting lane's barrier.
  template <typename Visit>
  void for_each_waiting_lane(const Visit& visit) {
    for (const LaneGroup& group : groups_)
      for_each_lane(group.mask, [&](unsigned lane) { visit(steps_[group.index], warp, lane); });
  }

  void pass_barrier() {
    for (LaneGroup& group : groups_) group = {State::ready, group.index + 1, group.mask};
  }

 private:
  /// Keeps the groups sorted, so that diverged lanes meet at the first step that they share.
  void add_group(LaneGroup group) {
    if (group.mask == 0) return;
    const auto get_key = [](const LaneGroup& it) { return std::pair(it.state, it.index); };
    const auto next = std::ranges::lower_bound(groups_, get_key(group), {}, get_key);
    if (next != groups_.end() && get_key(*next) == get_key(group)) {
      next->mask |= group.mask;
    } else {
      groups_.insert(next, group);
    }
  }

  LaneMask apply_guard(const Step& step, LaneMask mask) const {
    if (!step.guard) return mask;
    LaneMask passed = 0;
    const Lanes& predicates = warp.registers[*step.guard];
    for (unsigned lane = 0; lane < warp_size; ++lane)
      passed |= static_cast<LaneMask>(predicates[lane] & 1) << lane;
    return mask & (step.is_guard_negated ? ~passed : passed);
  }

  /// Up to the next step that changes the flow of control, or at which other lanes are.
  void run_group(std::size_t index, LaneMask mask) {
    const bool has_next = has_lanes() && groups_.front().state == State::ready;
    for (const std::size_t end = has_next ? groups_.front().index : steps_.size(); index < end;) {
      const Step& step = steps_[index++];
      const LaneMask active = apply_guard(step, mask);
      warp.clock_ns += instruction_ns;
      if (active == 0) continue;
      if (step.kind == Kind::warp_sync && has_lanes()) {
        add_group({State::waits_for_warp, index - 1, active});
      } else {
        if (step.execute) step.execute(warp, active);
        if (step.kind == Kind::plain || step.kind == Kind::warp_sync) continue;
        transfer_control(index - 1, active);
      }
      mask &= ~active;
      break;
    }
    add_group({State::ready, index, mask});
  }

  void transfer_control(std::size_t index, LaneMask active) {
    const Step& step = steps_[index];
    if (step.kind == Kind::jump) add_group({State::ready, step.target, active});
    if (step.kind == Kind::yield) add_group({State::ready, index + 1, active});
    if (step.kind == Kind::block_sync) add_group({State::waits_for_block, index, active});
    while (step.kind == Kind::return_jump && active != 0) {
      const Lanes& targets = warp.registers[step.source];
      LaneGroup group{State::ready, targets.at(std::countr_zero(active))};
      for_each_lane(active, [&](unsigned lane) {
        group.mask |= static_cast<LaneMask>(targets[lane] == group.index) << lane;
      });
      add_group(group);
      active &= ~group.mask;
    }
  }

  const std::vector<Step>& steps_;
  std::vector<LaneGroup> groups_;
};

Word get_latest_clock(const std::vector<WarpScheduler>& warps) {
  return std::ranges::max_element(warps, {},
                                  [](const WarpScheduler& it) { return it.warp.clock_ns; })
      ->warp.clock_ns;
}

void pass_barrier(std::vector<WarpScheduler>& warps) {
  Word thread_count = 0;
  Word true_count = 0;
  for (WarpScheduler& scheduler : warps) {
    scheduler.for_each_waiting_lane([&](const Step& step, Warp& warp, unsigned lane) {
      ++thread_count;
      true_count += warp.registers[step.source][lane] & 1;
    });
  }
  const Word clock_ns = get_latest_clock(warps);
  for (WarpScheduler& scheduler : warps) {
    scheduler.for_each_waiting_lane([&](const Step& step, Warp& warp, unsigned lane) {
      warp.registers[step.result][lane] = step.reduction == Step::Reduction::count ? true_count
                                          : step.reduction == Step::Reduction::all
                                              ? true_count == thread_count
                                              : true_count > 0;
    });
    scheduler.warp.clock_ns = clock_ns;
    scheduler.pass_barrier();
  }
}

void run_block(std::vector<WarpScheduler>& warps) {
  while (std::ranges::any_of(warps, &WarpScheduler::has_lanes)) {
    WarpScheduler& earliest = *std::ranges::min_element(warps, {}, [](const WarpScheduler& it) {
      return it.can_run() ? it.warp.clock_ns : ~Word{0};
    });
    if (earliest.can_run()) {
      earliest.run_time_slice();
    } else {
      pass_barrier(warps);
    }
  }
}

std::array<Word, 3> split_index(Word index, const std::array<unsigned, 3>& dimensions) {
  return {index % dimensions[0], index / dimensions[0] % dimensions[1],
          index / dimensions[0] / dimensions[1]};
}

void initialize_warp(Warp& warp, Word warp_index, const Program& program,
                     const LaunchConfiguration& configuration) {
  warp.local_memory.resize(program.frame_bytes * warp_size);
  warp.registers.resize(program.initial_values.size());
  for (Slot slot = 0; slot < warp.registers.size(); ++slot) {
    if (const Word value = program.initial_values[slot]) warp.registers[slot].fill(value);
  }
  warp.registers[slots::warp_index].fill(warp_index);
  warp.registers[slots::dynamic_shared_bytes].fill(configuration.dynamic_shared_bytes);
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    warp.registers[slots::lane_index][lane] = lane;
    const auto thread_index = split_index(warp_index * warp_size + lane, configuration.block);
    for (Slot axis = 0; axis < 3; ++axis) {
      warp.registers[slots::thread_index + axis][lane] = thread_index[axis];
      warp.registers[slots::block_dimensions + axis][lane] = configuration.block[axis];
      warp.registers[slots::grid_dimensions + axis][lane] = configuration.grid[axis];
    }
  }
}

}  // namespace

Word run_grid(const Program& program, const LaunchConfiguration& configuration,
              AddressSpace& global_memory, Word start_ns) {
  constexpr Word allocation_unit = 128;
  const auto& [grid, block, dynamic_shared_bytes] = configuration;
  const Word shared_bytes =
      reserved_shared_bytes + program.static_shared_bytes + dynamic_shared_bytes;
  // As on a GPU, a block finds what earlier ones left.
  alignas(1024) static std::array<std::byte, 1 << 18> shared_memory;
  const Word thread_count = Word{block[0]} * block[1] * block[2];
  std::vector<WarpScheduler> warps;
  while (warps.size() * warp_size < thread_count) {
    Warp& warp = warps.emplace_back(program).warp;
    warp.global_memory = &global_memory;
    warp.shared_memory = std::span(shared_memory).first(round_up(shared_bytes, allocation_unit));
    initialize_warp(warp, warps.size() - 1, program, configuration);
  }
  Word end_ns = start_ns;
  for (Word index = 0; index < Word{grid[0]} * grid[1] * grid[2]; ++index) {
    const std::array block_index = split_index(index, grid);
    for (std::size_t i = 0; i < warps.size(); ++i) {
      const Word lane_count = std::min<Word>(thread_count - i * warp_size, warp_size);
      warps[i].start(program.entry, ~LaneMask{0} >> (warp_size - lane_count));
      warps[i].warp.clock_ns = start_ns;
      for (Slot axis = 0; axis < 3; ++axis)
        warps[i].warp.registers[slots::block_index + axis].fill(block_index[axis]);
    }
    run_block(warps);
    const Word block_end_ns = get_latest_clock(warps);
    end_ns = std::max(end_ns, block_end_ns);
    start_ns += (block_end_ns - start_ns) / resident_block_count;
  }
  return end_ns;
}

}  // namespace cutune::test::emulator
