#include "compiler/driver/translation.h"

#include <fmt/core.h>

#include "compiler/driver/probes.h"
#include "compiler/driver/toolkit.h"
#include "compiler/scan/number_types.h"
#include "compiler/scan/snapshot.h"
#include "support/strings.h"

namespace cutune::compile {
namespace {

constexpr std::string_view preamble = R"(
#define cutune_pragma(...) _Pragma(#__VA_ARGS__)
#define cutune_unroll(...) cutune_pragma(unroll (__VA_ARGS__))
template <class cutune_type> __host__ __device__ cutune_type cutune_decay(cutune_type);
)";

std::string undefinition(std::string_view name) { return fmt::format("#undef {}\n", name); }

std::string definition(std::string_view name, std::string_view value) {
  return undefinition(name.substr(0, name.find('('))) + fmt::format("#define {} {}\n", name, value);
}

std::string quoted_path(std::string_view text) {
  return '"' + replaced(replaced(replaced(text, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n") + '"';
}

// A parameter's macro expands to this macro, which holds whichever definition the preprocessor
// processed last, so that hiding and showing the parameter preserves that definition.
std::string get_value_macro(const std::string& name) { return "cutune_value_" + name; }

std::string format_show(const std::string& name) {
  const std::string value_macro = get_value_macro(name);
  return fmt::format("#ifdef {}\n{}#endif\n", value_macro, definition(name, value_macro));
}

std::string format_definition(const std::string& name, std::string_view body) {
  return definition(get_value_macro(name), body) + format_show(name);
}

std::string format_tuned_definition(const std::string& name, std::string_view type,
                                    const CompileSpec& spec) {
  const std::string& value = spec.values.at(name);
  const bool is_false = value == "0" || value == "false" || value == "False";
  if (is_false && spec.source.contents().routes.at(name) == SubstitutionKind::macro_if_true)
    return "";
  return format_definition(name, format_with_type(value, type));
}

/// The directives for the parameters that are macros in this variant.
struct Macros {
  explicit Macros(const CompileSpec& spec) {
    const Source::Contents& contents = spec.source.contents();
    for (const auto& [name, value] : spec.values) {
      if (contents.routes.at(name) == SubstitutionKind::constant) continue;
      const auto type = contents.predefined_types.find(name);
      if (type != contents.predefined_types.end())
        predefine_all += format_tuned_definition(name, type->second, spec);
      show_all += format_show(name);
      hide_all += undefinition(name);
    }
  }

  std::string predefine_all;
  std::string show_all;
  std::string hide_all;
};

std::string replacement(const Edit& edit, std::ptrdiff_t line, const CompileSpec& spec,
                        const Macros& macros) {
  switch (edit.kind) {
    case Edit::Kind::replace:
    case Edit::Kind::remove_text:
      return edit.text;
    case Edit::Kind::define_macro:
      return format_tuned_definition(edit.parameter, edit.text, spec);
    case Edit::Kind::keep_macro:
      return format_definition(edit.parameter, edit.text);
    case Edit::Kind::undefine_macro:
      return "\n" + undefinition(edit.parameter) + undefinition(get_value_macro(edit.parameter));
    case Edit::Kind::append_value:
      return " = " + spec.values.at(edit.parameter);
    case Edit::Kind::emit_line_directive:
      return "\n";
    case Edit::Kind::system_include:
      return fmt::format("\n{}#line {}\n{}\n{}", macros.hide_all, line, edit.place,
                         macros.show_all);
    case Edit::Kind::set_value:
      return format_with_type(spec.values.at(edit.parameter), edit.text);
    case Edit::Kind::hide_macro:
      return "\n" + undefinition(edit.parameter);
    case Edit::Kind::show_macro:
      return "\n" + format_show(edit.parameter);
  }
  return "";
}

std::string edited(const SourceFile& file, const CompileSpec& spec, const Macros& macros) {
  std::string text = fmt::format("#line 1 {}\n", quoted_path(file.path.native()));
  const char* done = file.text.data();
  std::ptrdiff_t line = 1;
  for (const Edit& edit : file.edits) {
    if (!edit.parameter.empty() && !spec.values.contains(edit.parameter)) continue;
    if (edit.place.data() < done) continue;  // Inside text that an earlier edit replaced.
    text.append(done, edit.place.data());
    line += std::count(done, edit.place.data(), '\n');
    const std::string inserted = replacement(edit, line, spec, macros);
    text += inserted;
    const std::ptrdiff_t lines_replaced = std::ranges::count(edit.place, '\n');
    line += lines_replaced;
    if (lines_replaced > 0 || contains(inserted, "\n")) text += fmt::format("\n#line {}\n", line);
    done = edit.place.data() + edit.place.size();
  }
  // The blank line absorbs a splice at the file's end.
  return text.append(done, file.text.data() + file.text.size()) + "\n";
}

}  // namespace

Request translate(const CompileSpec& spec) {
  const Source::Contents& contents = spec.source.contents();
  Request request{.options = spec.options,
                  .hoisted_headers = contents.hoisted_headers,
                  .source_directory = contents.files[0].path.parent_path(),
                  .symbols = spec.symbols,
                  .is_for_types_only = spec.is_for_fields};

  // A macro that comes after the hoisted headers can change without a new precompiled header.
  for (const std::string_view flag : spec.options.macros) {
    const std::string_view name = flag.substr(2, flag.find('=') - 2);
    const std::string_view value = contains(flag, "=") ? after(flag, "=") : "1";
    (may_configure_toolkit(name) ? request.early_macros : request.body) +=
        flag.starts_with("-U") ? undefinition(name) : definition(name, value);
  }

  const Macros macros(spec);
  for (std::size_t i = 0; i < contents.files.size(); ++i) {
    request.files[snapshot_name(i)] = edited(contents.files[i], spec, macros);
  }
  request.body += fmt::format("{}{}#include \"{}\"\n{}", preamble, macros.predefine_all,
                              snapshot_name(0), generate_probes(spec));
  return request;
}

}  // namespace cutune::compile
