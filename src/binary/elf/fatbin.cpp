#include "binary/elf/fatbin.h"

#include <tuple>

namespace cutune::binary {
namespace {

constexpr std::uint32_t magic = 0xba55ed50;
constexpr std::size_t min_entry_header_bytes = 64;

template <typename Number>
Number read_number(std::string_view bytes, std::size_t offset) {
  Number number = 0;
  bytes.copy(reinterpret_cast<char*>(&number), sizeof number, offset);
  return number;
}

template <typename Number>
void append_number(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

/// The entry that the driver prefers among those that `fits` accepts.
template <typename Fits>
const FatbinEntry* find_newest(const std::vector<FatbinEntry>& entries, const Fits& fits) {
  const FatbinEntry* newest = nullptr;
  for (const FatbinEntry& entry : entries) {
    if (fits(entry) &&
        (!newest || std::tie(entry.architecture, entry.is_architecture_specific) >
                        std::tie(newest->architecture, newest->is_architecture_specific)))
      newest = &entry;
  }
  return newest;
}

}  // namespace

std::uint64_t get_fatbin_size(std::string_view header) {
  if (header.size() < fatbin_header_bytes || read_number<std::uint32_t>(header, 0) != magic ||
      read_number<std::uint16_t>(header, 6) != fatbin_header_bytes)
    return 0;
  return fatbin_header_bytes + read_number<std::uint64_t>(header, 8);
}

std::vector<FatbinEntry> list_fatbin_entries(std::string_view fatbin) {
  using Compression = FatbinEntry::Compression;
  std::vector<FatbinEntry> entries;
  const std::uint64_t size = get_fatbin_size(fatbin);
  if (size < fatbin_header_bytes) return entries;
  std::string_view rest = fatbin.substr(fatbin_header_bytes, size - fatbin_header_bytes);
  while (rest.size() >= min_entry_header_bytes) {
    const auto kind = read_number<std::uint16_t>(rest, 0);
    const auto header_bytes = read_number<std::uint32_t>(rest, 4);
    const auto padded_bytes = read_number<std::uint64_t>(rest, 8);
    const auto flags = read_number<std::uint64_t>(rest, 40);
    if (header_bytes < min_entry_header_bytes || header_bytes > rest.size() ||
        padded_bytes > rest.size() - header_bytes)
      break;
    FatbinEntry& entry =
        entries.emplace_back(FatbinEntry{.is_ptx = kind == 1,
                                         .is_cubin = kind == 2,
                                         .architecture = read_number<std::uint16_t>(rest, 28),
                                         .is_architecture_specific = (flags & 0x100000) != 0,
                                         .compression = (flags & 0x8000) != 0   ? Compression::zstd
                                                        : (flags & 0x2000) != 0 ? Compression::lz4
                                                                                : Compression::none,
                                         .uncompressed_bytes = read_number<std::uint64_t>(rest, 56),
                                         .payload = rest.substr(header_bytes, padded_bytes),
                                         .bytes = rest.substr(0, header_bytes + padded_bytes)});
    if (entry.compression != Compression::none)
      entry.payload = entry.payload.substr(0, read_number<std::uint32_t>(rest, 16));
    rest.remove_prefix(entry.bytes.size());
  }
  return entries;
}

const FatbinEntry* find_running_ptx(const std::vector<FatbinEntry>& entries, int architecture) {
  const auto can_run = [&](const FatbinEntry& entry) {
    return entry.is_architecture_specific ? entry.architecture == architecture
                                          : entry.architecture <= architecture;
  };
  const FatbinEntry* cubin = find_newest(entries, [&](const FatbinEntry& entry) {
    return entry.is_cubin && can_run(entry) && entry.architecture / 10 == architecture / 10;
  });
  // PTX for another architecture may have been compiled from other branches of __CUDA_ARCH__.
  return find_newest(entries, [&](const FatbinEntry& entry) {
    return entry.is_ptx && can_run(entry) &&
           (!cubin || (entry.architecture == cubin->architecture &&
                       entry.is_architecture_specific == cubin->is_architecture_specific));
  });
}

std::string make_fatbin(const FatbinEntry& entry) {
  std::string fatbin;
  append_number(fatbin, magic);
  append_number(fatbin, std::uint16_t{1});
  append_number(fatbin, std::uint16_t{fatbin_header_bytes});
  append_number(fatbin, std::uint64_t{entry.bytes.size()});
  return fatbin.append(entry.bytes);
}

}  // namespace cutune::binary
