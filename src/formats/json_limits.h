// Enforces the limits of docs/limits.md on a results file, at the speed of reading it. Inspects
// only brackets, commas and quotes, and leaves all other errors to the parser.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace cutune {

/// Throws InputError if `count` exceeds the maximum number of results in a report.
void check_result_count(std::size_t count);

class JsonLimits {
 public:
  static constexpr std::size_t block_bytes = 64;

  /// Each item of a report's outermost lists is a result, and the limit on results is far lower
  /// than the limit on the records of another tuner's file.
  explicit JsonLimits(bool is_report = false) : is_report_(is_report) {}

  /// Checks the next chunk. All but the last must consist of whole blocks. Throws InputError.
  void check(std::string_view piece);

  /// The approximate number of values so far.
  std::size_t values() const { return values_; }

 private:
  static constexpr std::size_t max_nesting_depth = 64;

  /// One bit for each byte of a block; bit 0 is the first byte.
  using ByteMask = std::uint64_t;

  struct Container {
    char closer = 0;
    std::size_t commas = 0;
  };

  void check_block(const char* block);
  ByteMask escaped_by(ByteMask backslashes);
  ByteMask find_string_mask(const char* block);
  void count_commas(ByteMask commas);
  void open(char closer);
  void close(char closer);
  void check_items() const;

  bool is_report_;
  std::array<Container, max_nesting_depth + 1> open_;  ///< Element 0 is the document root.
  std::size_t depth_ = 0;
  std::size_t containers_ = 0;
  std::size_t values_ = 0;
  std::size_t bytes_in_value_ = 0;
  bool starts_escaped_ = false;
  bool starts_in_string_ = false;
  bool is_malformed_ = false;
};

}  // namespace cutune
