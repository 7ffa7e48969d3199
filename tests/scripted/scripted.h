#pragma once

#include "scripted/script.h"
#include "support/project.h"

namespace cutune::test {

/// Runs the real cutune against the scripted worker.
class Scripted : public Project {
 protected:
  Scripted() : Project("scripted/cutune") {}

  /// Both are expressions, in which the names of Act stand for its values.
  static std::string job(const std::string& microseconds, const std::string& act) {
    return fmt::format(
        R"("variables": {{"n": 4096, "fine": 0, "wrong": 1, "trap": 2, "trap_on_fifth": 3, "die": 4,
                          "hang": 5, "refused": 6, "lucky_at_first": 7, "killed_once": 8,
                          "drops_tail": 9, "keeps_end_by_chance": 10, "fails_test": 11,
                          "crashes_in_test": 12, "runs_only_first_block": 13}},
           "threads": ["n"], "bytes": 1e6,
           "arguments": [{{}}, {{"value": "{}"}}, {{"value": "{}"}}, {{}}])",
        microseconds, act);
  }

  Outcome tune(const std::string& microseconds, const std::string& act = "fine",
               const Words& flags = {}) const {
    return run_job("tune", scripted_kernel, job(microseconds, act), flags);
  }
};

/// Microseconds that are least at a block of 192.
constexpr const char* best_at_192 = "100 + abs(block_x - 192) / 8";

}  // namespace cutune::test
