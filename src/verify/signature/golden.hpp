// An expected output that is held whole: compare's, or a reference's for one case.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "verify/signature/reference_call.hpp"
#include "verify/signature/signature.hpp"

namespace exactops::verify {

class Prober;

// All outputs of one call of a user's reference.
struct Answers {
  // Before any rounding.
  std::vector<WipedTensor> outputs;
  // What `rounding` has found out about them, for each type of a kernel's steps.
  std::vector<std::shared_ptr<Prober>> probers{};
};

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
  std::shared_ptr<Answers> answers;
  // The tensor of a Bound that was stored with it, and the tolerance for which that was made.
  WipedTensor bound;
  std::string bound_tolerance = "rounding";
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
