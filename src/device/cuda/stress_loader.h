// Puts a generated input into the workspace.
#pragma once

#include <optional>
#include <vector>

#include "device/api/stress_inputs.h"
#include "device/cuda/workspace.h"

namespace cutune::device {

class StressLoader {
 public:
  struct BufferState {
    InputDomain domain = InputDomain::fixed;
    int integer_bit_count = 0;  ///< As for `get_integer_range`.
    bool is_written = true;     ///< By some launch so far.
  };

  StressLoader(cuda::Gpu& gpu, cuda::Workspace& workspace, const EquivalenceRequest& request)
      : gpu_(gpu), workspace_(workspace), request_(request), buffers_(workspace.size()) {}

  const std::vector<BufferState>& get_buffers() const { return buffers_; }
  void set_buffer(std::size_t index, const BufferState& state);
  /// How many outliers each buffer gets in one round.
  void set_reduction_count(std::int64_t count) { reduction_count_ = count; }

  /// Whether `pattern` changes any floats, or else any integers.
  bool can_vary(InputPattern pattern, bool is_float) const;
  /// Makes the next `load` write everything, guard zones too.
  void invalidate() { loaded_input_.reset(); }

  /// After the same input, it writes only the buffers that launches change.
  void load(const Launch& launch, const StressInput& input);

 private:
  bool is_varied(std::size_t index, Scalar scalar, InputPattern pattern) const;
  void write_column(std::size_t index, const cuda::Column& column, cuda::Word seed,
                    const StressInput& input);
  void write_outliers(std::size_t index, const cuda::Column& column, cuda::Word seed,
                      const StressInput& input);
  std::vector<cuda::Word> list_constants(std::size_t index, Scalar scalar) const;

  cuda::Gpu& gpu_;
  cuda::Workspace& workspace_;
  const EquivalenceRequest& request_;
  std::vector<BufferState> buffers_;
  std::int64_t reduction_count_ = 1;
  std::optional<StressInput> loaded_input_;
  std::vector<std::int64_t> loaded_counts_;
};

}  // namespace cutune::device
