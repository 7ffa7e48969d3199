// Global memory is the host's own, so a device address is a pointer.
#pragma once

#include <map>
#include <stdexcept>

#include "emulator/types.h"

namespace cutune::test::emulator {

/// What ends a launch on a GPU too: an illegal or misaligned address, or a trap.
struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The ranges that kernels may access.
class AddressSpace {
 public:
  void add_range(Word begin, Word byte_count) { range_ends_[begin] = begin + byte_count; }

  void remove_range(Word begin) {
    range_ends_.erase(begin);
    cached_begin_ = cached_end_ = 0;
  }

  Word get_byte_count(Word begin) const { return range_ends_.at(begin) - begin; }

  bool contains(Word address, Word byte_count) {
    if (address < cached_begin_ || address >= cached_end_) {
      const auto next = range_ends_.upper_bound(address);
      if (next == range_ends_.begin()) return false;
      std::tie(cached_begin_, cached_end_) = *std::prev(next);
    }
    return address < cached_end_ && byte_count <= cached_end_ - address;
  }

 private:
  std::map<Word, Word> range_ends_;
  Word cached_begin_ = 0;
  Word cached_end_ = 0;
};

}  // namespace cutune::test::emulator
