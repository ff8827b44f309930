// The signature of a user's own operator, whose reference is the user's function.
#pragma once

#include <optional>
#include <vector>

#include <exactops/verify/reference.hpp>

#include "verify/signature/signature.hpp"

namespace exactops::verify {

// Refuses options that do not go together. `prepare` stands for the one in the options.
SignaturePtr signature_of_reference(ReferenceFunction function, const ReferenceOptions& options,
                                    ReferenceFunction prepare = {});

// The reference must outlive the signature.
SignaturePtr signature_of(const Reference& reference);

// The result of a reference without named dimensions. Each refuses inputs that it does not take.
DType result_dtype_of_reference(const Signature& signature, const std::vector<TensorType>& inputs);
// Returns nothing if only a call of the function can tell.
std::optional<Shape> known_result_shape(const Signature& signature,
                                        const std::vector<TensorType>& inputs);
// Calls the function if it must.
TensorType result_type_of_reference(const Signature& signature,
                                    const std::vector<TensorType>& inputs);

}  // namespace exactops::verify
