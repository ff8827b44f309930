// An expected output that is held whole: compare's, or a reference's for one case.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "verify/operators/reference_call.hpp"
#include "verify/operators/signature.hpp"

namespace exactops::verify {

struct Golden {
  // Rounds `answer` to `result`, if that is another dtype.
  Golden(const ConstView& answer, DType result);

  [[nodiscard]] bool is_rounded() const { return wide.dtype() != rounded.dtype(); }

  // The expected output before and after its rounding. They are one view if there was none.
  ConstView wide;
  ConstView rounded;
  // Whichever of the two are ours.
  std::vector<WipedTensor> owned;
  // The call that gave it, if it can be repeated on other inputs, and which of its outputs this is.
  std::shared_ptr<const ReferenceCall> call;
  std::size_t output = 0;
};

// One for each output. A user's reference is called here, and is refused if it misbehaves. The
// library's operators give one null pointer, since their output is computed a chunk at a time.
// `outputs` are the outputs' types, if the caller knows them.
std::vector<GoldenPtr> goldens_of(const Signature& signature, const std::vector<ConstView>& inputs,
                                  const std::vector<Scalar>& scalars = {},
                                  std::vector<TensorType> outputs = {});

// One output of one call of a user's reference, with no check that the reference behaves.
GoldenPtr unchecked_golden(std::shared_ptr<const ReferenceCall> call, std::size_t output);

}  // namespace exactops::verify
