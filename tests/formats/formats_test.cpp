#include "scripted/scripted.h"

namespace cutune::test {
namespace {

class Formats : public Scripted {
 protected:
  Json save(const std::string& name, const std::string& microseconds,
            const std::string& act = "fine", const Words& flags = {}) {
    write(name, tune(microseconds, act, flags).out);
    return Json::parse(read(name));
  }

  std::string as(const std::string& format) {
    return cutune({"report", "a.json", "--format", format}).out;
  }

  /// The exit code and the verdict, against a.json.
  std::string gate(const Json& next) {
    write("b.json", next.dump());
    const Outcome outcome = cutune({"compare", "a.json", "b.json", "--max-slowdown=5%", "--json"});
    return fmt::format("{} {}", outcome.exit_code,
                       outcome.json()["gate"]["verdict"].get<std::string>());
  }

  void expect_header_holds(const std::string& assertions) {
    ASSERT_EQ(cutune({"report", "a.json", "-o", "tuned.h"}).err, "");
    write("use.cpp", "#include \"tuned.h\"\n" + assertions);
    EXPECT_EQ(shell(CUTUNE_CXX " -std=c++17 -Wall -Wextra -Wpedantic -fsyntax-only use.cpp").err,
              "");
  }
};

Json with(Json report, const std::string& pointer, const Json& value) {
  report[Json::json_pointer("/results/0/" + pointer)] = value;
  return report;
}

void expect_schema_keys(const Json& schema, const Json& value, const Json& root) {
  if (schema.contains("$ref")) {
    const Json::json_pointer target(schema["$ref"].get<std::string>().substr(1));
    expect_schema_keys(root.at(target), value, root);
  } else if (value.is_array() && schema.contains("items")) {
    for (const Json& item : value) expect_schema_keys(schema["items"], item, root);
  } else if (value.is_object() && schema.contains("properties")) {
    for (const Json& key : schema.value("required", Json::array()))
      EXPECT_TRUE(value.contains(key.get<std::string>())) << key;
    for (const auto& item : value.items())
      expect_schema_keys(schema["properties"].at(item.key()), item.value(), root);
  }
}

TEST_F(Formats, AReportThatIsReadAndWrittenIsTheSameAndKeepsToItsSchema) {
  const Json report = save("a.json", best_at_192, "block_x == 64", {"--param", "UNUSED=1,2"});
  EXPECT_EQ(as("json"), read("a.json"));
  EXPECT_EQ(shell(R"(gzip -k a.json; "$0" report a.json.gz --json)").out, read("a.json"));
  const Json schema =
      Json::parse(os::read_file(CUTUNE_SOURCE_DIR "/configs/report.schema.json", 1 << 20));
  expect_schema_keys(schema, report, schema);
}

TEST_F(Formats, MalformedReportsAndOverwritingAnInputAreRejected) {
  const Json good = save("a.json", best_at_192);
  EXPECT_TRUE(contains(cutune({"report", "a.json", "-o", "./a.json"}).err, "overwrite an input"));
  for (const Json& bad :
       {Json{{"format_version", 2}}, with(good, "baseline", nullptr),
        with(good, "best/parameters/block_x", 7), with(good, "trials/3/block", {1, 2}),
        with(good, "trials/3/parameters/other", 1), with(good, "trials/3/time_us", nullptr),
        with(good, "device/limits/warp_size", 0)}) {
    write("bad.json", bad.dump());
    EXPECT_EQ(cutune({"report", "bad.json"}).exit_code, 2);
  }
}

TEST_F(Formats, UsersTextStaysText) {
  write("a.json",
        with(with(save("a.json", best_at_192), "kernel", "=<b>|\"x"), "variables", {{"n", -3}})
            .dump());
  EXPECT_TRUE(contains(as("csv"), R"("'=<b>|""x",Scripted GPU,-3,192,192,1,1,22,1,1,0,ok,)"));
  EXPECT_TRUE(contains(as("markdown"), R"(## =\<b\>\|"x)"));
  expect_header_holds(
      R"(static_assert(cutune_tuned::b_x::lookup("Scripted GPU", {-3}).block.x == 192);)");
}

TEST_F(Formats, T4IsReadBackAndEveryWriterCopesWithIt) {
  save("own.json", best_at_192, "block_x == 64");
  cutune({"report", "own.json", "--format", "t4", "-o", "a.json"});
  EXPECT_EQ(Json::parse(read("a.json"))["results"].back()["invalidity"], "correctness");
  EXPECT_NEAR(median_us(Json::parse(as("json"))["results"][0]["best"]), 100, 0.3);
  EXPECT_TRUE(contains(as("table"), "Best: block_x=192.\n31 of 32 timed"));
  for (const char* format : {"markdown", "csv", "t4", "header"})
    EXPECT_TRUE(contains(as(format), "192"));
}

TEST_F(Formats, TheHeaderSharesOneLaunchAndServesOtherSizesOnlyAfterTheRaggedCheck) {
  Json report = save("a.json", "100 + abs(block_x - (96 if n < 5000 else 160)) / 25", "fine",
                     {"--set", "n=4096,8192"});
  for (Json& result : report["results"]) {
    result["kernel"] = "k";
    result["variables"] = {{"n", result["variables"]["n"]}};
    result["size_rules"] = {{"constraints", Json::array()}, {"multiples", {{"n", 1}}}};
    for (Json& trial : result["trials"]) trial["equivalence"] = "proved";
  }
  write("a.json", report.dump());
  expect_header_holds(R"(using namespace cutune_tuned::k;
    static_assert(sizeof detail::entries == sizeof(Parameters));
    static_assert(lookup("Scripted GPU", {4096}).block.x == 128);
    static_assert(lookup("Scripted GPU", {8192}).grid.x == 64);
    static_assert(lookup("Scripted GPU", {5000}).basis == Basis::nearby);
    static_assert(lookup("Scripted GPU", {5000}).grid.x == 0);
    static_assert(lookup("Other", {4096}).parameters.block_x == 256);)");
  for (Json& result : report["results"]) result.erase("also_verified_at");
  write("a.json", report.dump());
  expect_header_holds(
      R"(static_assert(cutune_tuned::k::lookup("Scripted GPU", {5000}).block.x == 256);)");
}

TEST_F(Formats, APipeGivesTheSameAsTheFileInAnyFormat) {
  save("own.json", best_at_192, "block_x == 64");
  cutune({"report", "own.json", "--format", "t4", "-o", "t4.json"});
  for (const std::string file : {"own.json", "t4.json"}) {
    for (const std::string command : {"report", "replay"}) {
      const Outcome direct = cutune({command, file, "--json"});
      ASSERT_EQ(direct.exit_code, 0) << direct.err;
      for (const std::string filter : {"cat", "gzip"})
        EXPECT_EQ(shell(filter + R"( <"$2" | "$0" "$1" /dev/stdin --json)", {command, file}).out,
                  direct.out);
    }
  }
}

TEST_F(Formats, OutputToADescriptorAddsToTheLogBehindIt) {
  save("a.json", best_at_192);
  write("log", "earlier\n");
  shell(R"("$0" report a.json --format csv -o /dev/stdout >>log
           { "$0" report a.json --format csv -o /dev/fd/3; echo later >&3; } 3>>log)");
  EXPECT_EQ(read("log"), "earlier\n" + as("csv") + as("csv") + "later\n");
}

TEST_F(Formats, TheHeaderMayFollowAMacroOfAParametersName) {
  const Json report =
      save("a.json", "100 * TILE", "fine", {"--param", "TILE=2,1", "--param", "defined=1"});
  write("a.json", with(report, "kernel", "job").dump());
  ASSERT_EQ(cutune({"report", "a.json", "-o", "inner.h"}).err, "");
  write("use.cpp", R"(#define TILE 4
    #include "inner.h"
    static_assert(TILE == 4);
    #undef TILE
    static_assert(cutune_tuned::job::detail::entries[0].TILE == 1);)");
  EXPECT_EQ(shell(CUTUNE_CXX " -std=c++17 -Wall -Wpedantic -fsyntax-only use.cpp").err, "");
}

TEST_F(Formats, TwoKernelsOfOneFileAreNotTakenForSizesOrRunsOfOne) {
  Json report = save("a.json", "100 + abs(block_x - (96 if n < 5000 else 512))", "fine",
                     {"--set", "n=4096,8192"});
  for (Json& result : report["results"]) {
    result["kernel"] = "job";
    result["entry"] = result["variables"]["n"] == 4096 ? "small" : "large";
    result["variables"] = {{"n", result["variables"]["n"]}};
  }
  write("a.json", report.dump());
  expect_header_holds(R"(using namespace cutune_tuned;
    static_assert(job_small::lookup("Scripted GPU", {4096}).block.x == 96);
    static_assert(job_small::lookup("Scripted GPU", {8192}).block.x != 512);
    static_assert(job_large::lookup("Scripted GPU", {8192}).block.x == 512);)");
  EXPECT_EQ(Json::parse(as("json"))["results"][0]["kernel"], "job");
  EXPECT_TRUE(contains(as("csv"), "\njob.large,"));

  report["results"][1]["variables"]["n"] = 4096;
  write("a.json", report.dump());
  std::swap(report["results"][0], report["results"][1]);
  EXPECT_EQ(gate(report), "0 pass");
  const Json compared = cutune({"compare", "a.json", "b.json", "--json"}).json();
  EXPECT_EQ(compared["inputs"].size(), 2);
  EXPECT_EQ(compared["comparisons"][1]["kernel"], "job.large");
}

TEST_F(Formats, CompareGivesWhatEachWinnerCostsAndTheBestWorstCase) {
  const auto write_as_verified = [&](const std::string& name, Json report) {
    for (Json& trial : report["results"][0]["trials"]) trial["equivalence"] = "tested";
    write(name, report.dump());
  };
  write_as_verified("a.json", tune(best_at_192, "block_x == 448").json());
  write_as_verified("b.json", tune("100 + abs(block_x - 448) / 8").json());
  const Json found = cutune({"compare", "a.json", "b.json", "--json"}).json();
  EXPECT_NEAR(found["transfer"][0]["slowdown"], 1.32, 0.005);
  EXPECT_EQ(found["transfer"][1]["slowdown"], nullptr);
  EXPECT_EQ(found["transfer"][1]["reason"], "fails its check there");
  EXPECT_EQ(found["comparisons"][0]["best_worst_case"]["parameters"]["block_x"], 320);
}

TEST_F(Formats, TheGateTellsEachVerdictApart) {
  const Json base = save("a.json", "100");
  EXPECT_EQ(gate(tune("101").json()), "0 pass");
  EXPECT_EQ(gate(with(base, "source_hash", "edited")), "0 pass");
  EXPECT_EQ(gate(tune("110").json()), "5 slower");
  EXPECT_EQ(gate(tune("100", "block_x == 64").json()), "5 launch_broken");
  EXPECT_EQ(gate(tune("100", "trap").json()), "5 run_failed");
  EXPECT_EQ(gate(tune("105").json()), "6 inconclusive");
  EXPECT_EQ(gate(with(base, "warnings/0", {{"kind", "gpu_shared"}})), "6 inconclusive");
  EXPECT_EQ(gate(with(base, "interrupted", true)), "6 interrupted");
  EXPECT_EQ(gate(with(base, "variables/n", 1)), "6 missing");
  for (const char* key : {"device/name", "device/driver", "toolkit", "verification"})
    EXPECT_EQ(gate(with(base, key, "none")), "6 environment_changed") << key;
}

}  // namespace
}  // namespace cutune::test
