#include "inject/capture/snapshot.h"

#include <algorithm>
#include <fstream>
#include <optional>

#include "inject/capture/capture_error.h"

namespace cutune::capture {
namespace {

// Each region adds cost to each replayed launch. Above this count, adjacent regions are merged.
constexpr std::size_t max_separate_count = 64;
constexpr CUdeviceptr max_gap_bytes = 4096;
// Small enough to stay in the CPU's cache between being copied and being read.
constexpr CUdeviceptr part_bytes = 4 << 20;

struct Attributes {
  unsigned memory_type = 0;
  unsigned is_managed = 0;
  CUdeviceptr reservation = 0;
  int device = 0;
};

/// All zero for an address that the driver does not know.
Attributes attributes_at(CUdeviceptr address) {
  Attributes found;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  std::array<void*, 4> into{&found.memory_type, &found.is_managed, &found.reservation,
                            &found.device};
  cuPointerGetAttributes(attributes.size(), attributes.data(), into.data(), address);
  return found;
}

}  // namespace

Snapshot::Snapshot(Store& store, CUmodule module, const std::vector<Variable>& variables,
                   const std::vector<std::string>& arguments, std::int64_t max_bytes)
    : store_(store), remaining_bytes_(max_bytes) {
  check(cuCtxGetDevice(&device_));
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);)
    mapped_.push_back(
        {std::stoull(line, nullptr, 16), std::stoull(&line[line.find('-') + 1], nullptr, 16)});
  if (mapped_.empty()) throw CaptureError("/proc/self/maps cannot be read");

  for (const Variable& variable : variables) {
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
    if (cuModuleGetGlobal(&address, &bytes, module, variable.name.c_str()) != CUDA_SUCCESS)
      continue;
    if (attributes_at(address).is_managed)
      throw CaptureError("its module has a variable in managed memory");
    add({address, address + bytes}, variable);
  }
  for (const std::string& argument : arguments)
    follow_pointers([&](const ChunkSink& take) { take(argument); });
  while (!unsearched_.empty()) {
    Block* block = unsearched_.back();
    unsearched_.pop_back();
    block->pointers = follow_pointers(get_contents({block}));
  }

  form_groups();
  for (const Group& group : groups_) {
    const auto& [range, variable, pointers] = *group.front();
    Region region{.address = static_cast<std::int64_t>(range.begin),
                  .bytes = static_cast<std::int64_t>(group.back()->range.end - range.begin),
                  .before = store.put(get_contents(group)),
                  .variable = variable.name,
                  .is_constant = variable.is_constant};
    for (const Block* block : group) region.pointers += block->pointers;
    regions_.push_back(std::move(region));
  }
}

void Snapshot::add(Range range, Variable variable) {
  remaining_bytes_ -= static_cast<std::int64_t>(range.end - range.begin);
  if (remaining_bytes_ < 0) throw CaptureError(max_size_exceeded_message);
  Block& block = blocks_[range.begin] = {range, std::move(variable)};
  unsearched_.push_back(&block);
}

const Snapshot::Block* Snapshot::block_at(CUdeviceptr address) const {
  const auto next = blocks_.upper_bound(address);
  if (next == blocks_.begin()) return nullptr;
  const Block& block = std::prev(next)->second;
  return address < block.range.end ? &block : nullptr;
}

/// Adds the allocation at `address`, if there is one.
Snapshot::Target Snapshot::reach(CUdeviceptr address) {
  if (block_at(address)) return Target::device;
  const Attributes attributes = attributes_at(address);
  if (attributes.is_managed) return Target::managed;
  if (attributes.memory_type == CU_MEMORYTYPE_HOST) return Target::host;
  const auto piece_at = [&](CUdeviceptr place) -> std::optional<Range> {
    CUdeviceptr base = 0;
    std::size_t bytes = 0;
    if (attributes_at(place).reservation != attributes.reservation ||
        cuMemGetAddressRange(&base, &bytes, place) != CUDA_SUCCESS)
      return std::nullopt;
    return Range{base, base + bytes};
  };
  std::optional<Range> range = attributes.memory_type ? piece_at(address) : std::nullopt;
  if (!range) return Target::nothing;
  if (attributes.device != device_) return Target::other_gpu;
  // An allocator that maps memory itself builds one array from several mappings.
  while (const auto piece = piece_at(range->begin - 1)) range->begin = piece->begin;
  while (const auto piece = piece_at(range->end)) range->end = piece->end;
  // The block that holds the module's variables is not one of the program's allocations.
  const auto next = blocks_.lower_bound(range->begin);
  if (next != blocks_.end() && next->first < range->end) return Target::nothing;
  add(*range, {});
  return Target::device;
}

/// Returns the number of words that point to device memory.
std::int64_t Snapshot::follow_pointers(const ChunkSource& contents) {
  std::map<Target, std::int64_t> found;
  const auto follow = [&](CUdeviceptr word) {
    const auto mapping = std::ranges::lower_bound(mapped_, word, {}, &Range::end);
    CUdeviceptr& known = known_numbers_[word % known_numbers_.size()];
    if (mapping == mapped_.end() || word < mapping->begin || word == known) return;
    Target target = reach(word);
    if (target == Target::nothing) target = reach(word - 1);  // `word` may be an end pointer.
    if (target == Target::nothing) known = word;
    ++found[target];
  };
  std::int64_t bytes = 0;
  contents([&](std::string_view part) {
    bytes += std::ssize(part);
    for_each_word(part, [&](CUdeviceptr word) {
      // No GPU memory lies in the first 4 GB, or above the 48 bits that a process has.
      if (word >> 48 == 0 && word >> 32 != 0) follow(word);
    });
  });
  const auto holds = [&](Target target) {
    return found[target] > 0 && !is_pointer_density_ambiguous(found[target], bytes);
  };
  if (holds(Target::managed)) throw CaptureError("it is given managed memory");
  if (holds(Target::host)) throw CaptureError("it is given mapped host memory");
  if (holds(Target::other_gpu)) throw CaptureError("it is given another GPU's memory");
  return found[Target::device];
}

std::int64_t Snapshot::count_pointers(const ChunkSource& contents) const {
  const CUdeviceptr lowest = blocks_.begin()->first;
  const CUdeviceptr span = blocks_.rbegin()->second.range.end - lowest;
  std::int64_t count = 0;
  contents([&](std::string_view part) {
    for_each_word(part, [&](CUdeviceptr word) {
      if (word - lowest <= span && (block_at(word) || block_at(word - 1))) ++count;
    });
  });
  return count;
}

void Snapshot::form_groups() {
  const Block* last = nullptr;
  for (const auto& [address, block] : blocks_) {
    const bool joins = blocks_.size() > max_separate_count && last && last->variable.name.empty() &&
                       block.variable.name.empty() && address - last->range.end <= max_gap_bytes;
    if (!joins) groups_.emplace_back();
    last = groups_.back().emplace_back(&block);
  }
  if (groups_.size() > max_regions)
    throw CaptureError("it reaches more than " + std::to_string(max_regions) +
                       " separate allocations");
}

/// Reread from the GPU each time, with zeros between the blocks.
ChunkSource Snapshot::get_contents(const Group& group) {
  return [this, group](const ChunkSink& take) {
    CUdeviceptr at = group.front()->range.begin;
    for (const Block* block : group) {
      const auto [begin, end] = block->range;
      if (at < begin) take(std::string(begin - at, '\0'));
      for (at = begin; at < end; at += part_.size()) {
        part_.resize(std::min(end - at, part_bytes));
        check(cuMemcpyDtoH(part_.data(), at, part_.size()));
        take(part_);
      }
    }
  };
}

std::vector<Region> Snapshot::finish() {
  for (std::size_t i = 0; i < regions_.size(); ++i) {
    Region& region = regions_[i];
    const ChunkSource contents = get_contents(groups_[i]);
    region.after = store_.put(contents);
    if (region.after != region.before)
      region.pointers = std::max(region.pointers, count_pointers(contents));
  }
  return std::move(regions_);
}

}  // namespace cutune::capture
