#include "report/json_writer.h"
#include "report/listings.h"

namespace cutune {

std::string plugins_json(const std::vector<PluginSummary>& plugins) {
  return json_document([&](JsonWriter& json) {
    json.key("plugins").array(plugins, [&](const PluginSummary& plugin) {
      json.object([&] {
        json.member("name", plugin.name);
        json.member("description", plugin.description);
        json.member("job_file", plugin.job_file);
      });
    });
  });
}

std::string space_json(double cartesian, std::optional<std::uint64_t> valid) {
  return json_document([&](JsonWriter& json) {
    json.member("cartesian", cartesian < 0x1p63 ? Value{static_cast<std::int64_t>(cartesian)}
                                                : Value{cartesian});
    json.member("valid", valid);
  });
}

std::string replay_json(const ReplaySummary& summary) {
  return json_document([&](JsonWriter& json) {
    json.member("optimum_us", summary.optimum_us);
    json.member("strategy", summary.strategy);
    json.key("runs").array(summary.runs, [&](const ReplaySummary::Run& run) {
      json.object([&] {
        json.member("seed", run.seed);
        json.member("times_us", run.microseconds);
      });
    });
  });
}

std::string written_file_json(const std::string& path) {
  return json_document([&](JsonWriter& json) { json.member("written", path); });
}

}  // namespace cutune
