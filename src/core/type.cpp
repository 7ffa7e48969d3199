#include "core/type.h"

#include <algorithm>
#include <array>

namespace cutune {
namespace {

struct Spelling {
  std::string_view name;
  Scalar scalar;
};

// The first spelling of each scalar is the one that messages use.
constexpr auto spellings = std::to_array<Spelling>({
    {"bool", Scalar::boolean},
    {"signed char", Scalar::i8},
    {"char", Scalar::i8},
    {"int8", Scalar::i8},
    {"unsigned char", Scalar::u8},
    {"uchar", Scalar::u8},
    {"uint8", Scalar::u8},
    {"short", Scalar::i16},
    {"int16", Scalar::i16},
    {"unsigned short", Scalar::u16},
    {"ushort", Scalar::u16},
    {"uint16", Scalar::u16},
    {"int", Scalar::i32},
    {"int32", Scalar::i32},
    {"unsigned int", Scalar::u32},
    {"unsigned", Scalar::u32},
    {"uint", Scalar::u32},
    {"uint32", Scalar::u32},
    {"long long", Scalar::i64},
    {"long", Scalar::i64},
    {"longlong", Scalar::i64},
    {"int64", Scalar::i64},
    {"unsigned long long", Scalar::u64},
    {"unsigned long", Scalar::u64},
    {"ulong", Scalar::u64},
    {"ulonglong", Scalar::u64},
    {"uint64", Scalar::u64},
    {"size", Scalar::u64},
    {"half", Scalar::f16},
    {"__half", Scalar::f16},
    {"bfloat16", Scalar::bf16},
    {"__nv_bfloat16", Scalar::bf16},
    {"bf16", Scalar::bf16},
    {"float", Scalar::f32},
    {"float32", Scalar::f32},
    {"double", Scalar::f64},
    {"float64", Scalar::f64},
});

std::optional<Type> scalar_type(std::string_view name) {
  const auto* found = std::ranges::find(spellings, name, &Spelling::name);
  if (found == spellings.end()) return std::nullopt;
  return Type{.kind = Type::Kind::scalar,
              .name = std::string(get_name(found->scalar)),
              .size = get_byte_size(found->scalar),
              .scalar = found->scalar};
}

Type vector_type(std::string_view name, const Type& lane, std::size_t lanes) {
  Type type{.kind = Type::Kind::record, .name = std::string(name), .size = lanes * lane.size};
  for (std::size_t i = 0; i < lanes; ++i) {
    type.members.push_back({std::string(1, "xyzw"[i]), i * lane.size, lane});
  }
  return type;
}

}  // namespace

std::optional<Type> builtin_type(std::string_view name) {
  if (name.ends_with("_t")) name.remove_suffix(2);
  if (auto type = scalar_type(name)) return type;
  if (name == "dim3") return vector_type(name, *scalar_type("uint"), 3);
  // CUDA 13 names the alignment of 32-byte vectors: double4_16a, double4_32a.
  std::string_view stem = name;
  if (stem.ends_with("_16a") || stem.ends_with("_32a")) stem.remove_suffix(4);
  if (stem.empty() || stem.back() < '1' || stem.back() > '4') return std::nullopt;
  const auto lane = scalar_type(stem.substr(0, stem.size() - 1));
  if (!lane) return std::nullopt;
  return vector_type(name, *lane, stem.back() - '0');
}

std::string_view get_name(Scalar scalar) {
  return std::ranges::find(spellings, scalar, &Spelling::scalar)->name;
}

}  // namespace cutune
