// The model of a user's own operator, whose reference is the user's function.
#pragma once

#include "verify/operators/model.hpp"
#include "verify/operators/reference_call.hpp"

namespace exactops::verify {

// Refuses options that do not go together. With no result_shape, the shape of a result that is not
// elementwise is found by calling the function.
ModelPtr model_of_reference(ReferenceDefinition definition);

// The reference must outlive the model.
ModelPtr model_of(const Reference& reference);

}  // namespace exactops::verify
