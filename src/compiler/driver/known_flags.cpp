#include "compiler/driver/known_flags.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "support/strings.h"

namespace cutune::compile {
namespace {

constexpr bool follows_build = true;

constexpr auto known_flags = std::to_array<KnownFlag>({
    {"D", "define-macro", true, Role::define, follows_build},
    {"U", "undefine-macro", true, Role::undefine, follows_build},
    {"I", "include-path", true, Role::include_dir, follows_build},
    {"isystem", "system-include", true, Role::system_include_dir, follows_build},
    {"include", "pre-include", true, Role::first_include, follows_build},
    {"optf", "options-file", true, Role::options_file, follows_build},
    {"ccbin", "compiler-bindir", true, Role::host_compiler},
    {"Xcompiler", "compiler-options", true, Role::host_options, follows_build},
    {"Xptxas", "ptxas-options", true, Role::ptxas_options, follows_build},
    {"arch", "gpu-architecture", true, Role::target, follows_build},
    {"code", "gpu-code", true, Role::target, follows_build},
    {"gencode", "generate-code", true, Role::target, follows_build},
    {"std", "std", true, Role::front_end, follows_build},
    {"use_fast_math", "use_fast_math", false, Role::front_end, follows_build},
    {"ftz", "ftz", true, Role::front_end, follows_build},
    {"prec-div", "prec-div", true, Role::front_end, follows_build},
    {"prec-sqrt", "prec-sqrt", true, Role::front_end, follows_build},
    {"restrict", "restrict", false, Role::front_end, follows_build},
    {"extra-device-vectorization", "extra-device-vectorization", false, Role::front_end,
     follows_build},
    {"w", "disable-warnings", false, Role::front_end},
    {"diag-suppress", "diag-suppress", true, Role::not_in_nvrtc},
    {"fmad", "fmad", true, Role::both_stages, follows_build},
    {"lineinfo", "generate-line-info", false, Role::both_stages},
    {"maxrregcount", "maxrregcount", true, Role::both_stages, follows_build},
    {"O", "optimize", true, Role::not_in_nvrtc},
    {"expt-relaxed-constexpr", "expt-relaxed-constexpr", false, Role::not_in_nvrtc, follows_build},
    {"expt-extended-lambda", "expt-extended-lambda", false, Role::not_in_nvrtc, follows_build},
    {"extended-lambda", "extended-lambda", false, Role::not_in_nvrtc, follows_build},
    {"Wno-deprecated-gpu-targets", "Wno-deprecated-gpu-targets", false, Role::not_in_nvrtc},
    {"forward-unknown-to-host-compiler", "forward-unknown-to-host-compiler", false,
     Role::not_in_nvrtc},
    {"default-device", "device-as-default-execution-space", false, Role::only_in_nvrtc},
    {"g", "debug", false, Role::dropped},
    {"m", "machine", true, Role::dropped},
    {"x", "x", true, Role::dropped},
    {"c", "compile", false, Role::dropped},
    {"cubin", "cubin", false, Role::dropped},
    {"ptx", "ptx", false, Role::dropped},
    {"dc", "device-c", false, Role::dropped},
    {"rdc", "relocatable-device-code", true, Role::dropped},
    {"dlto", "dlink-time-opt", false, Role::dropped},
    {"o", "output-file", true, Role::dropped},
    {"l", "library", true, Role::dropped},
    {"L", "library-path", true, Role::dropped},
    {"Xlinker", "linker-options", true, Role::dropped},
    {"cudart", "cudart", true, Role::dropped},
});

}  // namespace

Flag parse_nvcc_flag(std::string_view word) {
  if (!word.starts_with('-')) return {};
  const std::string_view bare = word.substr(word.starts_with("--") ? 2 : 1);
  const std::string_view name = bare.substr(0, bare.find_first_of("= "));
  for (const KnownFlag& known : known_flags) {
    if (name != known.short_name && name != known.long_name) continue;
    return {&known, std::string(bare.substr(std::min(name.size() + 1, bare.size())))};
  }
  // -DNAME, -O3, -m64.
  const bool is_joined = bare.size() > 1 && !word.starts_with("--") &&
                         (contains("DUIL", bare.substr(0, 1)) || bare.starts_with('l') ||
                          std::isdigit(static_cast<unsigned char>(bare[1])) != 0);
  const auto* known = std::ranges::find(known_flags, bare.substr(0, 1), &KnownFlag::short_name);
  if (!is_joined || known == known_flags.end()) return {};
  return {known, std::string(bare.substr(1))};
}

}  // namespace cutune::compile
