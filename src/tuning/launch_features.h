// Search features that are available before compilation: a configuration's launch shape.
#pragma once

#include "job/instance.h"
#include "search/strategy.h"

namespace cutune {

Features launch_features(const Instance& instance, const Point& point);

}  // namespace cutune
