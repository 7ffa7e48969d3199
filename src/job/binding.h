// A job's arguments laid out for the types of its kernel. Every mismatch is an InputError here,
// before any launch.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "job/buffer_plan.h"
#include "job/instance.h"

namespace cutune {

/// Returns why a kernel with the parameter types `taken` cannot accept arguments laid out for
/// `given`, or nullopt if it can.
std::optional<std::string> type_mismatch(const std::vector<std::string>& taken,
                                         const std::vector<std::string>& given);

class Binding {
 public:
  /// `symbols` are in the order of the job's symbols.
  Binding(const Instance& instance, const std::vector<Member>& parameters,
          const std::vector<Member>& symbols);

  std::vector<Buffer> buffers(const Scope& constants, const Configuration& baseline) const;

  /// The result has no code hash.
  Launch launch(const Configuration& configuration) const;

  const std::vector<std::string>& parameter_types() const { return parameter_types_; }

  /// Returns the names that the buffers' counts depend on.
  std::set<std::string> names_in_counts() const;
  bool reads_files() const;
  /// Returns the indexes of the buffers with the default count of one element per thread.
  std::vector<std::size_t> with_default_count() const;
  const std::string& get_name(std::size_t buffer) const { return buffers_[buffer].spec().name; }

 private:
  /// One expression for one number or, as a list, for several.
  struct Numbers {
    Expression expression;
    std::vector<Field> fields;
  };
  struct Layout {
    std::size_t size = 0;
    std::vector<Numbers> numbers;
    std::vector<BufferSlot> slots;

    std::string encode(const Scope& scope) const;
  };
  struct Symbol {
    std::size_t buffer;
    std::size_t bytes;
    std::optional<Layout> value;
  };

  void lay_out(const ArgumentSpec& spec, const Type& type, std::size_t offset, Layout& layout);
  void lay_out_numbers(const ArgumentSpec& spec, const Type& type, std::size_t offset,
                       Layout& layout) const;
  void add_symbol(ArgumentSpec spec, const Type& type);

  std::set<std::string> known_names_;
  std::optional<Expression> all_threads_;
  std::vector<std::string> parameter_types_;
  std::vector<Layout> arguments_;
  std::vector<BufferPlan> buffers_;
  std::vector<Symbol> symbols_;
};

}  // namespace cutune
