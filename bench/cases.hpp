// What is measured. bench/report reads a case's group and words from its name.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <exactops/exactops.hpp>
#include <exactops/verify/operation.hpp>

namespace exactops::bench {

using verify::Operator;

struct Layout {
  DType dtype;
  Shape shape;
  Strides strides;
};

enum class Values { ordinary, zeros, nans, infinities, subnormals };

struct Case {
  // GROUP/OPERATOR/DTYPES/DETAIL
  std::string name;
  verify::Operation operation;
  Float64Rule rule = Float64Rule::ieee;
  std::vector<Layout> inputs;
  Layout out;
  // The gather's output is its plane 0.
  bool in_place = false;
  Values values = Values::ordinary;
  // Each call is followed by a pass over its output, as in a check.
  bool reads_output = false;
};

// Every operator and dtype path, contiguous and in L1.
std::vector<Case> path_cases();

// The suite of docs/performance.md.
std::vector<Case> suite_cases();

}  // namespace exactops::bench
