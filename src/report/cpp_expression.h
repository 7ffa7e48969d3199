// A job's expression as constexpr C++17.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/value.h"

namespace cutune {

/// For each name that is known only at lookup: C++ of the type `Value` of `cpp_arithmetic.h`.
using CppBindings = std::map<std::string, std::string>;

/// Returns a C++ expression of type `Value` of `cpp_arithmetic.h`, made only of that file's
/// functions, numeric literals and `bindings`. Names in `constants` are folded, unless `bindings`
/// has them too. Returns nullopt if `text` does not parse, or needs an unknown name or an operation
/// with no translation.
std::optional<std::string> translate_expression(const std::string& text, const Scope& constants,
                                                const CppBindings& bindings);

}  // namespace cutune
