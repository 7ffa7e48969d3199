#include "core/data_file.h"

#include <array>
#include <charconv>
#include <cstring>
#include <fstream>
#include <string>
#include <string_view>
#include <utility>

#include "support/error.h"

namespace cutune {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";
constexpr std::size_t max_header_length = 1 << 16;

constexpr auto npy_types = std::to_array<std::pair<std::string_view, Scalar>>({
    {"b1", Scalar::boolean},
    {"i1", Scalar::i8},
    {"u1", Scalar::u8},
    {"i2", Scalar::i16},
    {"u2", Scalar::u16},
    {"i4", Scalar::i32},
    {"u4", Scalar::u32},
    {"i8", Scalar::i64},
    {"u8", Scalar::u64},
    {"f2", Scalar::f16},
    {"f4", Scalar::f32},
    {"f8", Scalar::f64},
    {"c8", Scalar::f32},
    {"c16", Scalar::f64},
});

/// `header` is a Python dict. Returns its suffix from the start of the value of `key`.
std::string_view get_value(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  const std::size_t start = colon == header.npos ? colon : header.find_first_not_of(' ', colon + 1);
  return start == header.npos ? "" : header.substr(start);
}

struct Shape {
  double elements = 1;
  int long_axes = 0;
};

Shape get_shape(std::string_view header) {
  std::string_view text = get_value(header, "shape");
  text = text.substr(0, text.find(')'));
  Shape shape;
  for (std::size_t at = 0; (at = text.find_first_of("0123456789", at)) != text.npos;) {
    double length = 0;
    at = std::from_chars(&text[at], text.data() + text.size(), length).ptr - text.data();
    shape.elements *= length;
    shape.long_axes += length > 1;
  }
  return shape;
}

DataFile inspect_npy(std::string_view head, std::int64_t file_bytes, const std::string& name) {
  const std::size_t length_at = npy_magic.size() + 2;
  const std::size_t length_size = head.size() > 6 && head[6] == 1 ? 2 : 4;
  std::uint32_t length = 0;
  if (head.size() >= length_at + length_size) std::memcpy(&length, &head[length_at], length_size);
  const std::size_t offset = length_at + length_size + length;
  if (offset > head.size()) throw InputError("{}: its .npy header is cut off or too long", name);
  const std::string_view header = head.substr(length_at + length_size, length);

  std::string_view type = get_value(header, "descr");
  type = type.size() < 4 ? "?" : type.substr(1, type.find_first_of("'\"", 1) - 1);
  if (type.starts_with('>')) {
    throw InputError("{} is big-endian; save it with astype('<{}')", name, type.substr(1));
  }
  const Shape shape = get_shape(header);
  if (get_value(header, "fortran_order").starts_with("True") && shape.long_axes > 1) {
    throw InputError("{} is in Fortran order; save it with ravel(order='C') or ravel(order='F')",
                     name);
  }
  for (const auto& [code, scalar] : npy_types) {
    if (type.empty() || type.substr(1) != code) continue;
    const std::size_t item_size = get_byte_size(scalar) * (code.starts_with('c') ? 2 : 1);
    const std::int64_t bytes = file_bytes - static_cast<std::int64_t>(offset);
    const double promised = shape.elements * static_cast<double>(item_size);
    if (promised != static_cast<double>(bytes)) {
      throw InputError("{} has {} bytes of data, but its shape needs {:.0f}", name, bytes,
                       promised);
    }
    return {static_cast<std::int64_t>(offset), bytes, scalar};
  }
  throw InputError("{} does not hold plain numbers; write records as raw bytes, with tofile()",
                   name);
}

}  // namespace

DataFile inspect_data_file(const std::filesystem::path& path) {
  std::error_code error;
  const auto size = static_cast<std::int64_t>(std::filesystem::file_size(path, error));
  if (error) throw InputError("cannot read {}: {}", path.string(), error.message());
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError("cannot read {}: {}", path.string(), std::strerror(errno));
  std::string head(max_header_length, '\0');
  head.resize(file.read(head.data(), max_header_length).gcount());
  if (head.starts_with(npy_magic)) return inspect_npy(head, size, path.string());
  if (path.extension() == ".npy" || path.extension() == ".npz") {
    throw InputError("{} is not a .npy file; write one array with numpy.save()", path.string());
  }
  return {.bytes = size};
}

}  // namespace cutune
