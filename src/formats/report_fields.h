// Maps each key of a report to its field. A key is a path joined by dots: "time_us.median". Unknown
// and derived keys are ignored. An invalid value is an InputError.
#pragma once

#include <string_view>

#include "core/result.h"

namespace cutune {

/// A trial as serialized, where `same_as` identifies another trial by its parameters.
struct ListedTrial {
  Trial trial;
  bool has_status = false;
  Scope same_as;
};

void set_report_field(Report& report, std::string_view key, const Value& value);
void set_use_field(CapturedKernelStats& use, std::string_view key, const Value& value);
/// A field of a warning, a finding or a launch group is set on the last one, which must exist.
void set_result_field(Result& result, std::string_view key, const Value& value);
void set_trial_field(ListedTrial& listed, std::string_view key, const Value& value);

/// Rejects a trial whose fields are inconsistent.
void check_trial(const ListedTrial& listed);

}  // namespace cutune
