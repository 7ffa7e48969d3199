#include "formats/journal.h"

#include "fuzz.h"

void cutune::test::fuzz(std::string_view input) {
  const std::filesystem::path file = file_with(input);
  Journal damaged(file, true);
  std::vector<JournalEntry> entries{{"copy", "new", {.status = Status::timeout}}};
  for (const auto& [launch, trial] : damaged.get_trials_for_context("c")) {
    require(has_failed(trial) || median_us(trial) > 0, "a trial has failed or has a time");
    entries.push_back({"copy", "old " + launch, trial});
  }
  damaged.append(entries);
  require(Journal(file, true).get_trials_for_context("copy").size() == entries.size(),
          "no damage costs what is appended after it");
}
