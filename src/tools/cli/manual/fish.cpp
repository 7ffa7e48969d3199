#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/strings.h"
#include "tools/cli/manual/shells.h"

namespace cutune::manual {
namespace {

constexpr const char* preamble = R"sh(# Written by `cutune completions fish`.
function __cutune_runs
    set -l first (commandline -opc)[2]
    contains -- "$first" {}; or set first {}
    test $first = $argv[1]
end
function __cutune_is_first
    test (count (commandline -opc)) = 1
end
function __cutune_plugins
    set -l program (commandline -opc)[1]
    $program list 2>/dev/null | string replace -r ' +' \t
end
complete -c cutune -f
)sh";

std::string quoted(const std::string& text) {
  return "'" + compile::replaced(compile::replaced(text, "\\", "\\\\"), "'", "\\'") + "'";
}

std::string action(const Argument& argument) {
  switch (argument.offer()) {
    case Offer::choices:
      return fmt::format(" -f -a '{}'", fmt::join(argument.choices, " "));
    case Offer::kernels:
      return " -F -a '(__cutune_plugins)'";
    case Offer::files:
      return " -F";
    case Offer::directories:
      return " -f -a '(__fish_complete_directories)'";
    case Offer::nothing:
      break;
  }
  return " -f";
}

std::string rules(const Synopsis& synopsis, const std::string& condition) {
  const std::string start = "complete -c cutune -n " + quoted(condition);
  std::string text;
  for (const Argument& argument : synopsis.arguments) {
    if (argument.is_positional) text += start + action(argument) + "\n";
    if (argument.flags.empty()) continue;
    text += start;
    for (const std::string& flag : argument.flags)
      text += flag.starts_with("--") ? " -l " + flag.substr(2) : " -s " + flag.substr(1);
    if (!argument.value.empty()) text += " -r" + action(argument);
    text += " -d " + quoted(argument.help) + "\n";
  }
  return text;
}

}  // namespace

std::string fish_completions(const Synopsis& program) {
  std::string text =
      fmt::format(preamble, fmt::join(program.command_names(), " "), default_command) +
      rules(program, "__cutune_is_first");
  for (const Synopsis& command : program.commands) {
    text += fmt::format("complete -c cutune -n __cutune_is_first -a {} -d {}\n", command.name,
                        quoted(command.help));
    text += rules(command, "__cutune_runs " + command.name);
  }
  return text;
}

}  // namespace cutune::manual
