// The picture of where an output is wrong.
#pragma once

#include <cstddef>
#include <string>

#include "verify/observe/observation.hpp"
#include "verify/report/markup.hpp"

namespace exactops::verify {

// Draws a map over the output's two longest axes, and a strip along each other axis. The output
// must have failed.
void add_heat_map(Node parent, const Observation& seen, std::size_t output);

}  // namespace exactops::verify
