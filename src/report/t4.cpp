#include "report/t4.h"

#include <array>
#include <cmath>

#include "report/json_writer.h"
#include "report/ranking.h"
#include "support/error.h"

namespace cutune {
namespace {

const char* get_invalidity_name(Status status) {
  if (status == Status::ok) return "correct";
  if (status == Status::illegal) return "constraints";
  if (status == Status::compile_error) return "compile";
  if (status == Status::wrong_output) return "correctness";
  return status == Status::timeout ? "timeout" : "runtime";
}

void write_record(JsonWriter& json, const Result& result, const Trial& trial) {
  // A T4 reader treats the fastest correct record as the best.
  const bool is_unverified = trial.status == Status::ok && !trial.unverified_reason.empty();
  const Status status = is_unverified ? Status::wrong_output : trial.status;
  std::vector<double> milliseconds;
  if (status == Status::ok) milliseconds.push_back(std::round(median_us(trial) * 1e4) / 1e7);
  json.key("configuration").object([&] {
    for (const std::string& name : result.parameter_names)
      json.member(name, trial.parameters.at(name));
  });
  json.key("times").object([&] {
    // Readers expect these keys, under either name, though a report stores none of them per trial.
    for (const char* overhead :
         {"compilation", "compilation_time", "framework", "search_algorithm", "validation"}) {
      json.member(overhead, 0);
    }
    json.member("runtimes", milliseconds);
  });
  json.member("invalidity", get_invalidity_name(status));
  json.member("correctness", status == Status::ok ? 1 : 0);
  json.key("measurements").array(milliseconds, [&](double time) {
    json.object([&] {
      json.member("name", "time");
      json.member("value", time);
      json.member("unit", "milliseconds");
    });
  });
  json.member("objectives", std::array{"time"});
}

}  // namespace

std::string report_t4(const Report& report) {
  if (report.results.size() != 1) {
    throw InputError("A T4 file holds one result, and there are {}. Choose one with --result.",
                     report.results.size());
  }
  const Result& result = report.results.front();
  if (!result.timed) throw InputError("A T4 file holds times, and `analyze` takes none.");
  return json_document([&](JsonWriter& json) {
    json.member("schema_version", "1.0.0");
    json.key("metadata").object([&] {
      json.member("timeunit", "milliseconds");
      json.member("kernel_name", result.kernel);
      json.member("device_name", result.device.name);
    });
    json.key("results").array(rank_trials(result), [&](std::size_t index) {
      json.object([&] { write_record(json, result, result.trials[index]); },
                  JsonWriter::Layout::one_line);
    });
  });
}

}  // namespace cutune
