#include "tools/cli/manual/completions.h"

#include <map>

#include "tools/cli/manual/shells.h"

namespace cutune::manual {
namespace {

const std::map<std::string, std::string (*)(const Synopsis&)> writers{
    {"bash", bash_completions}, {"fish", fish_completions}, {"zsh", zsh_completions}};

}  // namespace

std::vector<std::string> shell_names() {
  std::vector<std::string> names;
  names.reserve(writers.size());
  for (const auto& [name, writer] : writers) names.push_back(name);
  return names;
}

std::string completion_script(const std::string& shell, const Synopsis& program) {
  return writers.at(shell)(program);
}

}  // namespace cutune::manual
