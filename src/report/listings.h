// Text and JSON output of the commands that produce no results.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/device.h"

namespace cutune {

struct PluginSummary {
  std::string name;
  std::string description;
  std::string job_file;
};

struct ReplaySummary {
  struct Run {
    std::uint64_t seed = 0;
    std::vector<std::optional<double>> microseconds;  ///< In order; nullopt for a failure.
  };
  double optimum_us = 0;
  std::string strategy;
  std::vector<Run> runs;
};

std::string replay_table(const ReplaySummary& summary);
std::string devices_table(const std::vector<DeviceInfo>& devices);
std::string plugins_table(const std::vector<PluginSummary>& plugins, std::size_t width);

std::string plugins_json(const std::vector<PluginSummary>& plugins);
std::string space_json(double cartesian, std::optional<std::uint64_t> valid);
std::string replay_json(const ReplaySummary& summary);
std::string written_file_json(const std::string& path);

}  // namespace cutune
