// The buffers of a problem on the GPU, and single launches on them.
//
// Each buffer has its own mapping, surrounded by unmapped addresses, and one of two placements in
// it. Between redzones, an out-of-bounds write is detected afterwards, without a crash. Next to the
// guard page, even an out-of-bounds read faults.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "device/cuda/buffer_initializer.h"
#include "device/cuda/loaded_kernel.h"
#include "device/cuda/texture.h"

namespace cutune::cuda {

enum class Placement { redzone, guard_page };

enum class Inputs {
  original,
  /// The original inputs, with the words passed to `spoil_before_checks` poisoned.
  spoiled,
  /// In each read-only buffer, one part in 256 is replaced by a neighbour.
  thinned,
  /// Floats become +1 or -1, so that a sum of them is exact in any order.
  signs,
  /// The same signs in another order.
  rotated_signs,
  /// Floats become 1, or 0 where there are too many, so that omitted terms cannot cancel out.
  ones,
};

class Workspace {
 public:
  /// Throws InputError if the buffers do not fit.
  Workspace(Gpu& gpu, Problem problem);

  const Problem& problem() const { return problem_; }
  std::size_t size() const { return slots_.size(); }
  Address address(std::size_t buffer) const { return slots_[buffer].address; }
  std::int64_t count(std::size_t buffer) const { return slots_[buffer].count; }
  BufferInitializer& contents(std::size_t buffer) { return slots_[buffer].contents; }

  /// Returns the kernel argument for each buffer: its address or its texture object.
  std::vector<Address> handles() const;

  /// Incremented whenever memory moves, which invalidates graphs that hold its addresses.
  int generation() const { return generation_; }

  /// Sizes, places and fills every buffer for `launch`.
  void reset(const Launch& launch, Placement placement, Inputs inputs);

  /// Like `reset` with redzones and the original inputs, but refills only the buffers that launches
  /// write, unless another operation has run since the last call.
  void restore(const Launch& launch);

  /// Enqueues the writing of one buffer's original contents.
  void refill(std::size_t buffer);

  /// Enqueues the relocation of a captured program's pointers in `copy`, a copy of `buffer`.
  void relocate(std::size_t buffer, Address copy) const;

  /// Returns the arguments of `step` for `buffer` at its current address.
  WriteDetectionArgs sift(WriteDetectionArgs::Step step, std::size_t buffer,
                          const Memory& marks) const;
  /// The marked words of a captured buffer are poisoned in `Inputs::spoiled`, and are expected to
  /// hold the captured values again after a launch.
  void spoil_before_checks(std::size_t buffer, Memory marks);

  /// Whether launches write `buffer`. The default is true for all non-const buffers.
  bool is_written(std::size_t buffer) const { return slots_[buffer].written; }
  void set_written(std::size_t buffer, bool written) { slots_[buffer].written = written; }

  /// Enqueues the reset of the kernel's module variables, including the job's symbols.
  void set_variables(const LoadedKernel& kernel) const;

  /// Launches once, waits, and copies symbols back to their buffers. Returns microseconds.
  double run(const LoadedKernel& kernel, const Launch& launch, double timeout);

  /// Makes `run` call `step` just before each launch.
  void precede_launches_with(std::function<void()> step) { before_launch_ = std::move(step); }

  /// Returns one checksum per buffer. Throws LaunchFailure if a redzone is corrupted.
  std::vector<Word> checksums();

 private:
  struct Slot {
    Slot(const Problem& problem, const Buffer& described)
        : buffer(described),
          contents(problem, described, described.fill),
          written(!described.is_const) {}

    const Buffer& buffer;
    BufferInitializer contents;
    bool written;
    std::optional<GuardPageMemory> memory;
    std::optional<TextureObject> texture;
    std::optional<Memory> spoiled;
    Address address = 0;
    std::int64_t count = 0;
  };

  void place(Slot& slot, std::int64_t count, Placement placement);
  void thin_out(const Slot& slot) const;
  void note_moves();
  void write_integer_inputs(const Slot& slot, Inputs inputs);
  Guard make_guard(std::size_t buffer) const;

  Gpu& gpu_;
  Problem problem_;
  std::deque<Slot> slots_;
  std::optional<Memory> moves_;  ///< Only if a buffer holds pointers.
  std::function<void()> before_launch_;
  int generation_ = 0;
  std::optional<std::vector<std::int64_t>> restored_counts_;
  Event start_ = make_event();
  Event stop_ = make_event();
};

}  // namespace cutune::cuda
