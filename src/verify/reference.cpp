#include <exactops/verify/reference.hpp>

#include "verify/entry_points.hpp"
#include "verify/signature/reference_signature.hpp"

namespace exactops::verify {

SweepReport sweep(const Reference& reference, const std::function<void(const SweepCase&)>& kernel,
                  const SweepOptions& options) {
  return sweep_signature(signature_of(reference), kernel, options);
}

std::vector<std::string> sweep_ids(const Reference& reference, const SweepOptions& options) {
  return sweep_signature_ids(signature_of(reference), options);
}

Report check(const Reference& reference, const std::vector<ConstView>& inputs,
             const ConstView& actual, const CheckOptions& options) {
  return check_signature(signature_of(reference), inputs, {actual}, {}, options);
}

Report check(const Reference& reference, const std::vector<ConstView>& inputs,
             const std::vector<ConstView>& outputs, const std::vector<Scalar>& scalars,
             const CheckOptions& options) {
  const SignaturePtr signature = signature_of(reference);
  if (!signature->has_dimensions) signature->blame("has no signature, so check takes one output");
  return check_signature(signature, inputs, outputs, scalars, options);
}

Case generate(const Reference& reference, const std::vector<DType>& dtypes,
              const std::vector<Shape>& shapes, const GenerateOptions& options) {
  return generate_signature(signature_of(reference), dtypes, shapes, options);
}

}  // namespace exactops::verify
