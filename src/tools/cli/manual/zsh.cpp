#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/strings.h"
#include "tools/cli/manual/shells.h"

namespace cutune::manual {
namespace {

constexpr const char* script = R"sh(#compdef cutune
# Written by `cutune completions zsh`.
_cutune_kernels() {{
  local -a plugins=(${{${{(f)"$(${{(Q)~program}} list 2>/dev/null)"}}%% *}})
  _alternative 'plugins:plugin:compadd -a plugins' 'files:file:_files'
}}

_cutune() {{
  local program=$words[1] command={default_command}
  local -a commands=(
{commands}  )
  if ((CURRENT == 2)); then
    _describe command commands
    [[ $PREFIX != -* ]] || compadd -- {own_flags}
  elif [[ $words[2] == ({command_pattern}) ]]; then
    command=$words[2]
    shift words
    ((CURRENT--))
  fi
  case $command in
{cases}  esac
}}

# It is either loaded from $fpath, or sourced.
if [[ $funcstack[1] == _cutune ]]; then _cutune "$@"; else compdef _cutune cutune; fi
)sh";

std::string quoted(const std::string& text) {
  return "'" + compile::replaced(text, "'", "'\\''") + "'";
}

/// Escapes `text` for a field of an `_arguments` specification.
std::string field(std::string text) {
  for (const char* special : {"\\", "[", "]", ":"})
    text = compile::replaced(text, special, fmt::format("\\{}", special));
  return text;
}

std::string action(const Argument& argument) {
  switch (argument.offer()) {
    case Offer::choices:
      return fmt::format("({})", fmt::join(argument.choices, " "));
    case Offer::kernels:
      return "_cutune_kernels";
    case Offer::files:
      return "_files";
    case Offer::directories:
      return "_files -/";
    case Offer::nothing:
      break;
  }
  return " ";
}

std::string format_case(const Synopsis& command) {
  std::vector<std::string> specifications;
  for (const Argument& argument : command.arguments) {
    const std::string value = argument.value.empty()
                                  ? ""
                                  : fmt::format(":{}:{}", field(argument.value), action(argument));
    for (const std::string& flag : argument.flags) {
      const char* joint = value.empty() ? "" : flag.starts_with("--") ? "=" : "+";
      specifications.push_back(
          quoted(fmt::format("*{}{}[{}]{}", flag, joint, field(argument.help), value)));
    }
    if (argument.is_positional)
      specifications.push_back(quoted((argument.is_list ? "*" : "") + value));
  }
  return fmt::format("    {}) _arguments -S \\\n      {} ;;\n", command.name,
                     fmt::join(specifications, " \\\n      "));
}

}  // namespace

std::string zsh_completions(const Synopsis& program) {
  std::string commands;
  std::string cases;
  for (const Synopsis& command : program.commands) {
    commands += fmt::format("    {}\n", quoted(command.name + ":" + command.help));
    cases += format_case(command);
  }
  const std::vector<std::string> names = program.command_names();
  const std::vector<std::string> own_flags = program.flags();
  return fmt::format(script, fmt::arg("default_command", default_command),
                     fmt::arg("command_pattern", fmt::join(names, "|")),
                     fmt::arg("own_flags", fmt::join(own_flags, " ")),
                     fmt::arg("commands", commands), fmt::arg("cases", cases));
}

}  // namespace cutune::manual
