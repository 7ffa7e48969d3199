#include "tools/cli/arguments.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "job/input/plugins.h"
#include "support/suggestion.h"
#include "tools/cli/definition.h"
#include "tools/cli/manual/help.h"
#include "tools/cli/output.h"
#include "tools/cli/synopsis.h"
#include "tools/cli/terminal.h"

namespace cutune::cli {
namespace {

bool may_name_a_kernel(const std::string& word) {
  std::error_code missing;
  return word.find_first_of("./") != word.npos || std::filesystem::exists(word, missing) ||
         installed_plugin(word).has_value();
}

/// Makes the command the first argument: `tune`, unless another is named.
void put_command_first(const CLI::App& app, std::vector<std::string>& words) {
  std::vector<std::string> commands;
  for (const CLI::App* command : app.get_subcommands(nullptr))
    commands.push_back(command->get_name());
  const auto is_command = [&](const std::string& word) {
    return std::ranges::count(commands, word) > 0;
  };
  if (words.size() > 1 && words[0] == "--json" && is_command(words[1]))
    std::swap(words[0], words[1]);
  if (words.empty()) words.emplace_back("--help");
  const std::string& first = words.front();
  if (is_command(first) || first == "--help" || first == "-h" || first == "--version") return;
  const std::string hint = format_suggestion(first, commands);
  if (!hint.empty() && !first.starts_with('-') && !may_name_a_kernel(first)) {
    throw InputError("'{}' is not a command.{}", first, hint);
  }
  words.insert(words.begin(), std::string(manual::default_command));
}

std::string hint_for_unknown_flag(const CLI::App& command, const std::vector<std::string>& words) {
  std::vector<std::string> flags;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
  }
  for (const std::string& word : words) {
    const std::string flag = word.substr(0, word.find('='));
    if (flag.starts_with("--") && std::ranges::count(flags, flag) == 0)
      return format_suggestion(flag, flags);
  }
  return "";
}

}  // namespace

Invocation parse_arguments(std::vector<std::string> words) {
  Invocation invocation;
  CLI::App app;
  define_command_line(app, invocation);
  put_command_first(app, words);
  // Taken verbatim: CLI11 would split an argument in brackets.
  const auto dashes = words.front() == "capture" ? std::ranges::find(words, "--") : words.end();
  const std::vector<std::string> program(dashes + (dashes != words.end()), words.end());
  words.erase(dashes, words.end());
  try {
    std::vector<std::string> reversed(words.rbegin(), words.rend());
    app.parse(reversed);
    std::ranges::copy(program, std::back_inserter(invocation.options.program));
    return invocation;
  } catch (const CLI::CallForHelp&) {
    const std::vector<CLI::App*> named = app.get_subcommands();
    print(manual::help_text(make_synopsis(named.empty() ? app : *named.front()), terminal_width()));
  } catch (const CLI::CallForVersion& version) {
    print(fmt::format("{}\n", version.what()));
  } catch (const CLI::ParseError& error) {
    const std::string hint = hint_for_unknown_flag(*app.get_subcommand(words.front()), words);
    throw InputError("{}.{}", error.what(),
                     hint.empty() ? fmt::format(" See `cutune {} --help`.", words.front()) : hint);
  }
  return {};
}

}  // namespace cutune::cli
