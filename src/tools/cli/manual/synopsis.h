// The command line as plain values, from which help, the man page and completions are generated.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cutune::manual {

constexpr std::string_view default_command = "tune";

/// The kind of shell completion for an argument's value.
enum class Offer { nothing, choices, files, directories, kernels };

struct Argument {
  std::vector<std::string> flags;  ///< "-o", "--output"; empty if positional only.
  std::string value;               ///< "FILE"; empty for a flag that takes none.
  std::vector<std::string> choices;
  std::string help;
  std::string group;
  bool is_positional = false;
  bool is_required = false;
  bool is_list = false;

  /// "-o, --output FILE".
  std::string heading() const;
  /// Derived from `value`: KERNEL, DIR, or FILE, PATH and RESULTS. Any other positional is a file.
  Offer offer() const;
};

/// The program, or one of its commands.
struct Synopsis {
  std::string name;
  std::string help;
  std::vector<Argument> arguments;
  std::vector<Synopsis> commands;
  std::vector<std::string> examples;

  /// "cutune merge [OPTIONS] FILE...".
  std::string usage() const;
  std::vector<std::string> flags() const;
  std::vector<std::string> command_names() const;
  /// Null if there is no positional argument.
  const Argument* positional() const;
};

}  // namespace cutune::manual
