// A user's source file and its headers, read once, so that an edit during a run changes nothing.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace cutune {

/// A `__global__` function as the source declares it.
struct KernelDeclaration {
  std::string name;                              ///< With its namespaces.
  std::vector<std::string> template_parameters;  ///< Names only.
  std::vector<std::string> parameters;           ///< Names only; "" if unnamed.
  int axes = 1;  ///< 3 if it reads the z of threadIdx or blockIdx, else 2 if it reads their y.
  bool has_grid_stride = false;     ///< Reads gridDim.
  bool has_dynamic_shared = false;  ///< Declares `extern __shared__`.
};

/// How a job compiles a source. An empty optional is not known before the compile.
struct SourceUsage {
  /// Placeholder for each part of an entry or a flag that varies between compiles.
  static constexpr std::string_view varying_text = "cutune_varying";

  std::vector<std::string> entries;               ///< Empty if any kernel may be the entry.
  std::optional<std::vector<std::string>> flags;  ///< As for nvcc.
  std::map<std::string, std::optional<std::string>> baseline_values;  ///< Those set by the job.
  std::map<std::string, std::optional<std::string>> first_values;     ///< Of each parameter.
};

/// The value that a parameter has when the source is compiled without tuning.
struct SourceValue {
  enum class Kind {
    absent,
    known,
    undefined_switch,  ///< The source only tests whether the macro is defined, and it is not.
    undetermined,
  };
  Kind kind = Kind::absent;
  std::string number;    ///< A literal with no suffix; empty if the value cannot be evaluated.
  std::string spelling;  ///< As written in the source.
  std::string location;  ///< "path:line" of a definition, or empty.
};

/// Cheap to copy and thread-safe.
class Source {
 public:
  /// `parameters` are the names whose values a Variant may set. Throws InputError.
  Source(const std::filesystem::path& file, const std::vector<std::filesystem::path>& include_dirs,
         const std::set<std::string>& parameters, const SourceUsage& usage = {});

  const std::filesystem::path& file() const;

  /// SHA-256 over the file and the user's headers that it includes.
  const std::string& hash() const;

  const std::vector<KernelDeclaration>& kernels() const;
  /// Returns the kernel that `entry`, such as "blur<float>", names, or null.
  const KernelDeclaration* find_kernel(const std::string& entry) const;

  /// Returns the qualified name of the only `__constant__` or `__device__` variable called `name`.
  std::optional<std::string> variable_named(const std::string& name) const;

  /// Whether the value of `parameter` can reach the code other than through the entry.
  bool uses(const std::string& parameter) const;

  SourceValue get_own_value(const std::string& parameter) const;

  struct Contents;
  const Contents& contents() const { return *contents_; }

 private:
  std::shared_ptr<const Contents> contents_;
};

}  // namespace cutune
