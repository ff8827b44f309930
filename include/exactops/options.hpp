#pragma once

#include <exactops/backend.hpp>
#include <exactops/semantics/mul.hpp>

namespace exactops {

struct Options {
  Backend backend{};
  // An upper bound. 1 never enters OpenMP, and 0 takes as many as OpenMP offers.
  int threads = 1;
  // How Mul multiplies doubles: see docs/operators/mul.md.
  Float64Rule float64 = Float64Rule::ieee;
};

}  // namespace exactops
