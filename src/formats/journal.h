// Records each measurement on completion, so that an interrupted run can resume. docs/sweeps.md has
// the format. It is append-only JSON Lines: it survives a kill, and needs no lock.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "core/result.h"
#include "support/descriptor.h"

namespace cutune {

struct JournalEntry {
  std::string context;  ///< A hash of all that the launches of one run share: source, data, GPU.
  std::string launch;   ///< A hash of the machine code, the launch and its arguments.
  Trial trial;
};

/// Thread-safe.
class Journal {
 public:
  /// With `resume`, first reads the entries of `file`, skipping corrupt lines. Throws InputError if
  /// `file` is not a journal or is from a later cutune.
  Journal(std::filesystem::path file, bool resume);

  /// The last entry for each launch of `context`, as of when the file was opened.
  const std::map<std::string, Trial>& get_trials_for_context(const std::string& context) const;

  /// A failure, such as a full disk, does not end the run.
  void append(const std::vector<JournalEntry>& entries);
  /// The reason that entries were lost; empty if none were.
  std::string failure() const;

 private:
  void read(bool keep);

  std::filesystem::path path_;
  std::map<std::string, std::map<std::string, Trial>> known_;
  mutable std::mutex mutex_;
  os::Descriptor file_;
  std::string failure_;
};

/// Returns the default journal path for `job_file`. Creates the directory, and with `fresh_run`
/// rotates a journal that has grown large.
std::filesystem::path default_journal(const std::filesystem::path& job_file,
                                      const std::string& part, bool fresh_run);

}  // namespace cutune
