// The scripted worker takes its orders from the arguments of this kernel.
#pragma once

namespace cutune::test {

constexpr const char* scripted_kernel =
    "__global__ void k(float* out, float microseconds, int act, int n) { out[0] = n; }";

enum class Act {
  fine,
  wrong,
  trap,
  trap_on_fifth,
  die,
  hang,
  refused,
  lucky_at_first,
  killed_once,
  drops_tail,
  keeps_end_by_chance,
  fails_test,
  crashes_in_test,
  runs_only_first_block
};

}  // namespace cutune::test
