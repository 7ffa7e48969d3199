#include "tools/cli/manual/help.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/text_wrapping.h"

namespace cutune::manual {
namespace {

/// `help` is placed beside `heading` if it fits, and otherwise below it.
std::string entry(const std::string& heading, const std::string& help, std::size_t width) {
  const std::size_t column = width < 60 ? 6 : 28;
  if (heading.size() + 4 <= column)
    return wrap_text(fmt::format("  {:<{}}", heading, column - 2), help, width);
  return wrap_text("  ", heading, width) + wrap_text(std::string(column, ' '), help, width);
}

}  // namespace

std::string help_text(const Synopsis& synopsis, std::size_t width) {
  std::string text =
      wrap_text("", synopsis.help, width) + "\n" + wrap_text("Usage: ", synopsis.usage(), width);
  if (!synopsis.commands.empty()) text += "\nCommands:\n";
  for (const Synopsis& command : synopsis.commands)
    text += entry(command.name, command.help, width);
  std::vector<std::string> groups;
  for (const Argument& argument : synopsis.arguments) {
    if (std::ranges::count(groups, argument.group) == 0) groups.push_back(argument.group);
  }
  for (const std::string& group : groups) {
    text += fmt::format("\n{}:\n", group);
    for (const Argument& argument : synopsis.arguments) {
      if (argument.group == group) text += entry(argument.heading(), argument.help, width);
    }
  }
  if (!synopsis.examples.empty()) text += "\nExamples:\n";
  for (const std::string& example : synopsis.examples) text += wrap_text("  ", example, width);
  return text;
}

}  // namespace cutune::manual
