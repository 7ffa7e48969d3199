// A captured launch's memory as buffers, and its arguments as pointers into them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "job/instance.h"

namespace cutune {

/// How to interpret the ambiguous words of a capture. Only a replay can determine which is correct.
struct PointerInterpretation {
  /// A pointer to the start of one allocation that follows a pointer into the allocation just
  /// before it marks the end of that one.
  bool ends_of_ranges = false;
  /// The few addresses in a large allocation are pointers, not numbers that resemble them.
  bool sparse_pointers = false;
};

/// Most likely first, and only the interpretations that differ for `recording`.
std::vector<PointerInterpretation> list_pointer_interpretations(
    const capture::Recording& recording);

class CapturedBinding {
 public:
  /// `parameters` and `variables` hold all the available type information. Throws InputError.
  CapturedBinding(const Job& job, PointerInterpretation reading,
                  const std::vector<Member>& parameters, const std::vector<Member>& variables);

  const std::vector<Buffer>& buffers() const { return buffers_; }
  /// Returns `launch` with the shape of `configuration` and the arguments derived from it.
  Launch launch(const Configuration& configuration, Launch launch) const;
  /// Returns the program's unmodified launch.
  Launch original(const std::string& code_hash) const;

  /// The buffers that the launch changed and that have no known type.
  const std::vector<std::string>& compared_as_bits() const { return compared_as_bits_; }

 private:
  /// What is inferred about one region from the pointers into it.
  struct Use {
    std::string name;
    std::optional<Type> element;
    bool is_pointed_to = false;
    bool is_only_read = false;
  };
  struct NewValue {
    std::size_t argument;
    Scalar scalar;
    Expression expression;
  };

  void bind_argument(const std::string& bytes, const Member& parameter,
                     const std::vector<std::size_t>& end_marks, std::size_t& word);
  void add_buffer(const Job& job, std::size_t index, PointerInterpretation reading);
  void apply(const ArgumentOverride& change, const std::vector<Member>& parameters);
  Buffer& buffer_named(const std::string& name);

  const capture::Recording& recording_;
  std::vector<Use> uses_;
  std::vector<Argument> arguments_;
  std::vector<NewValue> new_values_;
  std::vector<Buffer> buffers_;
  std::vector<std::string> compared_as_bits_;
};

}  // namespace cutune
