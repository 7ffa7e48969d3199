// The contents of a capture. docs/capture.md describes its directory.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/launch.h"

namespace cutune::capture {

constexpr int format_version = 1;
constexpr const char* index_name = "cutune-capture.json";
constexpr std::size_t max_regions = 1024;

/// An allocation, or a variable of the kernel's module.
struct Region {
  std::int64_t address = 0;  ///< In the program.
  std::int64_t bytes = 0;
  std::string before;  ///< A file of the data directory.
  std::string after;
  std::int64_t pointers = 0;  ///< The number of 8-byte words that point into some region.
  std::string variable;       ///< The name in the cubin, if the region is a variable.
  bool is_constant = false;
};

/// One launch, with the memory that it could access, before and after it ran.
struct Recording {
  std::int64_t launch = 1;  ///< The 1-based index among the kernel's launches.
  std::string code;         ///< The file that holds the module's cubin.
  std::string architecture;
  LaunchShape shape;
  KernelResources resources;
  std::vector<std::string> arguments;  ///< The bytes of each argument.
  std::vector<Region> memory;          ///< Sorted by address.
  /// The file that holds the module's PTX, as a fatbin with one entry. Empty if it has none.
  std::string ptx;
  std::string library;  ///< The file name of the shared library that holds the module, if any.
};

/// Replaces each device address in `DistinctLaunch::arguments`, so that launches that differ only
/// in their buffers are listed once.
constexpr std::int64_t pointer_placeholder = 0x7fff'5054'5221'0000;
constexpr std::size_t max_distinct_launch_count = 512;

/// The launches of a kernel that have one shape and the same scalar arguments.
struct DistinctLaunch {
  LaunchShape shape;
  /// Empty for the kernel node of a graph, whose arguments were not seen.
  std::vector<std::string> arguments;
  /// Empty, or for each argument a mask that is non-zero at the bytes that varied.
  std::vector<std::string> varying_bytes;
  std::int64_t count = 0;
};

struct Kernel {
  std::string symbol;
  std::int64_t launches = 0;
  std::int64_t gpu_ns = 0;  ///< Total over all launches.
  Dim3 block{1, 1, 1};      ///< Of the recorded launch, or else the first.
  Dim3 grid{1, 1, 1};
  std::optional<Recording> recording;
  std::string reason;  ///< Why there is no recording.
  std::vector<DistinctLaunch> distinct_launches;
  /// False past `max_distinct_launch_count`, and in a capture by cutune 0.1.0.
  bool lists_every_launch = false;
};

struct Capture {
  std::string data;  ///< The name of the data directory, which is next to the index.
  std::vector<Kernel> kernels;
};

/// The text of an index.
std::string serialize_index(const Capture& capture);

/// "a::b<c::d>" becomes "b<d>".
std::string without_namespaces(const std::string& name);

/// Among millions of numbers, one or two may equal an address by chance. A pointer table is denser.
constexpr bool is_pointer_density_ambiguous(std::int64_t pointers, std::int64_t bytes) {
  constexpr std::int64_t sparse_bytes = 64 << 10;
  return pointers > 0 && bytes / pointers > sparse_bytes;
}

/// The settings that `cutune capture` passes to the injected library.
struct Settings {
  static constexpr const char* variable = "CUTUNE_CAPTURE";

  std::string directory;  ///< For data files, and for an index from each process.
  std::vector<std::string> only;
  std::vector<std::string> skip;
  std::int64_t launch = 1;
  std::int64_t max_bytes = 4'000'000'000;
  double timeout = 10;  ///< Seconds.

  std::string encode() const;
  static Settings decode(const std::string& text);
};

}  // namespace cutune::capture
