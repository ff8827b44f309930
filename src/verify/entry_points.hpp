// The public functions, on a model in place of an Operation. The command and Python call these.
#pragma once

#include <exactops/verify/check.hpp>
#include <exactops/verify/generate.hpp>
#include <exactops/verify/sweep.hpp>

#include "verify/operators/model.hpp"

namespace exactops::verify {

Report check_model(const ModelPtr& model, const std::vector<ConstView>& inputs,
                   const ConstView& actual, const CheckOptions& options);

Case generate_model(const ModelPtr& model, const std::vector<DType>& dtypes,
                    const std::vector<Shape>& shapes, const GenerateOptions& options);

SweepReport sweep_model(const ModelPtr& model, const std::function<void(const SweepCase&)>& kernel,
                        const SweepOptions& options);

std::vector<std::string> sweep_model_ids(const ModelPtr& model, const SweepOptions& options);

}  // namespace exactops::verify
