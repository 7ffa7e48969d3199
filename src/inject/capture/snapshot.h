// The device memory that one launch can reach. The GPU must be idle while a Snapshot reads it.
#pragma once

#include <cuda.h>

#include <array>
#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/capture_index.h"
#include "inject/capture/modules.h"
#include "inject/capture/store.h"

namespace cutune::capture {

/// Its methods throw CaptureError.
class Snapshot {
 public:
  /// Stores the module's variables, and every allocation reachable from `variables` or `arguments`.
  Snapshot(Store& store, CUmodule module, const std::vector<Variable>& variables,
           const std::vector<std::string>& arguments, std::int64_t max_bytes);

  /// After the launch: stores the same memory again.
  std::vector<Region> finish();

 private:
  struct Range {
    CUdeviceptr begin = 0;
    CUdeviceptr end = 0;
  };
  struct Block {
    Range range;
    Variable variable;
    std::int64_t pointers = 0;
  };
  /// The blocks of one region.
  using Group = std::vector<const Block*>;
  enum class Target { nothing, device, managed, host, other_gpu };

  void add(Range range, Variable variable);
  const Block* block_at(CUdeviceptr address) const;
  Target reach(CUdeviceptr address);
  std::int64_t follow_pointers(const ChunkSource& contents);
  std::int64_t count_pointers(const ChunkSource& contents) const;
  void form_groups();
  ChunkSource get_contents(const Group& group);

  Store& store_;
  std::int64_t remaining_bytes_;
  CUdevice device_ = 0;
  std::string part_;
  std::vector<Range> mapped_;  ///< The process's mapped ranges, including the GPU's.
  std::array<CUdeviceptr, 4093> known_numbers_{};  ///< Recent non-address words.
  std::map<CUdeviceptr, Block> blocks_;            ///< By start address.
  std::vector<Block*> unsearched_;
  std::vector<Group> groups_;
  std::vector<Region> regions_;  ///< One for each group.
};

/// Calls `visit` with each aligned 8-byte word.
template <typename Visit>
void for_each_word(std::string_view bytes, Visit visit) {
  for (std::size_t at = 0; at + sizeof(CUdeviceptr) <= bytes.size(); at += sizeof(CUdeviceptr)) {
    CUdeviceptr word = 0;
    std::memcpy(&word, &bytes[at], sizeof word);
    visit(word);
  }
}

}  // namespace cutune::capture
