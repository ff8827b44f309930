// A stand-in for a device, which makes mistakes on request. It computes with the processor's own
// arithmetic, and shares no code with the causes that it is used to test.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <exactops/verify/generate.hpp>

namespace exactops::testing {

using Names = std::vector<std::string>;

// The value of a floating-point part.
double decode(DType dtype, std::uint64_t bits);

// The case's output, of which only the golden's dtype and shape are used. A mistake is a cause's
// id, or one of these other forms of one:
// - flush-inputs, flush-results
// - fuse-other-products, fuse-real-only
// - saturate-infinities
Tensor run_device(const verify::Operation& operation, const verify::Case& data,
                  const Names& mistakes);

}  // namespace exactops::testing
