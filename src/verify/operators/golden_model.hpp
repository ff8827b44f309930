// The model of an expected output that is stored: compare's, or a reference's for one case.
#pragma once

#include <memory>
#include <vector>

#include "verify/operators/model.hpp"
#include "verify/operators/reference_call.hpp"

namespace exactops::verify {

struct Golden {
  // Rounds `answer` to `result`, if that is another dtype.
  Golden(const ConstView& answer, DType result);

  // The expected output before and after its rounding. They are one view if there was none.
  ConstView wide;
  ConstView rounded;
  // Whichever of the two are ours.
  std::vector<WipedTensor> owned;
  // The call that gave it, if it can be repeated on other inputs.
  std::shared_ptr<const ReferenceCall> call;
};

ModelPtr make_golden_model(Golden golden, const GoldenOrigin& origin);

}  // namespace exactops::verify
