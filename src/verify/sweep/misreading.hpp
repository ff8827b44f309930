// Ways to misread a view, each of which is confirmed exactly by reading it that way.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <exactops/verify/check.hpp>

#include "verify/compare/comparison.hpp"
#include "verify/diagnose/diagnosis.hpp"
#include "verify/sweep/case_spec.hpp"

namespace exactops::verify {

struct Misreading {
  Finding finding;
  // If so, the stray writes and the unwritten elements are part of the same bug.
  bool moves_output;
};

// Whether the output is right, if some of the tensors are taken to be dense.
std::optional<Misreading> find_ignored_strides(const CaseSpec& spec, const Comparison& comparison,
                                               const CheckOptions& options);

// The same, if some of them are taken from the start of their storage or of their buffer. With
// `has_large_offset`, the case ran under that Variation.
std::optional<Misreading> find_ignored_offset(const CaseSpec& spec, const Comparison& comparison,
                                              const CheckOptions& options,
                                              bool has_large_offset = false);

// The same, if some of the inputs are read so many elements further on.
std::optional<Misreading> find_shifted_inputs(const CaseSpec& spec, const Comparison& comparison,
                                              const CheckOptions& options, std::int64_t distance);

}  // namespace exactops::verify
