// The values of a sweep's cases.
#pragma once

#include <cstdint>
#include <vector>

#include <exactops/options.hpp>
#include <exactops/tensor.hpp>

#include "verify/cases/case_spec.hpp"

namespace exactops::verify {

// How many variants of CaseData::cross it takes to give a one-element operand each of its values.
std::int64_t count_scalars(DType dtype);

// Contiguous, whatever the case's layout.
std::vector<Tensor> make_inputs(const CaseSpec& spec, const Options& options);

// A view of input k with the values that the kernel will see: `expanded` repeats some, and
// `aliased` gives every input the first one's.
View as_the_kernel_sees(std::vector<Tensor>& inputs, std::size_t k, const CaseSpec& spec);

// What the output holds beforehand. If the operator keeps some of it, that is its input.
Tensor make_prefill(const Signature& signature, const std::vector<Tensor>& inputs,
                    const Tensor& golden);

}  // namespace exactops::verify
