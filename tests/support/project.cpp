#include "support/project.h"

#include <algorithm>
#include <stdexcept>

#include "support/process.h"

namespace cutune::test {

namespace fs = std::filesystem;

Json Outcome::result() const {
  const Json document = Json::parse(out, nullptr, false);
  if (!document.contains("results")) throw std::runtime_error("no result: " + err);
  return document["results"][0];
}

Project::Project(const std::string& program)
    : directory_(scratch_.path() / "a user's földer"),
      program_(os::get_executable_directory() / program) {
  fs::create_directory(directory_);
  environment["XDG_CACHE_HOME"] = scratch_.path() / "cache";
  environment["XDG_STATE_HOME"] = scratch_.path() / "state";
  environment["CUTUNE_PLUGIN_PATH"] = "";
}

void Project::write(const std::string& name, const std::string& contents) const {
  fs::create_directories(path(name).parent_path());
  os::write_atomically(path(name), contents);
}

std::string Project::read(const std::string& name) const {
  return os::read_file(path(name), 1 << 28);
}

Outcome Project::shell(const std::string& script, const Words& words) const {
  Words command{"env", "-C", directory_};
  for (const auto& [name, value] : environment)
    command.push_back(fmt::format("{}={}", name, value));
  command.insert(command.end(), {"bash", "-c", "exec >../out 2>../err\n" + script, program_});
  command.insert(command.end(), words.begin(), words.end());
  const int exit_code = os::run(command).exit_code;
  return {exit_code, read("../out"), read("../err")};
}

Outcome Project::run_job(const std::string& command, const std::string& source,
                         const std::string& job, Words flags) const {
  write("k.cu", source);
  write("job.json", R"({"source": "k.cu", )" + job + "}");
  flags.insert(flags.begin(), {command, "--kernel", "job.json", "--json"});
  return cutune(flags);
}

Json trial_with(const Json& result, const std::string& parameters) {
  const Json expected = Json::parse("{" + parameters + "}");
  std::vector<Json> found;
  for (const Json& trial : result.at("trials")) {
    Json merged = trial["parameters"];
    merged.update(expected);
    if (merged == trial["parameters"]) found.push_back(trial);
  }
  if (found.size() != 1)
    throw std::runtime_error(fmt::format("{} trials have {}", found.size(), parameters));
  return found.front();
}

std::string statuses_by(const Json& result, const std::string& parameter) {
  std::multimap<Json, std::string> statuses;
  for (const Json& trial : result.at("trials"))
    statuses.emplace(trial["parameters"].at(parameter), trial["status"]);
  std::string text;
  for (const auto& [value, status] : statuses) text += (text.empty() ? "" : " ") + status;
  return text;
}

std::size_t count_status(const Json& result, const std::string& status) {
  return std::ranges::count_if(result.at("trials"),
                               [&](const Json& trial) { return trial["status"] == status; });
}

bool has_warning(const Json& result, const std::string& kind) {
  return std::ranges::any_of(result.at("warnings"),
                             [&](const Json& warning) { return warning["kind"] == kind; });
}

double median_us(const Json& trial) { return trial.at("time_us").at("median"); }

std::string npy_file(const std::string& type, std::size_t count, const std::string& data) {
  constexpr std::size_t header_size = 118;
  const std::string header =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({},), }}", type, count);
  return std::string("\x93NUMPY\x01\0", 8) + char{header_size} + '\0' +
         fmt::format("{:<{}}\n", header, header_size - 1) + data;
}

}  // namespace cutune::test
