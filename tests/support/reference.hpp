// The operators as naive loops over every index, which share nothing with the loop engine.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <exactops/exactops.hpp>

#include "verify/operators/operations.hpp"

namespace exactops::test {

using verify::Operation;
using verify::Operator;

// An operator on one combination of dtypes.
struct DTypePath {
  Operator op;
  std::vector<DType> inputs;
  DType result;
  Float64Rule rule = Float64Rule::ieee;
  // One element of an elementwise operator, by its definition.
  void (*element)(const std::byte* a, const std::byte* b, std::byte* out) = nullptr;
};

const std::vector<DTypePath>& all_paths();

// The path on which every tensor has this dtype.
const DTypePath& path_of(Operator op, DType dtype);

// `out` must not overlap the inputs.
void run_reference(const DTypePath& path, const Operation& operation,
                   const std::vector<ConstView>& inputs, const View& out);

void run_library(const Operation& operation, const std::vector<ConstView>& inputs, const View& out,
                 const Options& options);

}  // namespace exactops::test
