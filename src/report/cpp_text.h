// Escapes users' names and values for C++ source, so that they cannot inject code.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "core/value.h"

namespace cutune {

std::string string_literal(std::string_view text);

/// Returns the valid identifier closest to `name` that is not in `taken`, and adds it to `taken`.
std::string make_unique_identifier(std::string_view name, std::set<std::string>& taken);

/// From narrowest to widest: each can hold the values of those before it.
enum class CppType { boolean, integer, real, text };

CppType get_cpp_type(const Value& value);
std::string_view get_name(CppType type);
std::string format_literal(const Value& value, CppType type);

}  // namespace cutune
