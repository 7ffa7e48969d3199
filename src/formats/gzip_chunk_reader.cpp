#include "formats/gzip_chunk_reader.h"

#include <zlib.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "support/error.h"

namespace cutune {
namespace {

constexpr std::size_t mebibyte = 1 << 20;
constexpr std::size_t piece_bytes = 1024 * JsonLimits::block_bytes;
/// The size that can be checked against the other limits within a second.
constexpr std::size_t max_bytes = 1024 * mebibyte;
/// Measurements compress by some tens of times at most, a decompression bomb by about 1000 times.
constexpr std::size_t max_expansion = 200;
constexpr std::size_t bytes_in_a_stretch = 8 * mebibyte;
/// A few bytes of text can allocate a whole trial in memory.
constexpr std::size_t values_in_a_stretch = 200'000;

void check_length(std::uintmax_t bytes) {
  if (bytes > max_bytes) throw InputError("It holds more than {} MiB.", max_bytes / mebibyte);
}

/// The uncompressed length modulo 4 GiB, from gzip's last four bytes. 0 for any other file.
std::uintmax_t stated_length(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (file.get() != 0x1f || file.get() != 0x8b) return 0;
  std::array<unsigned char, 4> bytes{};
  file.seekg(-std::ssize(bytes), std::ios::end);
  file.read(reinterpret_cast<char*>(bytes.data()), bytes.size());
  std::uintmax_t length = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) length |= std::uintmax_t{bytes[i]} << 8 * i;
  return length;
}

void check_length_unread(const std::filesystem::path& path) {
  std::error_code unsized;
  const std::uintmax_t bytes = file_size(path, unsized);
  if (unsized) return;
  check_length(bytes);
  // A truncated file ends in arbitrary bytes, so only a plausible length is trusted.
  const std::uintmax_t stated = stated_length(path);
  if (stated > max_bytes && stated <= max_expansion * bytes) {
    throw InputError(
        "It unpacks to more than {} MiB, or was cut short. If it was, unpack it with zcat first.",
        max_bytes / mebibyte);
  }
}

gzFile open_text(const std::filesystem::path& path) {
  check_length_unread(path);
  gzFile file = gzopen(path.c_str(), "rbe");
  if (!file) throw InputError("{}.", std::strerror(errno));
  return file;
}

}  // namespace

GzipChunkReader::GzipChunkReader(const std::filesystem::path& path, JsonLimits limits)
    : file_(open_text(path)), limits_(limits), piece_(piece_bytes) {}

GzipChunkReader::~GzipChunkReader() { gzclose(file_); }

std::span<char> GzipChunkReader::read_chunk() {
  const int count = gzread(file_, piece_.data(), piece_bytes);
  if (count < 0) {
    int code = Z_OK;
    gzerror(file_, &code);
    throw InputError("{}.", code == Z_ERRNO ? std::strerror(errno) : "Its gzip data is damaged");
  }
  const std::span piece = std::span(piece_).first(count);
  const std::string_view text(piece.data(), piece.size());
  if (bytes_ == 0 && (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")))
    throw InputError("It is UTF-16 text. Save it as UTF-8.");
  bytes_ += piece.size();
  check_length(bytes_);
  limits_.check(text);
  check_expansion();
  return piece;
}

void GzipChunkReader::check_expansion() {
  const std::size_t unpacked = bytes_ - stretch_.start;
  const std::size_t values = limits_.values() - stretch_.values_before;
  if (unpacked <= bytes_in_a_stretch && values <= values_in_a_stretch) return;
  const z_off_t packed_end = gzoffset(file_);
  if (packed_end < 0) return;  // A pipe has no offset.
  if (unpacked > max_expansion * (packed_end - stretch_.packed_start)) {
    throw InputError(
        "It unpacks to more than {} times its size. If you trust it, unpack it with gunzip first.",
        max_expansion);
  }
  stretch_ = {bytes_, static_cast<std::size_t>(packed_end), limits_.values()};
}

}  // namespace cutune
