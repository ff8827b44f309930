// The inputs of a case whose data is made a row at a time, and whether the operator is defined on
// them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "verify/cases/case_spec.hpp"
#include "verify/signature/golden.hpp"

namespace exactops::verify {

// How many variants of the case it takes to give its kind of row to each choice of inputs.
std::uint32_t count_row_variants(const CaseSpec& spec);

// The inputs that have the case's kind of row. The others have normal rows, or hold indices.
std::vector<std::size_t> inputs_with_row_kind(const CaseSpec& spec);

// Contiguous, and after the signature's `prepare`.
std::vector<Tensor> make_row_inputs(const CaseSpec& spec);

// True if a case with row data must be dropped, because an expected output has a NaN. With finite
// data, an infinity drops it too.
bool is_outside_domain(const CaseSpec& spec, const std::vector<GoldenPtr>& goldens);

}  // namespace exactops::verify
