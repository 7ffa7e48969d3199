#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "support/error.h"

namespace cutune::test {

/// For `EXPECT_TRUE(contains(text, part))`, which shows both when it fails.
inline testing::AssertionResult contains(std::string_view text, std::string_view part) {
  if (text.find(part) != std::string_view::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "\"" << part << "\" is not in:\n" << text;
}

/// The message of the InputError that `action` throws.
template <typename Action>
std::string get_error_message(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(it was accepted)";
}

}  // namespace cutune::test
