#include "formats/recorded_run.h"

#include <algorithm>
#include <initializer_list>
#include <set>
#include <string_view>
#include <utility>

#include "formats/json_limits.h"
#include "formats/json_stream.h"
#include "formats/run_builder.h"
#include "support/error.h"

namespace cutune {
namespace {

/// In `pattern`, "*" matches any key.
bool matches(JsonPath path, std::initializer_list<std::string_view> pattern) {
  return std::ranges::equal(path, pattern, [](std::string_view key, std::string_view expected) {
    return expected == "*" || key == expected;
  });
}

double get_unit_microseconds(std::string_view unit) {
  if (unit.empty() || unit == "milliseconds" || unit == "miliseconds" || unit == "ms") return 1e3;
  if (unit == "seconds" || unit == "s") return 1e6;
  if (unit == "microseconds" || unit == "us") return 1;
  if (unit == "nanoseconds" || unit == "ns") return 1e-3;
  throw InputError("Its time unit '{:.40}' is unknown.", unit);
}

/// The three formats store their data under different keys, so one pass handles all three.
class Reader : public JsonListener {
 public:
  bool needs_subtree(JsonPath path) const override {
    return matches(path, {"tune_params_keys"}) ||
           (matches(path, {"cache", "*", "*"}) && is_cached_parameter(path[2])) ||
           matches(path, {"results", "[]", "configuration", "*"}) ||
           matches(path, {"results", "[]", "variables", "*"}) ||
           matches(path, {"results", "[]", "trials", "[]", "parameters", "*"});
  }

  void on_value(JsonPath path, Value value) override {
    if (path.size() > 2 && path[0] == "results") {
      read_t4_result(path.subspan(2), value);
      read_report_result(path.subspan(2), value);
    } else if (matches(path, {"cache", "*", "*"})) {
      read_cache_entry(path[2], std::move(value));
    } else {
      read_header(path, value);
    }
  }

  void on_object_end(JsonPath path) override {
    if (matches(path, {"cache", "*"})) {
      if (!cached_parameters_) throw InputError("No 'tune_params_keys' come before its 'cache'.");
      end_record();
    } else if (matches(path, {"results", "[]", "trials", "[]"})) {
      is_report_ = true;
      end_record();
    } else if (matches(path, {"results", "[]", "configuration"})) {
      record_.is_t4 = true;
    } else if (matches(path, {"results", "[]", "measurements", "[]"})) {
      end_measurement();
    } else if (matches(path, {"results", "[]"})) {
      if (record_.is_t4) {
        end_record();
      } else if (is_report_) {
        end_run();
      } else {
        throw InputError("Result {} has no 'configuration' and no 'trials'.", record_count_ + 1);
      }
    }
  }

  bool is_report() const override { return is_report_; }

  /// Kernel Tuner appends to its cache, and closes it only at the end of a run.
  bool may_end_early() const override { return cached_parameters_.has_value(); }

  std::vector<RecordedRun> finish() && {
    if (record_count_ == 0) {
      throw InputError(
          "It records no configurations. Give a cutune report, a T4 file or a Kernel Tuner cache.");
    }
    if (is_report_) return std::move(runs_);
    end_run();
    // The unit may come after the times.
    const double scale = get_unit_microseconds(unit_);
    for (auto& [point, time] : runs_[0].configurations)
      time = validate_time(time.value_or(0) * scale);
    return std::move(runs_);
  }

 private:
  struct Record {
    ValuesInOrder values;
    std::optional<double> time;
    bool failed = false;
    bool is_t4 = false;
  };

  struct Measurement {
    std::string name;
    std::optional<double> value;
    std::string unit;
  };

  bool is_cached_parameter(const std::string& name) const {
    return cached_parameters_ && cached_parameters_->contains(name);
  }

  void read_header(JsonPath path, const Value& value) {
    if (!path.empty() && path[0] == "metadata") path = path.subspan(1);
    if (path.size() != 1) return;
    const std::string& key = path[0];
    if (key == "kernel_name") kernel_ = to_text(value);
    if (key == "device_name") device_ = to_text(value);
    if (key == "timeunit") unit_ = to_text(value);
    if (key == "format_version") {
      check_report_version(value);
      is_report_ = true;
    }
    if (const auto* names = std::get_if<Value::List>(&value.data)) {
      cached_parameters_.emplace();
      for (const Value& name : *names) cached_parameters_->insert(to_text(name));
    }
  }

  void read_cache_entry(const std::string& key, Value value) {
    // Older versions of Kernel Tuner record this time for a failure.
    constexpr double failure_time = 1e20;
    if (is_cached_parameter(key)) {
      record_.values.emplace_back(key, std::move(value));
    } else if (key == "time") {
      record_.time = to_real(value);
      record_.failed = record_.time >= failure_time;
    }
  }

  void read_t4_result(JsonPath path, const Value& value) {
    if (matches(path, {"configuration", "*"})) {
      record_.values.emplace_back(path[1], value);
    } else if (matches(path, {"invalidity"})) {
      record_.failed = to_text(value) != "correct";
    } else if (matches(path, {"measurements", "[]", "*"})) {
      if (path[2] == "name") measurement_.name = to_text(value);
      if (path[2] == "value") measurement_.value = to_real(value);
      if (path[2] == "unit") measurement_.unit = to_text(value);
    }
  }

  void read_report_result(JsonPath path, const Value& value) {
    if (matches(path, {"trials", "[]", "parameters", "*"})) {
      record_.values.emplace_back(path[3], value);
    } else if (matches(path, {"trials", "[]", "status"})) {
      record_.failed = to_text(value) != "ok";
    } else if (matches(path, {"trials", "[]", "time_us", "median"})) {
      record_.time = to_real(value);
    } else if (matches(path, {"variables", "*"})) {
      variables_.emplace_back(path[1], value);
    } else if (matches(path, {"kernel"})) {
      kernel_ = to_text(value);
    } else if (matches(path, {"device", "name"})) {
      device_ = to_text(value);
    }
  }

  void end_measurement() {
    const Measurement measurement = std::exchange(measurement_, {});
    if (measurement.name != "time") return;
    record_.time = measurement.value;
    if (unit_.empty()) unit_ = measurement.unit;
  }

  void end_record() {
    ++record_count_;
    builder_.add(record_.values, record_.failed ? std::nullopt : record_.time);
    record_ = {};
  }

  void end_run() {
    check_result_count(runs_.size() + 1);
    RecordedRun run = std::exchange(builder_, {}).finish();
    run.kernel = std::exchange(kernel_, {});
    run.device = std::exchange(device_, {});
    run.variables.insert(variables_.begin(), variables_.end());
    variables_.clear();
    runs_.push_back(std::move(run));
  }

  std::optional<std::set<std::string>> cached_parameters_;
  bool is_report_ = false;
  std::string unit_;
  std::string kernel_;
  std::string device_;
  ValuesInOrder variables_;
  Measurement measurement_;
  Record record_;
  std::size_t record_count_ = 0;
  RunBuilder builder_;
  std::vector<RecordedRun> runs_;
};

}  // namespace

void check_report_version(const Value& version) {
  if (to_real(version) > report_format_version)
    throw InputError("It is a report of version {}, from a newer cutune.", to_text(version));
  if (to_real(version) != report_format_version)
    throw InputError("Its format_version '{:.40}' is unknown.", to_text(version));
}

std::optional<double> RecordedRun::optimum() const {
  std::optional<double> least;
  for (const auto& [point, time] : configurations) {
    if (time && (!least || *time < *least)) least = time;
  }
  return least;
}

std::vector<RecordedRun> read_recorded(const std::filesystem::path& path) {
  ResultsFile file(path);
  return read_recorded(file);
}

std::vector<RecordedRun> read_recorded(ResultsFile& file) {
  try {
    Reader reader;
    stream_json(file, reader);
    return std::move(reader).finish();
  } catch (const InputError& error) {
    throw InputError("Cannot read results from {}: {}", file.name(), error.what());
  }
}

}  // namespace cutune
