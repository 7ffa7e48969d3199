#pragma once

#include <string_view>

#include "space/expr/node.h"

namespace cutune::language {

/// Returns the syntax tree of `text`, with slots not yet assigned. Throws EvaluationError.
Node parse(std::string_view text);

}  // namespace cutune::language
