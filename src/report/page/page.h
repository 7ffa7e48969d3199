// The HTML report without its data. embed.cmake defines these from the files of this directory.
#pragma once

#include <string_view>

namespace cutune {

std::string_view page_before_report();
std::string_view page_after_report();

}  // namespace cutune
