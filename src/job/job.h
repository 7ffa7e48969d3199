// The specification of what to tune. Every kind of input becomes a Job; its expressions are
// evaluated later, when the GPU is known.
#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/result.h"
#include "core/type.h"
#include "formats/capture_index.h"
#include "job/text_template.h"
#include "space/expr/expression.h"

namespace cutune {

/// A value for a parameter. `float`, `-O3` and `1.0f` are values too, though not expressions.
struct Choice {
  std::optional<Expression> expression;
  std::optional<std::string> text;  ///< Fallback if `expression` is missing or has an unknown name.

  static Choice expression_or_text(const std::string& written, const std::string& origin);
  Value evaluate(const Scope& scope) const;
};

template <typename T>
struct Named {
  std::string name;
  T value;
};

/// Replaces the entry with the same name, or appends `entry`.
template <typename T>
void set_named(std::vector<Named<T>>& list, Named<T> entry) {
  for (Named<T>& old : list) {
    if (old.name != entry.name) continue;
    old = std::move(entry);
    return;
  }
  list.push_back(std::move(entry));
}

struct FillSpec {
  Fill::Kind kind = Fill::Kind::random;
  std::vector<Expression> expressions;  ///< The fill value, or the bounds of a random range.
  std::filesystem::path file;
  std::string origin;
};

struct TextureSpec {
  std::vector<Expression> size;
  TextureSampling sampling;
};

/// An argument of the kernel, a field of one, or a `__constant__` or `__device__` variable.
struct ArgumentSpec {
  std::string name;
  std::string origin;
  std::string type;  ///< Only if the signature is insufficient, as for `void*`.

  std::optional<Expression> value;
  std::vector<ArgumentSpec> fields;

  std::optional<Expression> count;
  std::optional<FillSpec> fill;
  std::optional<FillSpec> expected;
  std::optional<Comparison> comparison;
  std::optional<Tolerance> tolerance;
  std::optional<TextureSpec> texture;
};

/// A change to one argument, from the command line.
struct ArgumentOverride {
  std::string name;
  std::optional<Expression> amount;  ///< A count for a pointer, a value for anything else.
  std::optional<FillSpec> fill;
  std::optional<Comparison> comparison;
};

/// How the shape of a launch is computed from its parameters. Each list has one entry for each
/// axis.
struct LaunchRule {
  std::vector<Expression> threads;
  std::vector<Expression> grid;   ///< Replaces `threads`.
  std::vector<Expression> block;  ///< Replaces the parameters block_x, block_y and block_z.
  std::optional<Expression> shared_bytes;

  std::size_t axes() const { return grid.empty() ? threads.size() : grid.size(); }
};

struct ReferenceSpec {
  std::optional<TextTemplate> entry;  ///< Defaults to the tuned kernel's.
  std::filesystem::path source;       ///< Defaults to the tuned kernel's.
  std::vector<Named<Choice>> parameters;
  LaunchRule launch;  ///< The baseline's launch, if it has no axes.
};

struct Budget {
  std::optional<std::size_t> configurations;
  std::optional<double> fraction_of_space;
  std::optional<double> seconds;
};

/// A launch that `cutune capture` recorded.
struct CapturedLaunch {
  CapturedKernelStats use;
  std::filesystem::path data;  ///< The directory of its files.
  capture::Recording recording;
  std::vector<Member> parameters;           ///< As far as known from the symbol and the source.
  std::vector<std::string> variable_names;  ///< For each region, in C++; "" for an allocation.
  std::vector<Named<Type>> types;  ///< From --type. The name "" is all memory of no known type.
  std::vector<capture::DistinctLaunch> distinct_launches;
  bool lists_every_launch = false;
  std::string fixed_block_reason;  ///< Why no other block may be launched; empty if any may.
};

struct Job {
  std::string name;
  std::filesystem::path file;  ///< The file that the job was read from.
  /// Why the space can be counted but not compiled; empty if the job is supported.
  std::string unsupported_reason;

  std::filesystem::path native;            ///< The library of a native plugin, which has no source.
  std::optional<CapturedLaunch> captured;  ///< Includes its data, and needs no source.
  std::filesystem::path source;
  std::optional<TextTemplate> entry;
  std::vector<std::filesystem::path> include_dirs;
  std::vector<TextTemplate> flags;

  std::vector<Named<Choice>> variables;
  std::vector<Named<std::vector<Choice>>> parameters;
  std::vector<Expression> constraints;
  std::vector<Named<Expression>> macros;  ///< Passed to the source like parameters.
  LaunchRule launch;

  std::vector<Named<Choice>> baseline;
  bool baseline_is_a_hint = false;  ///< The nearest valid configuration may replace it.
  std::optional<ReferenceSpec> reference;

  std::optional<std::vector<ArgumentSpec>> arguments;  ///< If nullopt, all use defaults.
  std::vector<ArgumentSpec> symbols;
  std::vector<std::string> unchecked_variables;  ///< These keep the source's initial values.
  std::vector<ArgumentOverride> changes;
  bool constants_may_be_unset = false;  ///< As in T1: unset constants are zero.

  bool is_thread_count_inferred = false;
  std::vector<std::string> assumptions;  ///< What cutune inferred, for the user to check.

  std::optional<Expression> bytes;
  std::optional<Expression> flops;
  std::optional<Expression> max_launch_ms;
  Budget budget;

  /// Whether the job is a .cu file alone, with no job file.
  bool is_bare_source() const { return file == source; }

  bool has_parameter(std::string_view parameter_name) const {
    return std::ranges::count(parameters, parameter_name, &Named<std::vector<Choice>>::name) > 0;
  }
};

/// Adds a compiler flag, such as -D or --std, so that no part of `value` can be parsed as a flag.
void add_flag(Job& job, const std::string& name, const std::string& value);

/// Returns the files that the fills and expected values of `job` are read from.
std::vector<std::filesystem::path> list_data_files(const Job& job);

}  // namespace cutune
