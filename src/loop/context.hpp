#pragma once

#include "backends/kernels.hpp"

namespace exactops {

// A call's Options, validated and resolved.
struct Context {
  const Kernels& kernels;
  // How many times slower than moving its bytes the work is.
  int cost;
  int max_threads;  // 0: automatic

  [[nodiscard]] Context with_cost(int factor) const {
    return {kernels, cost * factor, max_threads};
  }
};

}  // namespace exactops
