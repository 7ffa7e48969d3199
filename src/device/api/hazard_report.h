// Compares the hazards that the access checker found in two launches.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/problem.h"
#include "device/api/equivalence.h"
#include "device/api/hazard.h"

namespace cutune::device {

struct FoundHazard {
  Hazard kind;
  std::size_t site;
  HazardExample example;
};

struct HazardReport {
  const InstrumentedCode* code;
  std::vector<FoundHazard> hazards;
};

/// Returns the first hazard of `report` that is not in `baseline`. For the same code, a hazard is
/// identified by its instruction, and a data race by its variable, since either instruction may
/// report it. For different code, only the kind is compared.
std::optional<FoundHazard> find_new_hazard(const HazardReport& report,
                                           const HazardReport& baseline);

/// Whether `kind` shows that the input is invalid for the kernel. A data race does not.
constexpr bool is_domain_error(Hazard kind) { return kind <= Hazard::uninitialized_read; }

std::string describe_hazard(const FoundHazard& hazard, const InstrumentedCode& code,
                            const std::vector<Buffer>& buffers);

}  // namespace cutune::device
