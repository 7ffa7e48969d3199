// Expression errors, and the limits that bound evaluation time and memory.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace cutune::language {

constexpr std::size_t max_text_length = 65'536;
constexpr std::size_t max_nesting = 200;
constexpr std::size_t max_list_length = 1'000'000;
constexpr std::size_t max_string_length = 65'536;
constexpr std::uint64_t max_steps = 25'000'000;
/// Creating or copying a list item costs several steps, so that `max_steps` also bounds memory.
constexpr std::uint64_t steps_per_item = 8;

/// Internal to the expression language. `Program::reject` converts it to an InputError.
struct EvaluationError {
  std::string message;
  std::optional<std::size_t> position;  ///< A byte offset into the text.
};

/// Runs `action`, and sets `position` on a thrown EvaluationError that has none yet.
template <typename Action>
decltype(auto) located_at(std::size_t position, Action action) {
  try {
    return action();
  } catch (EvaluationError& fault) {
    if (!fault.position) fault.position = position;
    throw;
  }
}

class Budget {
 public:
  explicit Budget(std::uint64_t limit = max_steps) : limit_(limit) {}

  void spend(std::uint64_t steps) {
    spent_ += steps;
    if (spent_ > limit_) overrun();
  }
  std::uint64_t spent() const { return spent_; }

 private:
  [[noreturn, gnu::noinline]] void overrun() const {
    throw EvaluationError{"This takes more than " + std::to_string(limit_) +
                          " steps. Use shorter ranges or fewer nested loops."};
  }

  std::uint64_t limit_;
  std::uint64_t spent_ = 0;
};

}  // namespace cutune::language
