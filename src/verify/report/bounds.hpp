// What reports say of the bounds of `rounding`.
#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

#include "verify/compare/bound_figures.hpp"

namespace exactops::verify {

// A sentence on the margin, the resolution and the untested elements. Empty under any other
// tolerance.
std::string describe_bounds(const BoundFigures& figures);

// Adds the same, and the histogram. The values are null under any other tolerance.
void add_bounds(nlohmann::ordered_json& json, const BoundFigures& figures);

// Sets the members of a Report or a SweepReport.
template <class AnyReport>
void set_bounds(AnyReport& report, const BoundFigures& figures) {
  if (figures.elements == 0) return;
  report.margin = figures.margin;
  report.resolution = figures.resolution();
  report.untested = figures.untested;
}

}  // namespace exactops::verify
