// SIGKILL at seeded moments of a sweep. CUTUNE_KILLS says at how many.
#include <fmt/ranges.h>

#include <csignal>
#include <fstream>
#include <future>
#include <random>
#include <set>
#include <sstream>
#include <thread>

#include "scripted/scripted.h"

namespace cutune::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr int default_kill_count = 10;
const std::vector<int> sizes{1024, 2048, 4096};

/// Programs, by their names in /proc. The moments take turns through this list.
const Words cutune_itself{"cutune"};
const Words worker{"cutune-worker"};
const std::vector<Words> victims{
    cutune_itself, worker, {"cutune-compiler"}, cutune_itself, {"cc1plus", "cicc", "ptxas"}};

/// Empty if it has gone.
std::string get_text(const fs::path& file) {
  return (std::ostringstream() << std::ifstream(file).rdbuf()).str();
}

/// The grid tells the sizes apart.
Json make_identity(const Json& parameters, const Json& grid) { return {parameters, grid}; }

class Kills : public Scripted {
 protected:
  Kills() {
    environment["TMPDIR"] = path("run/tmp");
    environment["XDG_CACHE_HOME"] = path("run/cache");
    environment["SCRIPTED_SAMPLE_US"] = "2000";
    write("k.cu",
          "__global__ void k(float* out, float microseconds, int act, int n) { *out = V; }");
    // The last variant has a flag that only nvcc takes.
    write("job.json",
          R"({"source": "k.cu", "flags": ["{'--no-exceptions' if V == 2 else ''}"],
              "parameters": {"block_x": [64, 128, 192, 256], "V": [0, 1, 2]},)" +
              job(std::string(best_at_192) + " + 9 * V", "wrong if block_x == 64 else fine") + "}");
  }

  void clear_samples() const {
    fs::remove_all(path("run"));
    fs::create_directories(path("run/tmp"));
  }

  Outcome sweep() const {
    return cutune({"job.json", "--set", fmt::format("n={}", fmt::join(sizes, ",")), "--journal",
                   "run/journal", "--resume", "-o", "run/report.json"});
  }

  /// The living processes of this test's sweeps, which alone have its cache in their environment.
  std::map<pid_t, std::string> processes() const {
    std::map<pid_t, std::string> found;
    for (const fs::path& process : fs::directory_iterator("/proc")) {
      const pid_t pid = static_cast<pid_t>(std::strtol(process.filename().c_str(), nullptr, 10));
      if (pid > 0 && get_text(process / "environ").find(path("run/cache")) != std::string::npos)
        std::ifstream(process / "comm") >> found[pid];
    }
    return found;
  }

  /// Kills the first such program that is seen after the delay, or after a shorter one if need be.
  Outcome sweep_with_kill(const Words& victim, Clock::duration delay) const {
    for (;; delay /= 2) {
      clear_samples();
      auto running = std::async(std::launch::async, [&] { return sweep(); });
      for (auto wait = delay; running.wait_for(wait) == std::future_status::timeout; wait = 5ms) {
        for (const auto& [pid, name] : processes()) {
          if (std::ranges::count(victim, name) > 0 && kill(pid, SIGKILL) == 0) return running.get();
        }
      }
    }
  }

  Words leftovers() const {
    Words left;
    for (const auto& [pid, name] : processes()) left.push_back(name);
    if (!left.empty()) return left;
    for (const fs::path& file : fs::recursive_directory_iterator(path("run"))) {
      if (file.parent_path() == path("run/tmp") || file.filename().native().starts_with('.'))
        left.push_back(file);
    }
    return left;
  }

  void expect_nothing_left() const {
    for (int i = 0; i < 1000 && !leftovers().empty(); ++i) std::this_thread::sleep_for(10ms);
    EXPECT_EQ(leftovers(), Words{});
  }

  /// The trials that the journal has whole.
  std::set<Json> journaled() const {
    std::set<Json> trials;
    std::ifstream journal(path("run/journal"));
    for (std::string line; std::getline(journal, line);) {
      const Json record = Json::parse(line, nullptr, false);
      if (record.is_object())
        trials.insert(make_identity(record["parameters"], record["kernel"]["grid"]));
    }
    return trials;
  }

  Json results() const { return Json::parse(read("run/report.json"))["results"]; }

  void expect_complete(const Outcome& outcome) const {
    ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
    ASSERT_EQ(results().size(), sizes.size());
    for (const Json& result : results()) {
      EXPECT_EQ(count_status(result, "ok"), 9);
      EXPECT_EQ(count_status(result, "wrong_output"), 3);
      EXPECT_EQ(result["best"]["parameters"], Json::parse(R"({"block_x": 192, "V": 0})"));
      EXPECT_EQ(result["best"]["finalist"], true);
    }
  }

  /// A size whose table was printed is finished. A final round that was cut off is run again.
  void expect_kept(const std::set<Json>& finished, const std::string& printed) const {
    for (const Json& result : results()) {
      const bool was_printed = contains(printed, "n=" + result["variables"]["n"].dump());
      for (const Json& trial : result["trials"]) {
        if (trial.contains("resumed")) continue;
        EXPECT_FALSE(was_printed) << trial;
        EXPECT_TRUE(trial.value("finalist", false) ||
                    !finished.contains(make_identity(trial["parameters"], trial["grid"])))
            << trial;
      }
    }
  }
};

TEST_F(Kills, LoseNoFinishedTrialLeaveNothingBehindAndResumeToTheWholeResult) {
  clear_samples();
  const Clock::time_point start = Clock::now();
  const Outcome undisturbed = sweep();
  const Clock::duration length = Clock::now() - start;
  expect_complete(undisturbed);
  ASSERT_EQ(journaled().size(), 12 * sizes.size());
  ASSERT_TRUE(contains(undisturbed.out, "n=4096"));

  const char* expected = std::getenv("CUTUNE_KILLS");
  const int kills = expected ? std::stoi(expected) : default_kill_count;
  std::mt19937 random(1);
  for (int moment = 0; moment < kills && !HasFailure(); ++moment) {
    const Words& victim = victims[moment % victims.size()];
    const int per_mille = static_cast<int>(random() % 1000);
    SCOPED_TRACE(fmt::format("moment {}: {} at {}/1000", moment, victim.front(), per_mille));
    const Outcome killed = sweep_with_kill(victim, length * per_mille / 1000);
    expect_nothing_left();
    if (victim != cutune_itself) expect_complete(killed);
    const std::set<Json> finished = journaled();
    expect_complete(sweep());
    expect_kept(finished, killed.out);
    expect_nothing_left();
  }
}

}  // namespace
}  // namespace cutune::test
