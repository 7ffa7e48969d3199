#include "tools/cli/manual/synopsis.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>

namespace cutune::manual {

std::string Argument::heading() const {
  const char* gap = flags.empty() || value.empty() ? "" : " ";
  return fmt::format("{}{}{}", fmt::join(flags, ", "), gap, value);
}

Offer Argument::offer() const {
  if (!choices.empty()) return Offer::choices;
  if (value == "KERNEL") return Offer::kernels;
  if (value == "DIR") return Offer::directories;
  const bool is_path = is_positional || value == "FILE" || value == "PATH" || value == "RESULTS";
  return is_path ? Offer::files : Offer::nothing;
}

std::string Synopsis::usage() const {
  if (!commands.empty()) return name + " [COMMAND] [OPTIONS]";
  std::string text = fmt::format("cutune {} [OPTIONS]", name);
  for (const Argument& argument : arguments) {
    if (!argument.is_positional) continue;
    const std::string word = argument.value + (argument.is_list ? "..." : "");
    text += argument.is_required ? " " + word : " [" + word + "]";
  }
  return text;
}

std::vector<std::string> Synopsis::flags() const {
  std::vector<std::string> all;
  for (const Argument& argument : arguments)
    all.insert(all.end(), argument.flags.begin(), argument.flags.end());
  return all;
}

std::vector<std::string> Synopsis::command_names() const {
  std::vector<std::string> names;
  std::ranges::transform(commands, std::back_inserter(names), &Synopsis::name);
  return names;
}

const Argument* Synopsis::positional() const {
  const auto found = std::ranges::find_if(arguments, &Argument::is_positional);
  return found == arguments.end() ? nullptr : &*found;
}

}  // namespace cutune::manual
