#include "tuning/trial_cache.h"

#include <utility>

#include "formats/journal_keys.h"

namespace cutune {

std::vector<Scope> TrialCache::configurations() const {
  std::vector<Scope> all;
  all.reserve(known_.size());
  for (const auto& [launch, trial] : known_) all.push_back(trial.parameters);
  return all;
}

bool TrialCache::restore_trial(const Launch& launch, Trial& trial) const {
  const auto found =
      known_.empty() ? known_.end() : known_.find(formats::compute_launch_hash(launch));
  if (found == known_.end()) return false;
  const Trial& earlier = found->second;
  trial.status = earlier.status;
  trial.reason = earlier.reason;
  trial.timing = earlier.timing;
  trial.passed_check = earlier.timing.has_value();
  trial.profile = earlier.profile;
  trial.resumed = true;
  if (earlier.occupancy) trial.occupancy = earlier.occupancy;
  // A native plugin's shape and resources are known only after a run.
  if (!trial.resources && earlier.resources) {
    trial.shape = earlier.shape;
    trial.resources = earlier.resources;
  }
  return true;
}

void TrialCache::record_trial(const Launch& launch, const Trial& trial) {
  unwritten_.push_back({context_, formats::compute_launch_hash(launch), trial});
}

void TrialCache::flush() { journal_.append(std::exchange(unwritten_, {})); }

}  // namespace cutune
