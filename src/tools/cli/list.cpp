#include "job/input/plugins.h"
#include "report/listings.h"
#include "tools/cli/output.h"
#include "tools/cli/terminal.h"

namespace cutune::cli {
namespace {

std::string describe(const Plugin& plugin) {
  try {
    return get_description(plugin);
  } catch (const InputError& error) {
    return fmt::format("(cannot be read: {})", error.what());
  }
}

}  // namespace

ExitCode run_list(const Options& options) {
  std::vector<PluginSummary> plugins;
  for (const Plugin& plugin : installed_plugins()) {
    plugins.push_back({plugin.name, describe(plugin), plugin.job_file});
  }
  print(options.json ? plugins_json(plugins) : plugins_table(plugins, terminal_width()));
  return ExitCode::success;
}

}  // namespace cutune::cli
