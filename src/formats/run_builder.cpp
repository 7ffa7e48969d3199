#include "formats/run_builder.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "support/error.h"

namespace cutune {
namespace {

/// Keeps the first record of each point, with the first time that the point has.
void merge_repeats(std::vector<RecordedConfiguration>& records) {
  const auto by_point = [&](std::size_t a, std::size_t b) {
    return records[a].point < records[b].point;
  };
  std::set<std::size_t, decltype(by_point)> firsts(by_point);
  std::size_t kept = 0;
  for (std::size_t k = 0; k < records.size(); ++k) {
    std::swap(records[kept], records[k]);
    const auto [first, is_new] = firsts.insert(kept);
    if (is_new) {
      ++kept;
    } else if (!records[*first].microseconds) {
      records[*first].microseconds = records[kept].microseconds;
    }
  }
  records.resize(kept);
}

}  // namespace

std::optional<double> validate_time(std::optional<double> time) {
  return time && *time > 0 && std::isfinite(*time) ? time : std::nullopt;
}

void RunBuilder::add(const ValuesInOrder& values, std::optional<double> microseconds) {
  if (records_.empty()) {
    for (const auto& named : values) columns_.push_back({named.first});
  }
  Point point;
  point.reserve(columns_.size());
  for (auto& [name, arrival] : columns_) {
    const auto found = std::ranges::find(values, name, &ValuesInOrder::value_type::first);
    if (found == values.end())
      throw InputError("Record {} has no value for '{}'.", records_.size() + 1, name);
    point.push_back(arrival.try_emplace(found->second, arrival.size()).first->second);
  }
  if (values.size() > columns_.size())
    throw InputError("Record {} has a parameter that the first lacks.", records_.size() + 1);
  records_.push_back({std::move(point), validate_time(microseconds)});
}

RecordedRun RunBuilder::finish() && {
  RecordedRun run;
  for (std::size_t k = 0; k < columns_.size(); ++k) {
    Parameter parameter{columns_[k].name};
    std::vector<std::uint32_t> indices(columns_[k].arrival.size());
    for (const auto& [value, arrival] : columns_[k].arrival) {
      indices[arrival] = parameter.values.size();
      parameter.values.push_back(value);
    }
    for (RecordedConfiguration& record : records_) record.point[k] = indices[record.point[k]];
    run.parameters.push_back(std::move(parameter));
  }
  merge_repeats(records_);
  run.configurations = std::move(records_);
  return run;
}

}  // namespace cutune
