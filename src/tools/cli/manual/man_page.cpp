#include "tools/cli/manual/man_page.h"

#include <fmt/format.h>

#include "support/strings.h"

namespace cutune::manual {
namespace {

constexpr const char* description = R"(.SH DESCRIPTION
cutune compiles a .cu file as it is, tries every legal block size and any
parameters that you add, checks each launch on the GPU, times it, and prints
a table or JSON.
Tables go to stdout; progress, warnings and errors go to stderr.
.PP
A job, a plugin or a capture runs code.
Use only those that you would run as programs.
)";

constexpr const char* closing_sections = R"(.SH EXIT STATUS
.TP
.B 0
A result exists.
Some configurations may have failed.
.TP
.B 1
An internal or I/O error.
.TP
.B 2
Bad usage or a bad input file.
.TP
.B 3
No usable GPU, driver or toolkit.
.TP
.B 4
No configuration was valid, or the baseline or reference failed.
.TP
.B 5
The gate found a regression.
.TP
.B 6
The gate could not decide.
.TP
.B 130
Interrupted.
What was measured is printed and saved.
.SH ENVIRONMENT
.TP
.B CUDA_HOME
The CUDA Toolkit to use.
.TP
.B CUDA_VISIBLE_DEVICES
As for any CUDA program.
.TP
.B CUTUNE_PLUGIN_PATH
Directories that hold plugins, separated by colons.
.TP
.BR XDG_CACHE_HOME ", " CUTUNE_CACHE_MB
The place and size of the compile cache.
.TP
.B XDG_STATE_HOME
The place of the journals.
.SH SEE ALSO
The manual, in
.I share/doc/cutune
under the installation's prefix.
)";

/// Escapes `text` as one line, so that roff sees no request and substitutes no characters.
std::string line(std::string text) {
  for (const auto& [from, to] :
       {std::pair{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}, {"\n", " "}})
    text = compile::replaced(text, from, to);
  return (text.starts_with('.') ? "\\&" : "") + text + "\n";
}

std::string entries(const Synopsis& synopsis) {
  std::string text;
  for (const Argument& argument : synopsis.arguments)
    text += ".TP\n.B " + line(argument.heading()) + line(argument.help);
  return text;
}

}  // namespace

std::string man_page(const Synopsis& program) {
  std::string page = ".TH CUTUNE 1 \"\" \"cutune " CUTUNE_VERSION "\"\n.nh\n.ad l\n";
  page += ".SH NAME\n" + line(program.name + " - " + program.help);
  page += ".SH SYNOPSIS\n" + line(program.usage()) + description;
  page += ".SH OPTIONS\n" + entries(program) + ".SH COMMANDS\n";
  for (const Synopsis& command : program.commands)
    page += ".SS " + line(command.usage()) + line(command.help + ".") + entries(command);
  page += ".SH EXAMPLES\n.nf\n";
  for (const std::string& example : program.examples) page += line(example);
  return page + ".fi\n" + closing_sections;
}

}  // namespace cutune::manual
