#include "tools/cli/synopsis.h"

#include "tools/cli/definition.h"

namespace cutune::cli {
namespace {

manual::Argument describe_argument(const CLI::Option& option) {
  manual::Argument argument{.help = option.get_description(),
                            .is_positional = option.get_positional(),
                            .is_required = option.get_required(),
                            .is_list = option.get_expected_max() > 1};
  // The name of the default group differs between CLI11 versions.
  const bool is_grouped = CLI::detail::to_lower(option.get_group()) != "options";
  argument.group = is_grouped ? option.get_group() : "Options";
  for (const std::string& name : option.get_snames()) argument.flags.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) argument.flags.push_back("--" + name);
  if (option.get_items_expected_max() == 0) return argument;
  argument.value = option.get_type_name();
  // CLI11 writes a choice as TEXT:{a,b}.
  if (const std::size_t brace = argument.value.find('{'); brace != std::string::npos) {
    const std::string list = argument.value.substr(brace + 1, argument.value.size() - brace - 2);
    argument.choices = CLI::detail::split(list, ',');
    argument.value = CLI::detail::join(argument.choices, "|");
  }
  return argument;
}

}  // namespace

manual::Synopsis make_synopsis(const CLI::App& command) {
  manual::Synopsis synopsis{.name = command.get_name(), .help = command.get_description()};
  if (!command.get_parent()) synopsis.examples = CLI::detail::split(command.get_footer(), '\n');
  for (const CLI::Option* option : command.get_options())
    synopsis.arguments.push_back(describe_argument(*option));
  for (const CLI::App* under : command.get_subcommands(nullptr))
    synopsis.commands.push_back(make_synopsis(*under));
  return synopsis;
}

manual::Synopsis synopsis_of_program() {
  Invocation unused;
  CLI::App app;
  define_command_line(app, unused);
  return make_synopsis(app);
}

}  // namespace cutune::cli
