// cutune's own kernels, which fill, guard and compare buffers. helper_arguments.h describes each.
#include "device/api/is_close.h"
#include "device/cuda/device_numbers.h"
#include "device/cuda/stress_kernels.h"

namespace cutune::cuda {
namespace {

template <typename Real>
__device__ Real within(Real unit, Real low, Real high) {
  const Real number = low + unit * (high - low);
  return number < high ? number : low;
}

__device__ Word uniform(const Generator& generator, Scalar scalar, Word i) {
  const Word random = random_word(generator.seed, i);
  if (!is_floating(scalar)) return generator.bits + __umul64hi(random, generator.span);
  if (scalar == Scalar::f64) {
    const double unit = static_cast<double>(random >> 11) * 0x1p-53;
    return __double_as_longlong(within(unit, generator.low, generator.high));
  }
  const float unit = static_cast<float>(static_cast<unsigned>(random >> 40)) * 0x1p-24F;
  return to_bits(
      within(unit, static_cast<float>(generator.low), static_cast<float>(generator.high)), scalar);
}

/// Each step is a bijection on the next power of two; cycle walking skips values outside [0,
/// count).
__device__ Word permuted(Word seed, Word i, Word count) {
  const int width = 64 - __clzll(static_cast<long long>((count - 1) | 1));
  const Word mask = ~Word{0} >> (64 - width);
  do {
    for (Word round = 0; round < 3; ++round) {
      i = (i * (random_word(seed, round) | 1) + (seed >> (8 * round))) & mask;
      i ^= i >> (width / 2 + 1);
    }
  } while (i >= count);
  return i;
}

__device__ Word generated(const Generator& generator, const Column& column, Word i) {
  using Kind = Generator::Kind;
  if (generator.kind == Kind::uniform) return uniform(generator, column.scalar, i);
  if (generator.kind == Kind::constant) return generator.bits;
  if (generator.kind == Kind::bernoulli) {
    const Word turned = i + generator.span;
    const Word random =
        random_word(generator.seed, turned < column.count ? turned : turned - column.count);
    const bool heads =
        static_cast<float>(random >> 40) * 0x1p-24F < static_cast<float>(generator.high);
    return to_bits(heads ? 1.0F : static_cast<float>(generator.low), column.scalar);
  }
  const Word place = permuted(generator.seed, i, column.count);
  if (column.scalar == Scalar::f64) return __double_as_longlong(static_cast<double>(place));
  return is_floating(column.scalar) ? to_bits(static_cast<float>(place), column.scalar) : place;
}

__device__ Word nanoseconds_now() {
  Word now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

}  // namespace

extern "C" __global__ void generate(const Generate job) {
  for_each_index(job.column.count, [&](Word i) {
    const Word bits = generated(job.generator, job.column, i);
    const Address place = job.column.first + i * job.column.stride;
    for (int copy = 0; copy < job.copies.count; ++copy) {
      store_bits(place + copy * job.copies.stride, job.column.scalar, bits);
    }
  });
}

extern "C" __global__ void replicate(const Replicate job) {
  const auto copy_at = [&](Word offset, auto value) {
    for (int copy = 0; copy < job.copies.count; ++copy) {
      at<decltype(value)>(job.to + copy * job.copies.stride + offset) = value;
    }
  };
  const Word tail = job.bytes / 16 * 16;
  for_each_index(job.bytes / 16, [&](Word i) { copy_at(16 * i, at<uint4>(job.from + 16 * i)); });
  for_each_index(job.bytes % 16, [&](Word i) { copy_at(tail + i, at<char>(job.from + tail + i)); });
}

extern "C" __global__ void relocate(const Relocate job) {
  const Move* moves = &at<Move>(job.moves);
  for_each_index(job.words, [&](Word i) {
    auto& word = at<Address>(job.first + i * sizeof(Address));
    Word low = 0;
    for (Word high = job.move_count; high - low > 1;) {
      const Word middle = (low + high) / 2;
      (moves[middle].begin <= word ? low : high) = middle;
    }
    const Move move = moves[low];
    if (move.begin <= word && word <= move.end) word += move.now - move.begin;
  });
}

extern "C" __global__ void sift(const WriteDetectionArgs job) {
  using Step = WriteDetectionArgs::Step;
  Word marked = 0;
  for_each_index(job.words, [&](Word i) {
    auto& mark = at<unsigned char>(job.marks + i);
    if (mark == 0) return;
    auto& word = at<Word>(job.first + i * sizeof(Word));
    // A perturbed index stays near its array. The amounts vary, or a copy of one word would equal
    // another.
    const Word perturb = 1 + random_word(job.seed, i) % 3;
    if (job.step == Step::perturb || job.step == Step::poison) {
      word ^= job.step == Step::perturb ? perturb : 0x4040404040404040;
      return;
    }
    const Word original = at<Word>(job.original + i * sizeof(Word));
    mark = job.step == Step::keep_original ? word == original : word != (original ^ perturb);
    marked += mark;
  });
  add_to(job.marked, marked);
}

extern "C" __global__ void checksum(const Checksum job) {
  Word sum = 0;
  for_each_index(job.bytes / 16, [&](Word i) {
    const ulonglong2 pair = at<ulonglong2>(job.first + 16 * i);
    sum += scramble(random_word(pair.x, i) + pair.y);
  });
  for_each_index(job.bytes % 16, [&](Word i) {
    sum += random_word(at<unsigned char>(job.first + job.bytes - 1 - i), ~i);
  });
  add_to(job.sum, sum);
}

extern "C" __global__ void guard(const Guard job) {
  for_each_index(2 * job.size, [&](Word i) {
    const bool after = i >= job.size;
    const Word distance = after ? i - job.size + 1 : i + 1;
    const Address place = after ? job.end - 1 + distance : job.begin - distance;
    const unsigned char expected = job.pattern >> (8 * (place % 4));
    if (job.overrun_extents == 0) {
      at<unsigned char>(place) = expected;
    } else if (at<unsigned char>(place) != expected) {
      atomicMax(&at<Word>(job.overrun_extents + (after ? sizeof(Word) : 0)), distance);
    }
  });
}

extern "C" __global__ void compare(const Compare job) {
  const Scalar scalar = job.actual.scalar;
  // A double cannot distinguish large integers.
  const bool by_bits = !is_floating(scalar) && job.relative == 0 && job.absolute == 0;
  Word differences = 0;
  for_each_index(job.actual.count, [&](Word i) {
    const Word actual = load_bits(job.actual.first + i * job.actual.stride, scalar);
    const Word expected = load_bits(job.expected + i * job.actual.stride, scalar);
    if (actual == expected) return;
    const double got = to_number(actual, scalar);
    const double expected_number = to_number(expected, scalar);
    const bool is_exact =
        by_bits || (job.may_hold_integers &&
                    (could_be_an_integer(got) || could_be_an_integer(expected_number)));
    if (!is_exact && is_close(got, expected_number, job.relative, job.absolute)) return;
    if (differences++ == 0) atomicMax(&at<Word>(job.found + sizeof(Word)), ~i);
  });
  add_to(job.found, differences);
}

extern "C" __global__ void total(const Total job) {
  const Scalar scalar = job.column.scalar;
  Word integers = 0;
  double sum = 0;
  double squares = 0;
  for_each_index(job.column.count, [&](Word i) {
    const Word bits = load_bits(job.column.first + i * job.column.stride, scalar);
    const double number = to_number(bits, scalar);
    integers += sign_extended(bits, scalar);
    sum += number;
    squares += number * number;
  });
  if (!is_floating(scalar)) return add_to(job.sums, integers);
  add_to(job.sums, sum);
  add_to(job.sums + sizeof(double), squares);
}

extern "C" __global__ void pick(const Pick job) {
  const Word count = job.column.count;
  for_each_index(job.count, [&](Word i) {
    // Jittered within each segment, so that the samples are not all in one column of a matrix.
    const Word back =
        i * count / job.count + (i == 0 ? 0 : random_word(0, i) % (count / job.count));
    const Address place = job.column.first + (count - 1 - back) * job.column.stride;
    at<Word>(job.into + i * sizeof(Word)) = load_bits(place, job.column.scalar);
  });
}

extern "C" __global__ void gate(const BlockingKernelArgs job) {
  const Word start = nanoseconds_now();
  while (at<volatile Word>(job.flag) < job.ticket && nanoseconds_now() - start < job.timeout_ns) {
  }
}

extern "C" __global__ void watch_clock(const MeasureClockArgs job) {
  // An iteration takes about a microsecond at most. A longer one was interrupted.
  constexpr Word interruption_ns = 50'000;
  Word cycles = 0;
  Word running_ns = 0;
  Word preempted_ns = 0;
  Word last_ns = nanoseconds_now();
  Word last_cycle = clock64();
  while (running_ns < job.nanoseconds) {
    const Word now_ns = nanoseconds_now();
    const Word cycle = clock64();
    if (now_ns - last_ns > interruption_ns) {
      preempted_ns += now_ns - last_ns;
    } else {
      running_ns += now_ns - last_ns;
      cycles += cycle - last_cycle;
    }
    last_ns = now_ns;
    last_cycle = cycle;
  }
  Word* into = &at<Word>(job.into);
  into[0] = cycles;
  into[1] = running_ns;
  into[2] = preempted_ns;
}

extern "C" __global__ void cutune_mark_end(const MarkEnd /*job*/) {}

extern "C" __global__ void do_nothing(const DoNothing /*job*/) {}

}  // namespace cutune::cuda
