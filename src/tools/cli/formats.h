// The report formats and their file extensions.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/cli/commands.h"

namespace cutune::cli {

struct Format {
  std::string name;
  std::vector<std::string_view> extensions;
  std::string (*write)(const Report&, const Options&);
  bool omits_entries = false;  ///< Identifies a result by its kernel name only.
  bool can_fail = false;       ///< Some reports cannot be written in this format.

  std::string get_text(Report report, const Options& options) const;
};

std::vector<std::string> format_names();

/// Throws InputError.
const Format& format_named(const std::string& name);

/// Returns the format for the extension of `file`, or else the format named `otherwise`.
const Format& format_of_file(const std::string& file, std::string_view otherwise);

}  // namespace cutune::cli
