// Golden vector files, whose format is described in docs/testing.md.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <exactops/options.hpp>
#include <exactops/tensor.hpp>
#include <exactops/verify/operation.hpp>

namespace exactops::verify {

struct GoldenCase {
  // The operator and its input dtypes, as in "mul float16,float32".
  std::string path;
  Operation operation;
  Float64Rule rule;
  // For an elementwise operator, all of a file's lines with these dtypes make one case, of rank 1.
  std::vector<Tensor> inputs;
  Tensor expected;
};

std::vector<GoldenCase> parse_golden(std::string_view text);

}  // namespace exactops::verify
