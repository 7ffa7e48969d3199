#include "support/project.h"

namespace cutune::test {
namespace {

using StoredReports = Project;

constexpr const char* h100 = CUTUNE_SOURCE_DIR "/examples/reports/h100.json.gz";
constexpr const char* h200 = CUTUNE_SOURCE_DIR "/examples/reports/h200.json.gz";

TEST_F(StoredReports, OpenWithNothingLost) {
  for (const char* file : {h100, h200}) {
    const Json stored = shell(R"(gzip -dc "$1")", {file}).json();
    ASSERT_EQ(stored["results"].size(), 15U);
    EXPECT_EQ(Json::diff(stored, cutune({"report", file, "--json"}).json()), Json::array());
  }
}

TEST_F(StoredReports, AreComparedProblemByProblem) {
  const Json comparisons = cutune({"compare", h100, h200, "--json"}).json()["comparisons"];
  ASSERT_EQ(comparisons.size(), 15U);
  const Json& saxpy = comparisons[4];
  EXPECT_EQ(saxpy["variables"]["n"], 1 << 24);
  EXPECT_NEAR(saxpy["results"][1]["relative_time"]["ratio"].get<double>(), 58.29 / 72.88, 0.001);
}

}  // namespace
}  // namespace cutune::test
