#include "binary/elf/module_image.h"

#include <lz4.h>
#include <zstd.h>

#include "binary/elf/cubin.h"
#include "binary/elf/fatbin.h"

namespace cutune::binary {
namespace {

constexpr std::uint64_t max_ptx_bytes = 256 << 20;

std::optional<std::string> decompress(const FatbinEntry& entry) {
  const std::string_view payload = entry.payload;
  if (entry.compression == FatbinEntry::Compression::none) return std::string(payload);
  if (entry.uncompressed_bytes > max_ptx_bytes || payload.size() > max_ptx_bytes)
    return std::nullopt;
  std::string text;
  bool is_damaged = false;
  // Only the pages that are written take memory, should the header overstate the size.
  text.resize_and_overwrite(entry.uncompressed_bytes, [&](char* output, std::size_t) {
    if (entry.compression == FatbinEntry::Compression::zstd) {
      const std::size_t size =
          ZSTD_decompress(output, entry.uncompressed_bytes, payload.data(), payload.size());
      is_damaged = ZSTD_isError(size) != 0;
      return is_damaged ? 0 : size;
    }
    const int size = LZ4_decompress_safe(payload.data(), output, static_cast<int>(payload.size()),
                                         static_cast<int>(entry.uncompressed_bytes));
    is_damaged = size < 0;
    return is_damaged ? 0 : static_cast<std::size_t>(size);
  });
  return is_damaged ? std::nullopt : std::optional(std::move(text));
}

/// Each record has a format byte, an attribute byte and 16 bits, which for format 4 are the length
/// of the data that follows.
bool has_attribute(std::string_view records, char attribute) {
  constexpr char sized_format = 4;
  constexpr std::size_t header_bytes = 4;
  while (records.size() >= header_bytes) {
    if (records[1] == attribute) return true;
    std::uint16_t data_bytes = 0;
    if (records[0] == sized_format) std::memcpy(&data_bytes, &records[2], sizeof data_bytes);
    records.remove_prefix(std::min(header_bytes + data_bytes, records.size()));
  }
  return false;
}

}  // namespace

std::optional<std::string> extract_ptx(std::string_view image) {
  std::optional<std::string> text;
  if (get_fatbin_size(image) == 0) {
    text = image;
  } else if (const auto entries = list_fatbin_entries(image);
             !entries.empty() && entries[0].is_ptx) {
    text = decompress(entries[0]);
  }
  if (text) text->resize(std::min(text->find('\0'), text->size()));
  return text;
}

bool has_required_block(std::string_view cubin, std::string_view kernel_symbol) {
  constexpr char required_block_attribute = 0x10;
  try {
    const Cubin file(cubin);
    const std::string name = ".nv.info." + std::string(kernel_symbol);
    return std::ranges::any_of(file.sections(), [&](const Elf64_Shdr& section) {
      return file.name(section) == name &&
             has_attribute(file.contents(section), required_block_attribute);
    });
  } catch (const std::out_of_range&) {
    return false;
  }
}

}  // namespace cutune::binary
