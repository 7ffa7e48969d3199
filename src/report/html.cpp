#include "report/html.h"

#include <string_view>

#include "report/json.h"
#include "report/page/page.h"

namespace cutune {
namespace {

/// Only a `<` can end a script element or open a comment in it, and JSON has one only in a string,
/// where it may be escaped. A line break is never in a string, so it is removed, with its
/// indentation.
void append_as_script_data(std::string_view json, std::string& page) {
  bool in_indentation = false;
  for (const char character : json) {
    in_indentation = character == '\n' || (in_indentation && character == ' ');
    if (character == '<') {
      page += "\\u003c";
    } else if (!in_indentation) {
      page += character;
    }
  }
}

}  // namespace

std::string report_html(const Report& report) {
  const std::string json = report_json(report);
  std::string page(page_before_report());
  page.reserve(page.size() + json.size() + page_after_report().size());
  append_as_script_data(json, page);
  page += page_after_report();
  return page;
}

}  // namespace cutune
