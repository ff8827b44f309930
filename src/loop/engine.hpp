// The loop engine: from a nest to calls of a backend's inner loops. Inputs must not overlap the
// output, except in place (see OverlapGuard). Both functions use the nest up.
#pragma once

#include "loop/context.hpp"
#include "loop/nest.hpp"

namespace exactops {

// If all tensors together are smaller, the output may still be in cache when the caller reads it.
inline constexpr std::int64_t streaming_bytes = 16 << 20;

void run_loop(const Path& path, Nest& nest, const Context& context);

// Copies operand 1 to operand 0.
void run_copy(Nest& nest, const Context& context);

}  // namespace exactops
