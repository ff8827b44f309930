// How long work tells its caller how far it has come, and how the caller stops it.
#pragma once

#include <functional>
#include <string_view>

namespace exactops {

// Called now and then, on the calling thread, with the share of the stage that is done. What it
// throws ends the work.
using Progress = std::function<void(std::string_view stage, double done)>;

// Thrown by a callback to end the work. Unlike any other exception from a kernel, it is not taken
// for the failure of one case.
struct Cancelled {};

}  // namespace exactops
