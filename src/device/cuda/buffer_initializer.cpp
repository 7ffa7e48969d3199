#include "device/cuda/buffer_initializer.h"

#include <algorithm>
#include <cstring>

#include "core/encoding.h"
#include "device/api/host_fill.h"

namespace cutune::cuda {
namespace {

// An expression is evaluated on all cores. A file chunk should fit in the CPU cache.
constexpr std::int64_t expression_part_bytes = 64 << 20;
constexpr std::int64_t file_part_bytes = 4 << 20;
// Small enough to be a safe index or loop count, and to sum without overflow.
constexpr Word default_integers = 16;

std::size_t field_bytes(const Buffer& buffer) {
  std::size_t bytes = 0;
  for (const Field& field : buffer.fields) bytes += get_byte_size(field.scalar);
  return bytes;
}

}  // namespace

std::vector<Column> list_columns(const Buffer& buffer, Address address, std::int64_t count) {
  const Scalar first = buffer.fields.front().scalar;
  if (field_bytes(buffer) == buffer.element_size &&
      std::ranges::all_of(buffer.fields, [&](const Field& f) { return f.scalar == first; })) {
    return {{address, get_byte_size(first), count * buffer.fields.size(), first}};
  }
  std::vector<Column> columns;
  columns.reserve(buffer.fields.size());
  for (const Field& field : buffer.fields) {
    columns.push_back(
        {address + field.offset, buffer.element_size, static_cast<Word>(count), field.scalar});
  }
  return columns;
}

Word compute_seed(const Problem& problem, const Buffer& buffer) {
  return std::hash<std::string>()(std::to_string(problem.seed) + ' ' + buffer.name);
}

Generator BufferInitializer::make_generator(Scalar scalar, Word seed) const {
  using Kind = Generator::Kind;
  if (fill_.kind == Fill::Kind::permutation) return {.kind = Kind::permutation, .seed = seed};
  if (fill_.kind == Fill::Kind::constant) {
    Generator constant{.kind = Kind::constant};
    const std::string bytes = encode(fill_.numbers.front(), scalar, fill_.origin);
    std::memcpy(&constant.bits, bytes.data(), bytes.size());
    return constant;
  }
  Generator uniform{.kind = Kind::uniform,
                    .seed = seed,
                    .span = scalar == Scalar::boolean ? 2 : default_integers,
                    .low = -1,
                    .high = 1};
  if (fill_.numbers.empty()) return uniform;
  if (is_floating(scalar)) {
    uniform.low = as_number(fill_.numbers[0], fill_.origin);
    uniform.high = as_number(fill_.numbers[1], fill_.origin);
  } else {
    uniform.bits = as_integer(fill_.numbers[0], fill_.origin);
    uniform.span = as_integer(fill_.numbers[1], fill_.origin) - uniform.bits;
  }
  return uniform;
}

void BufferInitializer::store(std::int64_t count) {
  stored_.reset();
  stored_ = Memory::allocate_with_host_fallback(compute_bytes(buffer_, count));
  const std::int64_t part_bytes =
      fill_.kind == Fill::Kind::expression ? expression_part_bytes : file_part_bytes;
  const std::int64_t step = part_bytes / compute_bytes(buffer_, 1) + 1;
  std::vector<char> part;
  for (std::int64_t first = 0; first < count; first += step) {
    part.resize(compute_bytes(buffer_, std::min(step, count - first)));
    make_on_host(fill_, buffer_, problem_.scope, first, part);
    check(cuMemcpy(stored_->address() + compute_bytes(buffer_, first),
                   reinterpret_cast<Address>(part.data()), part.size()));
  }
  stored_count_ = count;
}

void BufferInitializer::write(Gpu& gpu, Address address, std::int64_t count, Copies copies) {
  const auto bytes = static_cast<Word>(compute_bytes(buffer_, count));
  if (count == 0 || copies.count == 0) return;
  if (is_made_on_host(fill_)) {
    if (count > stored_count_) store(count);
    return gpu.run(Replicate{stored_->address(), address, bytes, copies}, bytes / 16);
  }
  if (field_bytes(buffer_) < buffer_.element_size) {
    // Padding must not differ between launches: checksums cover it.
    gpu.run(Generate{{address, 1, bytes, Scalar::u8}, copies, {Generator::Kind::constant}}, bytes);
  }
  Word seed = compute_seed(problem_, buffer_);
  for (const Column& column : list_columns(buffer_, address, count)) {
    gpu.run(Generate{column, copies, make_generator(column.scalar, seed++)}, column.count);
  }
}

}  // namespace cutune::cuda
