#include "compiler/driver/flags.h"

#include <algorithm>
#include <cctype>
#include <deque>

#include "compiler/driver/known_flags.h"
#include "compiler/driver/toolkit.h"
#include "support/error.h"
#include "support/strings.h"

namespace cutune::compile {
namespace {

bool awaits_value(std::string_view word) {
  const Flag flag = parse_nvcc_flag(word);
  return flag.known && flag.known->has_value && flag.value.empty();
}

/// One item may contain several flags, as in "-O3 --use_fast_math", and a value may contain spaces.
/// A value that is a separate item is not split.
std::deque<std::string> separate(const std::vector<std::string>& items) {
  std::deque<std::string> words;
  for (const std::string& item : items) {
    if (!item.empty() && !words.empty() && awaits_value(words.back())) {
      words.push_back(item);
      continue;
    }
    bool is_first = true;
    // Counted in the last argument so far. Inside quotes or brackets, a dash starts no flag.
    std::ptrdiff_t quotes = 0;
    std::ptrdiff_t open_brackets = 0;
    for (const std::string_view piece : split(item, " ")) {
      const bool is_flag = piece.size() > 1 && piece[0] == '-' &&
                           std::isdigit(static_cast<unsigned char>(piece[1])) == 0;
      if (is_first || (is_flag && quotes % 2 == 0 && open_brackets <= 0)) {
        words.emplace_back(piece);
        open_brackets = 0;
      } else {
        words.back().append(" ").append(piece);
      }
      is_first = false;
      quotes += std::ranges::count(piece, '"');
      open_brackets += std::ranges::count(piece, '(') - std::ranges::count(piece, ')');
    }
  }
  return words;
}

void require_plain(std::string_view flag) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter >= 0x80 ||
           contains("-_=+,./:@% ", std::string(1, static_cast<char>(letter)));
  };
  if (std::ranges::all_of(flag, is_plain)) return;
  throw InputError(
      "the compiler flag '{}' holds a character that nvcc would hand to a shell. Only -D and the "
      "include paths may hold more than letters, digits and -_=+,./:@%",
      flag);
}

/// nvcc would parse `macro` as a list, but a comma in a value is literal.
void require_one_macro(std::string_view macro) {
  if (contains(macro.substr(0, macro.find_first_of("=(")), ","))
    throw InputError("'{}' names several macros; give each its own -D or -U", macro);
}

bool leaves_device_code_alone(std::string_view host_option) {
  return (host_option.starts_with("-W") && !host_option.starts_with("-Wp")) ||
         host_option.starts_with("-O") || host_option.starts_with("-g") || host_option == "-fPIC" ||
         host_option == "-fpic" || host_option == "-pthread";
}

/// sm_90a, or compute_90a, adds the instructions that only sm_90 has. sm_100f adds those of a
/// family, which includes the later chips of its major version.
std::string add_target_features(std::string_view target, const std::string& architecture) {
  const long long asked = leading_number(after(target, "_"));
  const long long own = leading_number(after(architecture, "_"));
  if (target.ends_with('a') && asked == own) return fmt::format("sm_{}a", own);
  // sm_101 is a family of its own, which CUDA 13 calls sm_110.
  const auto family = [](long long number) { return number == 101 ? 11 : number / 10; };
  const bool in_family = target.ends_with('f') && family(asked) == family(own) && asked <= own;
  return in_family && !architecture.ends_with('a') ? fmt::format("sm_{}f", own) : architecture;
}

void add(const KnownFlag& known, const std::string& value, Options& options) {
  const auto absolute = [&] { return (std::filesystem::current_path() / value).string(); };
  std::string flag = fmt::format("--{}{}{}", known.long_name, known.has_value ? "=" : "", value);
  switch (known.role) {
    case Role::define:
    case Role::undefine:
      require_one_macro(value);
      return options.macros.push_back(fmt::format("-{}{}", known.short_name, value));
    case Role::include_dir:
      return options.include_dirs.push_back(absolute());
    case Role::system_include_dir:
      return options.system_include_dirs.push_back(absolute());
    case Role::target:
      for (const std::string_view target : split(value, "=,[]\" "))
        options.architecture = add_target_features(target, options.architecture);
      return;
    case Role::only_in_nvrtc:
      return options.nvrtc.push_back(flag);
    case Role::dropped:
      return;
    case Role::first_include: {
      options.needs_nvcc = true;
      const std::filesystem::path file = get_file_fingerprint(value).empty() ? value : absolute();
      require_plain(file.is_absolute() ? file.filename().string() : flag);
      return options.first_includes.push_back(file);
    }
    case Role::options_file:
    case Role::host_compiler:
      options.needs_nvcc = true;
      if (!get_file_fingerprint(value).empty())
        flag = fmt::format("--{}={}", known.long_name, absolute());
      break;
    case Role::host_options:
      options.needs_nvcc |= !std::ranges::all_of(split(value, ", "), leaves_device_code_alone);
      break;
    case Role::ptxas_options:
      for (const std::string_view part : split(value, ", ")) options.ptxas.emplace_back(part);
      break;
    case Role::both_stages:
      options.ptxas.push_back(flag);
      [[fallthrough]];
    case Role::front_end:
      options.nvrtc.push_back(flag);
      break;
    case Role::not_in_nvrtc:
      break;
  }
  require_plain(flag);
  options.nvcc.push_back(flag);
}

}  // namespace

Options make_options(const Variant& variant) {
  require_plain(variant.architecture);
  Options options{.architecture = variant.architecture};
  options.needs_nvcc =
      !(environment("NVCC_PREPEND_FLAGS") + environment("NVCC_APPEND_FLAGS")).empty();

  std::deque<std::string> words = separate(variant.flags);
  words.emplace_front("-std=c++17");
  if (variant.max_registers > 0) {
    words.push_back(fmt::format("-maxrregcount={}", variant.max_registers));
  }
  std::vector<Flag> flags;
  for (std::size_t i = 0; i < words.size(); ++i) {
    Flag flag = parse_nvcc_flag(words[i]);
    if (!flag.known) {
      require_plain(words[i]);
      for (const std::string_view part : split(words[i], " ")) options.nvcc.emplace_back(part);
      options.needs_nvcc = true;
      continue;
    }
    if (awaits_value(words[i])) {
      if (++i == words.size())
        throw InputError("the compiler flag '{}' needs a value", words.back());
      flag.value = words[i];
    }
    // The last occurrence takes precedence, as in nvcc. NVRTC rejects duplicates.
    const Role role = flag.known->role;
    if (role == Role::front_end || role == Role::both_stages) {
      std::erase_if(flags, [&](const Flag& earlier) { return earlier.known == flag.known; });
    }
    flags.push_back(std::move(flag));
  }
  for (const Flag& flag : flags) add(*flag.known, flag.value, options);
  return options;
}

}  // namespace cutune::compile
