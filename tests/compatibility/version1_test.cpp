// version1/ holds what cutune 0.1.0 wrote with the scripted worker, and its plugin header. Never
// update those files. tests/capture/replay_test.cpp holds a capture's index.
#include "scripted/scripted.h"

namespace cutune::test {
namespace {

class Version1 : public Scripted {
 protected:
  Version1() {
    std::filesystem::copy(CUTUNE_VERSION1_DIRECTORY, path(""),
                          std::filesystem::copy_options::recursive);
  }

  Json read_stored_report() const { return Json::parse(read("report.json")); }
};

TEST_F(Version1, AReportOpensWithEveryValue) {
  const Json rewritten = cutune({"report", "report.json", "--format", "json"}).json().flatten();
  const Json stored = read_stored_report().flatten();
  for (const auto& [pointer, value] : stored.items())
    EXPECT_EQ(rewritten.value(pointer, Json("missing")), value) << pointer;
}

TEST_F(Version1, AJournalResumesWithNothingMeasuredAgain) {
  const Json stored = read_stored_report()["results"][0];
  const Json result =
      cutune({"job.json", "--seed", "1", "--journal", "journal.jsonl", "--resume", "--json"})
          .result();
  if (result["toolkit"] != stored["toolkit"]) GTEST_SKIP() << "another toolkit makes other code";
  ASSERT_EQ(result["trials"].size(), stored["trials"].size());
  for (const Json& trial : result["trials"]) {
    const std::string parameters = trial["parameters"].dump();
    const Json expected = trial_with(stored, parameters.substr(1, parameters.size() - 2));
    EXPECT_TRUE(trial.value("resumed", false)) << trial;
    EXPECT_EQ(trial["status"], expected["status"]);
    EXPECT_EQ(trial.value("time_us", Json()), expected.value("time_us", Json()));
  }
}

TEST_F(Version1, AFailuresKindFollowsFromItsMessage) {
  for (const auto& [message, expected] :
       {std::pair{"none of 6 configurations is valid", "no_valid_trial"},
        {"no configuration that ran may be recommended", "no_valid_trial"},
        {"the baseline crashes, so nothing can be verified", "fault"}}) {
    Json report = read_stored_report();
    report["results"][0]["failure"] = message;
    write("failed.json", report.dump());
    EXPECT_EQ(cutune({"report", "failed.json", "--format", "json"}).result()["failure_kind"],
              expected);
  }
}

TEST_F(Version1, APluginBuiltAgainstItsHeaderLoads) {
  write("p.c", R"(#include "cutune/plugin.h"
      static void do_nothing(void) {}
      #define F (void*)do_nothing
      static const CutunePlugin plugin = {
          CUTUNE_ABI_VERSION, "{\"parameters\": {\"A\": [1, 2, 3]}}", F, F, F, F, F, F, F};
      const CutunePlugin* cutune_get_plugin(void) { return &plugin; })");
  const Outcome outcome = shell(R"(cc -shared -fPIC p.c -o p.so && "$1" space p.so)",
                                {os::get_executable_directory() / "../cutune"});
  EXPECT_EQ(outcome.out, "3 valid configurations of 3\n") << outcome.err;
}

}  // namespace
}  // namespace cutune::test
