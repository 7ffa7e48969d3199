#include "tuning/trial_cache.h"

#include <gtest/gtest.h>

#include "formats/journal_keys.h"
#include "support/files.h"

namespace cutune {
namespace {

// Never update these hashes: stored journals hold them.
TEST(TrialCache, AJournalOfVersion1IsStillFoundUnderItsKeys) {
  const Launch launch{.code_hash = "code",
                      .shape = {.block = {64, 2, 1}, .grid = {5, 1, 1}},
                      .arguments = {{"12345678", {{0, 0}}}},
                      .counts = {640}};
  const Problem problem{.buffers = {{.name = "x", .element_size = 4, .fields = {{}}, .count = 640}},
                        .seed = 1};
  const os::TemporaryDirectory directory;
  os::write_file(directory.path() / "journal",
                 R"({"format_version":1,"context":"08173826d3eeb72a63ca37717d305ba1",)"
                 R"("launch":"ebab9ed57a8c94764d65ccfbcd45266d",)"
                 R"("parameters":{},"status":"crashed","reason":"it trapped"})");

  Journal journal(directory.path() / "journal", true);
  const TrialCache trial_cache(
      journal,
      formats::compute_context_hash({"source", &launch, problem, {.name = "GPU"}, "settings"}));
  Trial trial;
  ASSERT_TRUE(trial_cache.restore_trial(launch, trial));
  EXPECT_EQ(trial.reason, "it trapped");
}

}  // namespace
}  // namespace cutune
