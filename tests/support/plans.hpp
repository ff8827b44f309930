// How the library would run an elementwise scenario, so that a test can assert the path it aims at.
#pragma once

#include "loop/plan.hpp"
#include "loop/tile_plan.hpp"
#include "support/scenario.hpp"

namespace exactops::test {

struct Plans {
  bool fast_path;
  // What the engine does, if the call reaches it.
  Nest nest;
  Plan call;
  TilePlan tiles;
};

// Of `path`, only the layouts that it takes matter.
Plans plans_of(const Scenario& scenario, int threads = 1, const Path& path = {});

}  // namespace exactops::test
