// Formats the doctor's checks as text or JSON.
#pragma once

#include "api/doctor.h"

namespace cutune::doctor {

std::string checks_table(const std::vector<Check>& checks, std::size_t width);
std::string checks_json(const std::vector<Check>& checks);

}  // namespace cutune::doctor
