// What is usual for a program in a terminal or a pipe.
#include "support/project.h"
#include "support/text_wrapping.h"

namespace cutune::test {
namespace {

constexpr const char* saxpy_report = "report \"$STORED\" --result 4";

class Terminal : public Project {
 protected:
  Terminal() {
    environment["STORED"] = CUTUNE_SOURCE_DIR "/examples/reports/h100.json.gz";
    environment["COLUMNS"] = "";
  }

  /// What a terminal of that width is sent.
  std::string shown(int columns, const std::string& words) const {
    std::string text = shell(R"(program=$0 script -qec "$1" /dev/null </dev/null)",
                             {fmt::format(R"(stty cols {}; "$program" {})", columns, words)})
                           .out;
    std::erase(text, '\r');
    return text;
  }

  std::string piped(const std::string& words) const { return shell(R"("$0" )" + words).out; }
};

std::string without_blanks(std::string text) {
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\n'; });
  return text;
}

TEST_F(Terminal, ANarrowOneGetsEveryWordOfHelpAndListsInLinesThatFit) {
  for (const char* words : {"--help", "tune --help", "list"}) {
    const std::string narrow = shown(50, words);
    EXPECT_LE(compute_width(narrow), 50U) << narrow;
    EXPECT_GT(compute_width(piped(words)), 80U);
    EXPECT_EQ(without_blanks(narrow), without_blanks(piped(words)));
  }
}

TEST_F(Terminal, ATableThatIsTooWideLosesOnlyItsBars) {
  const std::string narrow = shown(70, saxpy_report);
  EXPECT_LE(compute_width(narrow), 70U) << narrow;
  EXPECT_TRUE(contains(narrow, "  192   87382  72.88 ± 0.16  2762    10        94%  best\n"));
  EXPECT_TRUE(contains(without_blanks(narrow), "Movefewerbytes"));
  EXPECT_EQ(shown(120, saxpy_report), piped(saxpy_report));
  EXPECT_TRUE(contains(piped(saxpy_report), "████"));
}

TEST_F(Terminal, ColumnsOutranksItsSizeButLeavesPipesAndFilesAlone) {
  const std::string list = piped("list");
  environment["COLUMNS"] = "40";
  EXPECT_LE(compute_width(shown(200, "list")), 40U);
  EXPECT_EQ(piped("list"), list);
  shown(40, std::string(saxpy_report) + " -o table.txt");
  EXPECT_EQ(read("table.txt"), piped(saxpy_report));
}

TEST_F(Terminal, NoColorIsSent) {
  environment["NO_COLOR"] = "1";
  for (const char* words : {"--help", "list", saxpy_report, "no_such_kernel"}) {
    const std::string text = shown(100, words);
    EXPECT_TRUE(contains(text, "\n"));
    EXPECT_FALSE(contains(text, "\033"));
  }
}

TEST_F(Terminal, AClosedPipeEndsEveryCommandInSilence) {
  for (const char* words : {"--help", "--version", "list", "man", "doctor", saxpy_report,
                            "analyze saxpy", "analyze saxpy --json", "analyze saxpy -o a.json"}) {
    // The reader is gone before cutune starts.
    const Outcome outcome =
        shell(fmt::format(R"(exec 3> >(true); wait $!; "$0" {} >&3; echo $?)", words));
    EXPECT_EQ(outcome.out + outcome.err, "141\n") << words;
  }
  EXPECT_EQ(Json::parse(read("a.json"))["results"][0]["kernel"], "saxpy");
}

TEST_F(Terminal, HelpThatCannotBeWrittenIsAnError) {
  for (const char* flag : {"--help", "--version"}) {
    const Outcome outcome = shell(R"("$0" "$1" >/dev/full)", {flag});
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_TRUE(contains(outcome.err, "No space left"));
  }
}

TEST_F(Terminal, APluginWhoseNameResemblesACommandIsStillAPlugin) {
  EXPECT_TRUE(contains(cutune({"mean"}).err, "Did you mean 'man'?"));
  write("plugins/mean/job.json", "{");
  environment["CUTUNE_PLUGIN_PATH"] = path("plugins");
  EXPECT_TRUE(contains(cutune({"mean"}).err, "job.json"));
}

}  // namespace
}  // namespace cutune::test
