#include "support/expect.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/suggestion.h"

namespace cutune::test {
namespace {

namespace fs = std::filesystem;

TEST(Files, ReplacingAFileKeepsItsLinkAndPermissionsAndLeavesNothingElse) {
  const os::TemporaryDirectory directory;
  const fs::path file = directory.path() / "file";
  os::write_atomically(file, "old");
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(file, directory.path() / "link");
  os::write_atomically(directory.path() / "link", "new");
  EXPECT_EQ(os::read_file(file, 3), "new");
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(std::distance(fs::directory_iterator(directory.path()), {}), 2);
}

TEST(Files, ALinkToNothingYetIsFollowedAndALoopIsRejected) {
  const os::TemporaryDirectory directory;
  fs::create_symlink("file", directory.path() / "link");
  os::write_atomically(directory.path() / "link", "new");
  EXPECT_EQ(os::read_file(directory.path() / "file", 3), "new");
  fs::create_symlink("loop", directory.path() / "loop");
  EXPECT_THROW(os::write_atomically(directory.path() / "loop", ""), SystemError);
}

TEST(Files, AnEndlessFileIsRejectedAtTheLimit) {
  EXPECT_TRUE(contains(get_error_message([] { os::read_file("/dev/zero", 1000); }),
                       "larger than the limit"));
}

TEST(Processes, WordsReachAProgramAsTheyAre) {
  const os::ProcessResult process_result =
      os::run({"sh", "-c", R"(echo "$1"; exit 7)", "sh", "$(date) 'x'"});
  EXPECT_EQ(process_result.output, "$(date) 'x'\n");
  EXPECT_EQ(process_result.exit_code, 7);
}

TEST(Processes, ALongMessageComesBackWholeAndSilenceTimesOut) {
  os::Subprocess echo({"sh", "-c", "cat <&3 >&3"});
  const std::string message(100'000, 'x');
  echo.channel().send(message);
  EXPECT_EQ(echo.channel().receive().message, message);
  EXPECT_EQ(echo.channel().receive(os::Seconds(0.01)).failure, os::Channel::Failure::timed_out);
  echo.stop();
  EXPECT_EQ(echo.channel().receive().failure, os::Channel::Failure::closed);
}

TEST(Hash, IsSha256) { EXPECT_TRUE(os::sha256("abc").starts_with("ba7816bf8f01cfea")); }

TEST(Suggestion, IsOnlyMadeForANearName) {
  EXPECT_EQ(format_suggestion("Thread", {"grid", "threads"}), " Did you mean 'threads'?");
  EXPECT_EQ(format_suggestion("x", {"n", "threads"}), "");
}

}  // namespace
}  // namespace cutune::test
