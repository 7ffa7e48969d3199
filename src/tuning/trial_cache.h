// One run's view of the journal.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/launch.h"
#include "formats/journal.h"

namespace cutune {

class TrialCache {
 public:
  TrialCache(Journal& journal, std::string context)
      : journal_(journal),
        context_(std::move(context)),
        known_(journal.get_trials_for_context(context_)) {}

  /// The configurations that earlier runs measured in this context.
  std::vector<Scope> configurations() const;

  /// Restores the journaled outcome of `launch` into `trial`. Returns false if there is none.
  bool restore_trial(const Launch& launch, Trial& trial) const;

  /// Buffers the outcome of `trial` until the next `flush`.
  void record_trial(const Launch& launch, const Trial& trial);
  void flush();

 private:
  Journal& journal_;
  std::string context_;
  const std::map<std::string, Trial>& known_;
  std::vector<JournalEntry> unwritten_;
};

}  // namespace cutune
