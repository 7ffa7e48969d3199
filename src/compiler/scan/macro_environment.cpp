#include "compiler/scan/macro_environment.h"

#include "compiler/driver/flags.h"
#include "compiler/driver/toolkit.h"
#include "support/error.h"
#include "support/strings.h"

namespace cutune::compile {

MacroEnvironment make_macro_environment(const SourceUsage& usage) {
  if (!usage.flags) return {};
  Options options;
  try {
    options = make_options({.flags = *usage.flags, .architecture = "sm_90"});
  } catch (const InputError&) {
    return {};  // The first compile reports the error.
  }
  const auto may_define_macros = [](const std::string& flag) {
    return contains(flag, "-D") || contains(flag, "-U") || contains(flag, "-include") ||
           contains(flag, "options-file") || flag.starts_with(SourceUsage::varying_text);
  };
  MacroEnvironment result{.has_all_flags = options.first_includes.empty() &&
                                           std::ranges::none_of(options.nvcc, may_define_macros) &&
                                           !may_define_macros(environment("NVCC_PREPEND_FLAGS")) &&
                                           !may_define_macros(environment("NVCC_APPEND_FLAGS"))};
  for (const std::string& flag : options.macros) {
    const std::string name = flag.substr(2, flag.find_first_of("=(") - 2);
    const bool is_value_unknown =
        contains(flag, SourceUsage::varying_text) || flag[2 + name.size()] == '(';
    result.has_all_flags &= !contains(name, SourceUsage::varying_text);
    result.predefined.erase(name);
    if (flag.starts_with("-U")) continue;
    std::optional<std::string>& value = result.predefined[name];
    if (!is_value_unknown) value = contains(flag, "=") ? after(flag, "=") : "1";
  }
  for (const auto* directories : {&options.include_dirs, &options.system_include_dirs}) {
    result.library_directories.insert(result.library_directories.end(), directories->begin(),
                                      directories->end());
  }
  return result;
}

}  // namespace cutune::compile
