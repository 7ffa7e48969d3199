#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tools/cli/manual/shells.h"

namespace cutune::manual {
namespace {

constexpr const char* script = R"sh(# shellcheck shell=bash
# Written by `cutune completions bash`.
_cutune() {{
  local word=$2 before=$3 command={default_command} flags='' offer='' paths=''
  # Bash makes three words of --flag=value.
  [[ $before != = ]] || before=${{COMP_WORDS[COMP_CWORD - 2]}}
  case ${{COMP_WORDS[1]}} in {command_pattern}) ((COMP_CWORD == 1)) || command=${{COMP_WORDS[1]}} ;; esac
  case $command in
{commands}  esac
  if [[ $word == -* ]]; then
    offer=$flags paths=''
    ((COMP_CWORD > 1)) || offer+=' {own_flags}'
  elif ((COMP_CWORD == 1)); then
    offer+=' {command_names}'
  fi
  # Names are matched as text: compgen -W would expand them.
  local name names
  read -r -d '' -a names <<<"$offer"
  COMPREPLY=()
  for name in "${{names[@]}}"; do [[ $name != "$word"* ]] || COMPREPLY+=("$name"); done
  if [[ $paths ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t -O "${{#COMPREPLY[@]}}" COMPREPLY < <(compgen "$paths" -- "$word")
  fi
}}
complete -F _cutune cutune
)sh";

std::string action(const Argument& argument) {
  switch (argument.offer()) {
    case Offer::choices:
      return fmt::format("offer='{}'", fmt::join(argument.choices, " "));
    case Offer::kernels:
      return R"(offer=$("${1/#\~/$HOME}" list 2>/dev/null | cut -d' ' -f1) paths=-f)";
    case Offer::files:
      return "paths=-f";
    case Offer::directories:
      return "paths=-d";
    case Offer::nothing:
      break;
  }
  return "";
}

std::string format_case(const Synopsis& command) {
  std::string text = fmt::format("    {})\n      flags='{}'\n      case $before in\n", command.name,
                                 fmt::join(command.flags(), " "));
  for (const Argument& argument : command.arguments) {
    if (argument.flags.empty() || argument.value.empty()) continue;
    text += fmt::format("        {}) {} ;;\n", fmt::join(argument.flags, "|"), action(argument));
  }
  const Argument* positional = command.positional();
  return text +
         fmt::format("        *) {} ;;\n      esac ;;\n", positional ? action(*positional) : "");
}

}  // namespace

std::string bash_completions(const Synopsis& program) {
  std::string commands;
  for (const Synopsis& command : program.commands) commands += format_case(command);
  const std::vector<std::string> names = program.command_names();
  const std::vector<std::string> own_flags = program.flags();
  return fmt::format(script, fmt::arg("default_command", default_command),
                     fmt::arg("command_pattern", fmt::join(names, "|")),
                     fmt::arg("command_names", fmt::join(names, " ")),
                     fmt::arg("own_flags", fmt::join(own_flags, " ")),
                     fmt::arg("commands", commands));
}

}  // namespace cutune::manual
