// Seeded inputs with their golden output (docs/suites.md).
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <exactops/export.hpp>
#include <exactops/options.hpp>
#include <exactops/tensor.hpp>
#include <exactops/verify/operation.hpp>

namespace exactops::verify {

enum class Data { hard, ordinary };

struct GenerateOptions {
  // A seed's bytes are the same on every platform, but may change in a release.
  std::uint64_t seed = 0;
  Data data = Data::hard;
  Options options{};
  Progress progress{};
};

struct Case {
  std::vector<Tensor> inputs;
  Tensor golden;
  // What this case cannot show.
  std::vector<std::string> warnings{};
  // For a reference with a signature: every output, of which `golden` is the first, and the
  // scalars.
  std::vector<Tensor> goldens{};
  std::vector<Scalar> scalars{};
};

// One dtype and one shape for each input, or one for both. For eye they are the output's.
EXACTOPS_API Case generate(const Operation& operation, const std::vector<DType>& dtypes,
                           const std::vector<Shape>& shapes, const GenerateOptions& options = {});

}  // namespace exactops::verify
