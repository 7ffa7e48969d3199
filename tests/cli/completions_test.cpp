// The completions, in the real shells, and the man page.
#include "support/project.h"

namespace cutune::test {
namespace {

// Each prints the last word of the line $1 as it stands after a press of Tab.
const std::map<std::string, std::string> press_tab{
    {"bash", R"sh(source <(cutune completions bash)
        read -ra COMP_WORDS <<<"${1/=/ = }"
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        word=${COMP_WORDS[-1]}
        _cutune cutune "$word" "${COMP_WORDS[-2]}"
        last=${1##* }
        echo "${last%"$word"}${COMPREPLY[*]:-$word}")sh"},
    {"fish", R"sh(offer=$(HOME=$PWD/.. fish -c 'cutune completions fish | source
          complete -C $argv[1]' -- "$1" | cut -f1)
        echo "${offer:-${1##* }}")sh"},
    {"zsh", R"sh(mkdir -p ../functions && cutune completions zsh >../functions/_cutune
        echo 'fpath=(../functions $fpath); autoload compinit; compinit -u -d ../dump
          finish() { zle complete-word; print -r -- ${${(z)BUFFER}[-1]} >../word; exit }
          zle -N finish; bindkey "^I" finish; PS1=ready' >../.zshrc
        ZDOTDIR=$PWD/.. zsh -fc 'zmodload zsh/zpty; zpty shell zsh -d -i; zpty -r shell line "*ready*"
          zpty -wn shell "$1"$'"'\t'"'; zpty -r shell >/dev/null' zsh "$1"
        cat ../word)sh"}};

class Completions : public Project, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (shell("command -v " + GetParam()).exit_code != 0) GTEST_SKIP() << "no " << GetParam();
  }

  std::string completed(const std::string& line) const {
    const Outcome outcome =
        shell("PATH=$(dirname \"$0\"):$PATH\n" + press_tab.at(GetParam()), {"cutune " + line});
    return outcome.out.substr(0, outcome.out.find_last_not_of("=/\n") + 1) + outcome.err;
  }
};

TEST_P(Completions, OfferCommandsTheirFlagsAndValues) {
  write("mine.cu", "");
  write("headers/a.h", "");
  write("heap.txt", "");
  EXPECT_EQ(completed("doct"), "doctor");
  EXPECT_EQ(completed("--vers"), "--version");
  EXPECT_EQ(completed("--kern"), "--kernel");
  EXPECT_EQ(completed("saxpy --no-v"), "--no-verify");
  EXPECT_EQ(completed("list --no-v"), "--no-v");
  EXPECT_EQ(completed("analyze --sm-c"), "--sm-count");
  EXPECT_EQ(completed("--kernel saxp"), "saxpy");
  EXPECT_EQ(completed("analyze saxp"), "saxpy");
  EXPECT_EQ(completed("--kernel mine"), "mine.cu");
  EXPECT_EQ(completed("saxpy --seed mine"), "mine");
  EXPECT_EQ(completed("saxpy -I hea"), "headers");
  EXPECT_EQ(completed("saxpy --cache=wa"), "--cache=warm");
  EXPECT_EQ(completed("report heap.txt --format mark"), "markdown");
  EXPECT_EQ(completed("compare mine.cu heap"), "heap.txt");
  EXPECT_EQ(completed("completions fi"), "fish");
}

INSTANTIATE_TEST_SUITE_P(Shells, Completions, testing::Values("bash", "fish", "zsh"),
                         [](const auto& shell) { return shell.param; });

using Manual = Project;

TEST_F(Manual, ThePageSetsWithoutWarningAndHasEveryFlagOfEveryCommand) {
  if (shell("command -v groff").exit_code != 0) GTEST_SKIP() << "no groff";
  const Outcome page = shell(R"("$0" man | groff -man -ww -Tascii -P-cbou -rLL=200n)");
  EXPECT_EQ(page.err, "");
  std::istringstream expected(shell(R"sh(
      for command in $("$0" --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
        "$0" "$command" --help | grep -oP '^Usage: \K.*|^  \K-.*?(?=  |$)'
      done)sh")
                                  .out);
  int count = 0;
  for (std::string line; std::getline(expected, line); ++count)
    EXPECT_TRUE(contains(page.out, line));
  EXPECT_GT(count, 100);
}

TEST_F(Manual, AnUnknownShellIsRejected) {
  const Outcome outcome = cutune({"completions", "csh"});
  EXPECT_EQ(outcome.exit_code, 2);
  EXPECT_TRUE(contains(outcome.err, "bash,fish,zsh"));
}

}  // namespace
}  // namespace cutune::test
