#pragma once

#include "backends/kernels.hpp"

namespace exactops {

// A call's Options, validated and resolved.
struct Context {
  const Kernels& kernels;
  // How many times slower than vector code the backend is.
  int cost;
  int max_threads;  // 0: automatic
};

}  // namespace exactops
