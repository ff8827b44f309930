// The public functions, on a signature in place of an Operation. The command and Python call these.
#pragma once

#include <exactops/verify/check.hpp>
#include <exactops/verify/generate.hpp>
#include <exactops/verify/sweep.hpp>

#include "verify/report/spelling.hpp"
#include "verify/run/kernel_runner.hpp"
#include "verify/signature/signature.hpp"

namespace exactops::verify {

Report check_signature(const SignaturePtr& signature, const std::vector<ConstView>& inputs,
                       const std::vector<ConstView>& outputs, const std::vector<Scalar>& scalars,
                       const CheckOptions& options, Caller caller = Caller::cpp);

Report compare_for(Caller caller, const ConstView& expected, const ConstView& actual,
                   const CompareOptions& options);

Case generate_signature(const SignaturePtr& signature, const std::vector<DType>& dtypes,
                        const std::vector<Shape>& shapes, const GenerateOptions& options);

SweepReport sweep_signature(const SignaturePtr& signature,
                            const std::function<void(const SweepCase&)>& kernel,
                            const SweepOptions& options);

std::vector<std::string> sweep_signature_ids(const SignaturePtr& signature,
                                             const SweepOptions& options);

// If a callback throws Cancelled, `on_interrupt` gets the findings so far. By default they go to
// stderr.
SweepReport sweep_signature(const SignaturePtr& signature, const Kernel& kernel,
                            const SweepOptions& options, Caller caller,
                            const std::function<void(const std::string&)>& on_interrupt = {});

}  // namespace exactops::verify
