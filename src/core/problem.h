// The data that every launch of one tuning run works on.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/kernel.h"
#include "core/scalar.h"
#include "core/value.h"

namespace cutune {

enum class CacheMode { cold, warm };

constexpr const char* get_name(CacheMode mode) { return mode == CacheMode::cold ? "cold" : "warm"; }

/// A buffer's contents before each launch, or its expected contents after the launch.
struct Fill {
  /// `initializer`: a `__device__` variable that keeps the initial value from its source.
  enum class Kind { random, constant, permutation, expression, file, bytes, initializer };
  Kind kind = Kind::random;
  std::vector<Value> numbers;  ///< A constant; or a random range, if the job specifies one.
  std::string text;            ///< An expression in `i`, a file's path, or the bytes themselves.
  std::string origin;          ///< The location in the job, for messages.
};

/// One scalar field of each element of a buffer.
struct Field {
  std::string name;  ///< Such as ".position.x"; empty where the element is a plain number.
  std::size_t offset = 0;
  Scalar scalar = Scalar::f32;
};

enum class Comparison { elements, total, none };

/// A number may differ from the expected one by `absolute + relative * |expected|`.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

struct TextureSampling {
  enum class Address { wrap, clamp, mirror, border };
  bool linear_filter = false;
  bool normalized_coordinates = false;
  bool normalized_values = false;
  Address address = Address::clamp;
};

struct Texture {
  std::vector<std::int64_t> size;  ///< Of a CUDA array. Empty for linear memory (tex1Dfetch).
  TextureSampling sampling;
};

struct Buffer {
  std::string name;
  std::size_t element_size = 0;
  std::vector<Field> fields;
  std::int64_t count = 0;  ///< For the baseline.
  bool is_const = false;
  bool is_symbol = false;  ///< The buffer is the `__constant__` or `__device__` variable `name`.
  std::optional<Texture> texture;
  Fill fill;
  std::optional<Fill> expected;  ///< Replaces the reference's output.
  Comparison comparison = Comparison::elements;
  std::optional<Tolerance> tolerance;
  /// The buffer's address in the captured program, or 0. A launch must not modify a captured
  /// buffer, unless `expected` is set.
  std::int64_t captured_at = 0;
  bool holds_pointers = false;  ///< Addresses in the captured program, which must be relocated.

  bool is_captured() const { return captured_at != 0; }
};

struct Problem {
  std::vector<Buffer> buffers;
  Scope scope;  ///< For evaluating fill expressions.
  std::uint64_t seed = 0;
  CacheMode cache = CacheMode::cold;
  /// The library of a native plugin, which owns its data and receives `scope` instead of buffers.
  std::string plugin;
};

/// Returns a double, since the size that a job requests may overflow an integer.
inline double total_bytes(const Problem& problem) {
  double bytes = 0;
  for (const Buffer& buffer : problem.buffers)
    bytes += static_cast<double>(buffer.count) * static_cast<double>(buffer.element_size);
  return bytes;
}

}  // namespace cutune
