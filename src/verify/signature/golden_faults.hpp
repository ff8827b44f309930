// The numeric faults that can be modelled without knowing an operator's steps: those that change
// its inputs, and those that round its result in another way.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <exactops/verify/check.hpp>
#include "verify/signature/golden.hpp"

namespace exactops::verify {

Faults faults_of_references();
// `is_wide` says whether the expected tensor is given before its rounding.
Faults faults_of_compare(bool is_wide);

// Refuses an allowed cause, or a rule, that needs more than the signature knows of its operator.
void require_modelled(const Signature& signature, const CheckOptions& options);

// Returns nothing if no such fault could change the golden. The model finds a sample's result by
// its index.
std::optional<FaultModel> golden_faults(const std::shared_ptr<const Golden>& golden,
                                        const std::vector<DType>& operands);

}  // namespace exactops::verify
