// Instructions that manage the cache, and that are the same for every backend.
#pragma once

#include "backends/block.hpp"

namespace exactops {

// A thread calls this after its last Block with `stream` set, to order those stores like others.
void finish_streaming();

}  // namespace exactops
