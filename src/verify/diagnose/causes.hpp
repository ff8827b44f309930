// The known reasons for a kernel to differ from the rules.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "verify/diagnose/fault_model.hpp"

namespace exactops::verify {

// One way in which kernels make a cause's mistake.
using Variant = std::function<void(Faults&)>;

struct Cause {
  std::string_view id;
  std::string_view look_for;
  // The data on which it changes a result.
  std::string_view shown_by;
  bool (*applies)(const FaultModel&);
  std::vector<Variant> variants;
};

// In the order that settles ties.
const std::vector<Cause>& all_causes();

const Cause& find_cause(std::string_view id);

using CauseSet = std::vector<const Cause*>;

// Every way in which all of the causes can act together.
std::vector<Faults> combine_variants(const CauseSet& causes);

}  // namespace exactops::verify
