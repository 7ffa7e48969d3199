#include "compiler/driver/probes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "compiler/scan/snapshot.h"
#include "support/strings.h"
#include "support/suggestion.h"

namespace cutune::compile {
namespace {

// This is C++11, which jobs still request. `$` stands for "cutune_", which avoids collisions with
// the user's macros.  Each instance of $fact emits a variable whose mangled name encodes one level
// of the type of one item: a parameter, a symbol or a field. $walk descends through pointers and
// arrays, and its numbers for shapes are those of `Shape`.
constexpr std::string_view type_probes = R"(
typedef const void* volatile* $out;
typedef unsigned long long $bytes;
struct $parameters;
struct $symbols;
struct $has;

template <int $item, int $level, int $shape, int $is_const, $bytes $size, $bytes $align,
          $bytes $offset, class $Owner, class, class $T>
__device__ void $fact($out $to) { static char $mark; *$to = &$mark; }

template <class $T, class = void> struct $layout { enum : $bytes { $size = 0, $align = 1 }; };
template <> struct $layout<void> { enum : $bytes { $size = 0, $align = 1 }; };
template <class $T> struct $layout<$T, decltype(void(sizeof($T)))> {
  enum : $bytes { $size = sizeof($T), $align = alignof($T) };
};

template <class $T, bool = __is_enum($T)> struct $plain { typedef $T $type; };
template <class $T> struct $plain<$T, true> { typedef __underlying_type($T) $type; };
template <class $T> struct $plain<$T* __restrict__, false> { typedef $T* $type; };
template <class $T> struct $bare : $plain<$T> { enum { $is_const = 0 }; };
template <class $T> struct $bare<const $T> : $plain<$T> { enum { $is_const = 1 }; };
template <class $T> struct $bare<volatile $T> : $bare<$T> {};
template <class $T> struct $bare<const volatile $T> : $bare<const $T> {};

template <class $T> struct $form { enum { $shape = __is_class($T) ? 3 : 0 }; };
template <class $T> struct $form<$T*> { enum { $shape = 1 }; typedef $T $inner; };
template <class $T, decltype(sizeof 0) $n> struct $form<$T[$n]> {
  enum { $shape = 2 };
  typedef $T $inner;
};

template <class $R> __device__ void $fields($out);
template <int> struct $tag {};
template <class $Owner, int $item, $bytes $offset, class $Declared, int $level = 0> struct $walk {
  typedef typename $bare<$Declared>::$type $T;
  static __device__ void $run($out $to) {
    $fact<$item, $level, $form<$T>::$shape, $bare<$Declared>::$is_const, $layout<$T>::$size,
          $layout<$T>::$align, $offset, $Owner, $has, $T>($to);
    $descend<$T>($to, $tag<$form<$T>::$shape>());
  }
  template <class $U> static __device__ void $descend($out, $tag<0>) {}
  template <class $U> static __device__ void $descend($out $to, $tag<3>) { $fields<$U>($to); }
  template <class $U, int $shape> static __device__ void $descend($out $to, $tag<$shape>) {
    $walk<$Owner, $item, $offset, typename $form<$U>::$inner, $level + 1>::$run($to);
  }
};

template <int $item, class $Kernel> struct $each { static __device__ void $run($out) {} };
template <int $item, class $First, class... $Rest> struct $each<$item, void (*)($First, $Rest...)> {
  static __device__ void $run($out $to) {
    $walk<$parameters, $item, 0, $First>::$run($to);
    $each<$item + 1, void (*)($Rest...)>::$run($to);
  }
};
template <int $item, class $A, class $B, class $C, class $D, class $E, class $F, class $G, class $H,
          class $Ninth, class... $Rest>
struct $each<$item, void (*)($A, $B, $C, $D, $E, $F, $G, $H, $Ninth, $Rest...)> {
  static __device__ void $run($out $to) {  // Eight at a time, since templates nest only 200 deep.
    $each<$item, void (*)($A, $B, $C, $D, $E, $F, $G, $H)>::$run($to);
    $each<$item + 8, void (*)($Ninth, $Rest...)>::$run($to);
  }
};
template <class... $P> __device__ auto $signature(void (*)($P...)) -> void (*)($P...);
template <class $T> struct $box { typedef $T $type; };
template <class $T, class $R> __device__ $box<$T> $member($T $R::*);
template <class $T> __device__ $box<$T> $variable($T*);
)";

// Overload resolution drops a name that is not a public field of the struct in question.
// __INTADDR__ is the front end's own offsetof, which needs no header.
constexpr std::string_view field_probe = R"(
#undef @name
template <class $R, class $Box = decltype($member(&$R::@name))>
__device__ void $field_@index($out $to, int) {
  $walk<$R, @index, ($bytes)__INTADDR__(&(($R*)0)->@name), typename $Box::$type>::$run($to);
}
template <class $R> __device__ void $field_@index($out, long) {}
)";

std::string generated(std::string_view code) { return replaced(code, "$", "cutune_"); }

std::string line_marker(std::size_t line) {
  return fmt::format("#line {} \"{}\"\n", line, probe_file);
}

std::string field_probes(const Names& names) {
  std::string probes;
  std::string calls;
  int index = 0;
  for (const std::string& name : names) {
    const std::string number = std::to_string(index++);
    probes += replaced(replaced(generated(field_probe), "@index", number), "@name", name);
    calls += generated("$field_" + number + "<$R>($to, 0);\n");
  }
  return probes +
         generated("template <class $R> __device__ void $fields($out $to) {\n(void)$to;\n") +
         calls + "}\n";
}

std::string explain_entry(std::string_view reason, const CompileSpec& spec) {
  std::vector<std::string> names;
  for (const KernelDeclaration& kernel : spec.source.kernels()) names.push_back(kernel.name);
  const std::string file = spec.source.file().string();
  if (contains(reason, "overloaded")) {
    return fmt::format(
        "'{}' names more than one function in {}. Give the kernel a name of its own.", spec.entry,
        file);
  }
  if (const KernelDeclaration* kernel = spec.declaration()) {
    const auto& parameters = kernel->template_parameters;
    return fmt::format("'{}' does not select the kernel {}{} in {}: {}", spec.entry, kernel->name,
                       parameters.empty() ? "" : fmt::format("<{}>", fmt::join(parameters, ", ")),
                       file, reason);
  }
  return fmt::format("{} has no __global__ function '{}'.{}{}", file, spec.entry,
                     format_suggestion(spec.entry.substr(0, spec.entry.find('<')), names),
                     names.empty() ? "" : fmt::format(" It has: {}.", fmt::join(names, ", ")));
}

}  // namespace

std::string generate_probes(const CompileSpec& spec) {
  const std::size_t other_lines = first_symbol_line + spec.symbols.size();
  std::string text = line_marker(other_lines) + generated(type_probes) + line_marker(entry_line);
  text += fmt::format(
      "typedef decltype(&{}) cutune_address; "
      "typedef decltype(cutune_signature(cutune_address())) cutune_kernel;",
      spec.entry);
  // Taking the address instantiates the kernel, which a list of fields does not need.
  if (!spec.is_for_fields) {
    text += fmt::format(" __device__ cutune_kernel {} = &{};", entry_probe, spec.entry);
  }
  std::string walks = generated("$each<0, $kernel>::$run($to);\n");
  for (std::size_t i = 0; i < spec.symbols.size(); ++i) {
    text += fmt::format(
        "\ntypedef decltype(cutune_variable(&{0}))::cutune_type cutune_type_{1}; "
        "__device__ const volatile void* {2}{1} = &{0};",
        spec.symbols[i], i, symbol_probe);
    walks += generated(fmt::format("$walk<$symbols, {0}, 0, $type_{0}>::$run($to);\n", i));
  }
  text += "\n" + field_probes(spec.is_for_fields ? spec.source.contents().field_names : Names());
  return text + generated("__global__ void $probe($out $to) {\n") + walks + "}\n";
}

std::string explain_errors(const std::string& log, const CompileSpec& spec) {
  const std::string marker = fmt::format("{}(", probe_file);
  const std::string_view error = first_error(log);
  if (!error.starts_with(marker)) {
    // The probes' errors are then only consequences of the user's error.
    const std::string users = log.substr(0, log.find("\n" + marker));
    const std::string entrys = fmt::format(" at line {} of {}", entry_line, probe_file);
    return replaced(error.empty() || contains(users, error) ? users : log, entrys, "");
  }
  const std::string_view reason = after(error, "error: ");
  const auto line = static_cast<std::size_t>(leading_number(after(error, marker)));
  if (line == entry_line) return explain_entry(reason, spec);
  if (line - first_symbol_line >= spec.symbols.size()) return log;
  return fmt::format("{} has no __constant__ or __device__ variable '{}': {}",
                     spec.source.file().string(), spec.symbols[line - first_symbol_line], reason);
}

}  // namespace cutune::compile
