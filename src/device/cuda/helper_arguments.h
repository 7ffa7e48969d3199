// The argument of each kernel in helper_kernels.cu. `kernel` is its name there.
// Addresses are integers, as in the driver API.
#pragma once

#include "core/scalar.h"

namespace cutune::cuda {

using Address = unsigned long long;
using Word = unsigned long long;

/// Values of one type at a fixed stride: a plain array, or one field of an array of structs.
struct Column {
  Address first;
  Word stride;
  Word count;
  Scalar scalar;
};

/// `count` copies of the same data, `stride` bytes apart.
struct Copies {
  int count = 1;
  Word stride = 0;
};

/// Values computed from their index alone, so a buffer is restored without a saved original.
struct Generator {
  enum class Kind { constant, uniform, permutation, bernoulli };
  Kind kind;
  Word seed;
  Word bits;    ///< The constant, or the minimum uniform integer.
  Word span;    ///< The number of uniform integers, or the rotation of the Bernoulli sequence.
  double low;   ///< Uniform floats: the lower bound. Bernoulli: the value other than 1.
  double high;  ///< Uniform floats: the upper bound. Bernoulli: the probability of 1.
};

struct Generate {
  static constexpr const char* kernel = "generate";
  Column column;
  Copies copies;
  Generator generator;
};

/// Both addresses are multiples of 16.
struct Replicate {
  static constexpr const char* kernel = "replicate";
  Address from;
  Address to;
  Word bytes;
  Copies copies;
};

/// A buffer that spanned `begin` to `end` in a captured program, and now starts at `now`.
struct Move {
  Address begin;
  Address end;
  Address now;
};

/// Relocates each word that points into a moved buffer or to its end. The moves are sorted by
/// `begin`.
struct Relocate {
  static constexpr const char* kernel = "relocate";
  Address first;
  Word words;
  Address moves;
  Word move_count;
};

/// One step of the search for silent stores, which leave a word's value unchanged. `marks` has one
/// byte per word, set while the word is a candidate.
struct WriteDetectionArgs {
  static constexpr const char* kernel = "sift";
  enum class Step {
    perturb,         ///< Changes the marked words slightly.
    keep_rewritten,  ///< Unmarks the words that still hold the perturbed value.
    poison,          ///< Changes the marked words beyond any tolerance.
    keep_original,   ///< Unmarks the words that differ from the original.
  };
  Step step;
  Word seed;
  Address first;
  Address original;
  Word words;
  Address marks;
  Address marked;  ///< The unmarking steps add the remaining mark count here.
};

/// Adds to `*sum`. `first` is a multiple of 16.
struct Checksum {
  static constexpr const char* kernel = "checksum";
  Address first;
  Word bytes;
  Address sum;
};

/// Writes `pattern` to the `size` bytes on each side of a buffer or, given `overrun_extents`,
/// checks those bytes. `overrun_extents[0]` and `[1]` receive the extent of the corruption before
/// and after the buffer.
struct Guard {
  static constexpr const char* kernel = "guard";
  Address begin;
  Address end;
  Word size;
  unsigned pattern;
  Address overrun_extents;
};

/// `found[0]` receives the difference count, and `found[1]` the complement of the first index.
struct Compare {
  static constexpr const char* kernel = "compare";
  Column actual;
  Address expected;
  double relative;
  double absolute;
  Address found;
  bool may_hold_integers;  ///< If set, floats that could be integers must match exactly.
};

/// Adds to `sums`: for floats, the sum and the sum of squares as doubles; for integers, the sum.
struct Total {
  static constexpr const char* kernel = "total";
  Column column;
  Address sums;
};

/// Copies the bits of `count` values, one from each equal segment of the column, backwards from the
/// last value.
struct Pick {
  static constexpr const char* kernel = "pick";
  Column column;
  Word count;
  Address into;
};

/// Blocks the stream until the host writes `ticket` to `*flag`, or for `timeout_ns`.
struct BlockingKernelArgs {
  static constexpr const char* kernel = "gate";
  Address flag;
  Word ticket;
  Word timeout_ns;
};

/// Spins, then writes the cycle count, the elapsed nanoseconds and the preempted nanoseconds.
struct MeasureClockArgs {
  static constexpr const char* kernel = "watch_clock";
  Word nanoseconds;
  Address into;
};

/// An empty kernel, used as a named marker in a trace.
struct MarkEnd {
  static constexpr const char* kernel = "cutune_mark_end";
};

struct DoNothing {
  static constexpr const char* kernel = "do_nothing";
};

}  // namespace cutune::cuda
