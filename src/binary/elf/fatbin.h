// The container in which nvcc embeds a module's cubins and PTX. NVIDIA does not document its
// layout.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cutune::binary {

struct FatbinEntry {
  enum class Compression : std::uint8_t { none, lz4, zstd };

  bool is_ptx = false;
  bool is_cubin = false;
  int architecture = 0;                   ///< 90 for sm_90 and compute_90.
  bool is_architecture_specific = false;  ///< As sm_90a is.
  Compression compression = Compression::none;
  std::uint64_t uncompressed_bytes = 0;
  std::string_view payload;
  std::string_view bytes;  ///< With its header.
};

constexpr std::size_t fatbin_header_bytes = 16;

/// The size of the fatbin that starts with `header`, or 0 if it is none.
std::uint64_t get_fatbin_size(std::string_view header);

/// Stops at the first entry that is damaged. The bytes must outlive the result.
std::vector<FatbinEntry> list_fatbin_entries(std::string_view fatbin);

/// The PTX of the code that the driver runs on a GPU of this architecture: the source of the cubin
/// that it picks or, with none that fits, what it compiles. Null if the fatbin lacks that PTX.
const FatbinEntry* find_running_ptx(const std::vector<FatbinEntry>& entries, int architecture);

/// A fatbin with only this entry.
std::string make_fatbin(const FatbinEntry& entry);

}  // namespace cutune::binary
