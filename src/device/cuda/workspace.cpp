#include "device/cuda/workspace.h"

#include <algorithm>

#include "core/encoding.h"
#include "device/api/device.h"
#include "device/api/tolerance.h"
#include "support/error.h"

namespace cutune::cuda {
namespace {

constexpr std::int64_t guard_bytes = 256 << 10;
// A kernel may load 16 bytes at a time, so a buffer keeps that alignment at the guard page.
constexpr std::int64_t fenced_alignment = 16;

/// NaN as a half, a bfloat16, a float and a double, so that an out-of-bounds read poisons the
/// output. Each buffer has its own pattern, so that a copy between redzones is detected.
unsigned guard_pattern(std::size_t buffer) { return 0x7ff87f81U + buffer % 126; }

void require_enough_memory(const Problem& problem, const DeviceInfo& gpu) {
  double needed = 0;
  for (const Buffer& buffer : problem.buffers) {
    const double bytes =
        static_cast<double>(buffer.count) * static_cast<double>(buffer.element_size);
    needed += (buffer.texture ? 2 : 1) * bytes + 2 * guard_bytes;
  }
  const auto available = static_cast<double>(available_bytes());
  if (needed > available) {
    throw InputError("the buffers need {}, but {} has {} free", bytes_text(needed), gpu.name,
                     bytes_text(available));
  }
}

/// An accumulator keeps its zeros, and so do partial sums, whose number varies.
bool accepts_integer_inputs(const Buffer& buffer, std::int64_t count) {
  if (buffer.comparison == Comparison::total) return false;
  return buffer.fill.kind != Fill::Kind::constant || static_cast<double>(count) >= long_sum_terms;
}

}  // namespace

Workspace::Workspace(Gpu& gpu, Problem problem) : gpu_(gpu), problem_(std::move(problem)) {
  require_enough_memory(problem_, gpu.info());
  for (const Buffer& buffer : problem_.buffers) {
    Slot& slot = slots_.emplace_back(problem_, buffer);
    place(slot, buffer.count, Placement::redzone);
  }
  // Done last, so that stored fills never take memory that a buffer needs.
  for (Slot& slot : slots_) {
    slot.contents.write(gpu, slot.address, slot.count);
    if (slot.buffer.texture) slot.texture.emplace(gpu, slot.buffer, slot.address);
  }
}

void Workspace::place(Slot& slot, std::int64_t count, Placement placement) {
  const std::int64_t bytes = compute_bytes(slot.buffer, count);
  if (!slot.memory || slot.memory->size() < bytes + 2 * guard_bytes) {
    slot.memory.emplace(bytes + 2 * guard_bytes, gpu_.info().index);
    ++generation_;
  }
  slot.count = count;
  slot.address = placement == Placement::redzone
                     ? slot.memory->begin() + guard_bytes
                     : slot.memory->end() - round_up(bytes, fenced_alignment);
}

std::vector<Address> Workspace::handles() const {
  std::vector<Address> handles;
  handles.reserve(slots_.size());
  for (const Slot& slot : slots_) {
    handles.push_back(slot.texture ? slot.texture->handle() : slot.address);
  }
  return handles;
}

Guard Workspace::make_guard(std::size_t buffer) const {
  const Slot& slot = slots_[buffer];
  return {.begin = slot.address,
          .end = slot.address + compute_bytes(slot.buffer, slot.count),
          .size = guard_bytes,
          .pattern = guard_pattern(buffer)};
}

void Workspace::write_integer_inputs(const Slot& slot, Inputs inputs) {
  // Floats hold integers exactly up to 2^24. The signs' sum is small enough to detect one omitted
  // term.
  const double expected_sum = inputs == Inputs::ones ? 1 << 23 : 1 << 20;
  Word seed = compute_seed(problem_, slot.buffer);
  for (const Column& column : list_columns(slot.buffer, slot.address, slot.count)) {
    if (!is_floating(column.scalar)) continue;
    const double mean = expected_sum / static_cast<double>(column.count);
    const Generator bernoulli{
        .kind = Generator::Kind::bernoulli,
        .seed = seed++,
        .span = inputs == Inputs::rotated_signs ? column.count / 3 : 0,
        .low = inputs == Inputs::ones ? 0.0 : -1.0,
        .high = inputs == Inputs::ones ? mean : (1 + std::min(mean, 0.5)) / 2};
    gpu_.run(Generate{column, {}, bernoulli}, column.count);
  }
}

void Workspace::thin_out(const Slot& slot) const {
  // `distance` is a multiple of most element sizes, so that complete elements are copied.
  constexpr std::size_t stretch = 4096;
  constexpr std::size_t distance = 48;
  CUDA_MEMCPY2D copy{};
  copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.srcDevice = slot.address + stretch / 2;
  copy.dstDevice = copy.srcDevice + distance;
  copy.srcPitch = copy.dstPitch = stretch;
  copy.WidthInBytes = stretch / 256;
  copy.Height = compute_bytes(slot.buffer, slot.count) / stretch;
  if (copy.Height > 0) check(cuMemcpy2DAsync(&copy, gpu_.stream()));
}

void Workspace::note_moves() {
  if (std::ranges::none_of(problem_.buffers, &Buffer::holds_pointers)) return;
  std::vector<Move> moves;
  for (const Slot& slot : slots_) {
    const auto begin = static_cast<Address>(slot.buffer.captured_at);
    moves.push_back({begin, begin + compute_bytes(slot.buffer, slot.count), slot.address});
  }
  const std::size_t bytes = moves.size() * sizeof(Move);
  if (!moves_) moves_ = Memory::on_device(static_cast<std::int64_t>(bytes));
  check(cuMemcpyHtoD(moves_->address(), moves.data(), bytes));
}

void Workspace::relocate(std::size_t buffer, Address copy) const {
  const Slot& slot = slots_[buffer];
  if (!slot.buffer.holds_pointers) return;
  const Word words = compute_bytes(slot.buffer, slot.count) / sizeof(Address);
  gpu_.run(Relocate{copy, words, moves_->address(), slots_.size()}, words);
}

WriteDetectionArgs Workspace::sift(WriteDetectionArgs::Step step, std::size_t buffer,
                                   const Memory& marks) const {
  const Slot& slot = slots_[buffer];
  const Word words = compute_bytes(slot.buffer, slot.count) / sizeof(Word);
  return {step,         compute_seed(problem_, slot.buffer),
          slot.address, slot.contents.stored(),
          words,        marks.address()};
}

void Workspace::spoil_before_checks(std::size_t buffer, Memory marks) {
  slots_[buffer].spoiled = std::move(marks);
  Buffer& described = problem_.buffers[buffer];
  if (!described.expected) described.expected = described.fill;
}

void Workspace::refill(std::size_t buffer) {
  Slot& slot = slots_[buffer];
  slot.contents.write(gpu_, slot.address, slot.count);
  relocate(buffer, slot.address);
}

void Workspace::reset(const Launch& launch, Placement placement, Inputs inputs) {
  restored_counts_.reset();
  for (std::size_t i = 0; i < slots_.size(); ++i) place(slots_[i], launch.counts[i], placement);
  note_moves();
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const Slot& slot = slots_[i];
    refill(i);
    if (inputs == Inputs::thinned && !slot.written && !slot.buffer.holds_pointers) thin_out(slot);
    if (inputs == Inputs::spoiled && slot.spoiled) {
      const WriteDetectionArgs poison = sift(WriteDetectionArgs::Step::poison, i, *slot.spoiled);
      gpu_.run(poison, poison.words);
    }
    if (inputs >= Inputs::signs && accepts_integer_inputs(slot.buffer, slot.count)) {
      write_integer_inputs(slot, inputs);
    }
    if (placement == Placement::redzone) gpu_.run(make_guard(i), 2 * guard_bytes);
  }
}

void Workspace::restore(const Launch& launch) {
  if (restored_counts_ != launch.counts) {
    reset(launch, Placement::redzone, Inputs::original);
    restored_counts_ = launch.counts;
    return;
  }
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    if (slots_[i].written) refill(i);
  }
}

void Workspace::set_variables(const LoadedKernel& kernel) const {
  kernel.reset_globals();
  for (const Slot& slot : slots_) {
    const auto* variable = slot.buffer.is_symbol ? kernel.symbol(slot.buffer.name) : nullptr;
    if (!variable || slot.buffer.fill.kind == Fill::Kind::initializer) continue;
    const auto& [address, room] = *variable;
    const std::int64_t bytes = compute_bytes(slot.buffer, slot.count);
    if (bytes > static_cast<std::int64_t>(room)) {
      throw LaunchFailure(
          Status::launch_error,
          fmt::format("the job gives {} bytes for '{}', which has {} in this variant", bytes,
                      slot.buffer.name, room));
    }
    gpu_.copy(address, slot.address, bytes);
  }
}

double Workspace::run(const LoadedKernel& kernel, const Launch& launch, double timeout) {
  set_variables(kernel);
  if (before_launch_) before_launch_();
  gpu_.record(start_);
  kernel.enqueue(launch, handles());
  gpu_.record(stop_);
  const double microseconds = gpu_.microseconds_between(start_, stop_, timeout);
  for (const Slot& slot : slots_) {
    const auto* variable = slot.buffer.is_symbol ? kernel.symbol(slot.buffer.name) : nullptr;
    if (variable)
      gpu_.copy(slot.address, variable->address, compute_bytes(slot.buffer, slot.count));
  }
  return microseconds;
}

std::vector<Word> Workspace::checksums() {
  constexpr std::size_t words_each = 3;  // The checksum, then the two overrun extents.
  const Address results = gpu_.clear_results(words_each * slots_.size());
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    Guard guard = make_guard(i);
    const Address sum = results + i * words_each * sizeof(Word);
    gpu_.run(Checksum{guard.begin, guard.end - guard.begin, sum}, (guard.end - guard.begin) / 16);
    guard.overrun_extents = sum + sizeof(Word);
    gpu_.run(guard, 2 * guard_bytes);
  }
  const std::span<const Word> words = gpu_.read_results(words_each * slots_.size());
  std::vector<Word> sums;
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const Word before = words[i * words_each + 1];
    const Word after = words[i * words_each + 2];
    if (before > 0 || after > 0) {
      throw LaunchFailure(
          Status::wrong_output,
          fmt::format("wrote up to {} bytes {} of '{}', which has {} elements",
                      after > 0 ? after : before, after > 0 ? "past the end" : "before the start",
                      slots_[i].buffer.name, slots_[i].count));
    }
    sums.push_back(words[i * words_each]);
  }
  return sums;
}

}  // namespace cutune::cuda
