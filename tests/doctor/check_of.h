#pragma once

#include "support/project.h"

namespace cutune::test {

/// "STATUS: what was found. The advice", from the output of `doctor --json`.
inline std::string find_check(const Outcome& outcome, const std::string& subject) {
  const Json document = outcome.json();
  for (const Json& check : document.at("checks")) {
    if (check["subject"] != subject) continue;
    return fmt::format("{}: {}. {}", check.value("status", ""), check.value("found", ""),
                       check.value("advice", ""));
  }
  return "not checked";
}

}  // namespace cutune::test
