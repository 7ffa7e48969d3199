// C++ types as the CUDA compiler lays them out.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/scalar.h"

namespace cutune {

struct Member;

struct Type {
  enum class Kind {
    scalar,   ///< Enums are their underlying integer.
    pointer,  ///< One member: the pointee.
    array,    ///< One member: the element. The length is `size / element.size`.
    record,   ///< A struct or a vector type such as float4: one member for each field.
    opaque,   ///< void, or a class whose fields could not be listed.
  };
  Kind kind = Kind::opaque;
  std::string name;  ///< As C++ spells it, for messages.
  std::size_t size = 0;
  bool is_const = false;
  Scalar scalar = Scalar::u8;
  std::vector<Member> members;

  /// The pointee type of a pointer, or the element type of an array.
  const Type& element() const;
  /// `float` for `float[4][4]`, and for `float`.
  const Type& without_arrays() const {
    return kind == Kind::array ? element().without_arrays() : *this;
  }
};

/// A field of a struct, a parameter of a kernel, or a `__constant__` or `__device__` variable.
struct Member {
  std::string name;  ///< Empty for a parameter that the source does not name.
  std::size_t offset = 0;
  Type type;
};

inline const Type& Type::element() const { return members.front().type; }

/// A built-in type by its C++, CUDA or NumPy name: "unsigned int", "__half", "float4", "int32".
std::optional<Type> builtin_type(std::string_view name);

std::string_view get_name(Scalar scalar);

}  // namespace cutune
