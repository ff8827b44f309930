// The steps of a check, from a verdict to all that can be said of it.
#pragma once

#include <string_view>
#include <vector>

#include "core/float_state.hpp"
#include "verify/diagnose/evidence.hpp"
#include "verify/diagnose/result.hpp"

namespace exactops::verify {

class Examination {
 public:
  // Gives the verdict. `damage` is what the kernel did outside the output's elements.
  Examination(const Comparison& comparison, std::string_view accept, const CauseSet& allowed,
              const Workers& workers, std::vector<Finding> damage = {});

  // Adds the causes, a description of the wrong values, and the options that would pass.
  void explain();
  // Adds a warning if the output passes, and one of all zeros would too.
  void try_zeros();

  Result result;

 private:
  void suggest_rules(const Evidence& evidence);
  void find_allowed_values();

  DefaultFloatState float_state_;
  const Comparison& comparison_;
  const Workers& workers_;
  Tolerance tolerance_;
  Comparator comparator_;
  Statistics statistics_;
};

// Throws if a view is invalid, or if the tensors' types do not suit the operator.
Comparison make_comparison(const SignaturePtr& signature, const std::vector<ConstView>& inputs,
                           const ConstView& actual, const CheckOptions& options);

// As check, with all of the steps.
Result examine(const Comparison& comparison, const CheckOptions& options,
               std::vector<Finding> damage = {});

}  // namespace exactops::verify
