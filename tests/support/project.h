// A user's directory, in which tests write files and run the real program.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "support/expect.h"
#include "support/files.h"

namespace cutune::test {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

struct Outcome {
  int exit_code = 0;
  std::string out;
  std::string err;

  Json json() const { return Json::parse(out); }
  /// The first result. Throws, with stderr, if there is none.
  Json result() const;
};

class Project : public testing::Test {
 protected:
  /// `program` is relative to the directory of the test programs.
  explicit Project(const std::string& program = "../cutune");

  std::filesystem::path path(const std::string& name) const { return directory_ / name; }
  void write(const std::string& name, const std::string& contents) const;
  std::string read(const std::string& name) const;

  /// Runs a shell script in the directory, with cutune as $0 and `words` as its arguments.
  Outcome shell(const std::string& script, const Words& words = {}) const;
  Outcome cutune(const Words& words) const { return shell(R"(exec "$0" "$@")", words); }

  /// Writes k.cu and job.json, whose "source" is added, and runs `command` on them with --json.
  Outcome run_job(const std::string& command, const std::string& source, const std::string& job,
                  Words flags = {}) const;

  std::map<std::string, std::string> environment;

 private:
  os::TemporaryDirectory scratch_;
  std::filesystem::path directory_;
  std::filesystem::path program_;
};

/// The one trial with these values among its parameters, given as JSON text.
Json trial_with(const Json& result, const std::string& parameters);

/// The statuses of the trials, in the order of this parameter's values and joined by spaces.
std::string statuses_by(const Json& result, const std::string& parameter);

std::size_t count_status(const Json& result, const std::string& status);
bool has_warning(const Json& result, const std::string& kind);
double median_us(const Json& trial);

/// A NumPy file of one dimension. `type` is such as "<f4".
std::string npy_file(const std::string& type, std::size_t count, const std::string& data);

template <typename T>
std::string to_bytes(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

}  // namespace cutune::test
