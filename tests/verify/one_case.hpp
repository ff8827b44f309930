// Checks a tiled kernel on one case of gen, with a zeroed output.
#pragma once

#include <vector>

#include <exactops/verify/check.hpp>
#include <exactops/verify/generate.hpp>

#include "mutants/kernels.hpp"
#include "support/tensors.hpp"
#include "wording.hpp"

namespace exactops::testing {

struct Outputs {
  verify::Case data;
  Tensor actual;
  verify::Report report;
};

inline Outputs run(const verify::Operation& operation, DType dtype,
                   const std::vector<Shape>& shapes, const Build& build, std::uint64_t seed = 0) {
  verify::Case data = verify::generate(operation, {dtype}, shapes, {.seed = seed});
  Tensor actual(dtype, data.golden.shape());
  run_kernel({"", operation, views_of(data.inputs), actual, {}, {}}, build);
  verify::Report report = verify::check(operation, views_of(data.inputs), actual);
  return {std::move(data), std::move(actual), std::move(report)};
}

inline void expect_named(const verify::Report& report, const Names& causes, const Names& phrases) {
  EXPECT_EQ(report.causes, causes) << report.text;
  expect_says(report.text, phrases);
}

}  // namespace exactops::testing
