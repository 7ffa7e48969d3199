#include "tools/cli/doctor_output.h"

#include "report/columns.h"
#include "report/json_writer.h"

namespace cutune::doctor {
namespace {

const char* get_status(const Check& check) {
  if (check.failure != ExitCode::success) return "failed";
  return check.advice.empty() ? "ok" : "warning";
}

}  // namespace

std::string checks_table(const std::vector<Check>& checks, std::size_t width) {
  std::vector<Row> rows;
  for (const Check& check : checks) {
    rows.push_back({get_status(check), check.subject, check.found});
    if (!check.advice.empty()) rows.push_back({"", "", check.advice});
  }
  return align_with_prose(rows, width) +
         (first_failure(checks) ? "\nNot ready to tune.\n" : "\nReady to tune.\n");
}

std::string checks_json(const std::vector<Check>& checks) {
  return json_document([&](JsonWriter& json) {
    json.key("checks").array(checks, [&](const Check& check) {
      json.object([&] {
        json.member("subject", check.subject);
        json.member("status", get_status(check));
        json.member("found", check.found);
        if (!check.advice.empty()) json.member("advice", check.advice);
      });
    });
    const Check* failed = first_failure(checks);
    if (!failed) return;
    json.key("error").object([&] { json.member("message", failed->found); });
  });
}

}  // namespace cutune::doctor
