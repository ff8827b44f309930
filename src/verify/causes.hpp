// The known reasons for a kernel to differ from the rules.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "verify/faults.hpp"

namespace exactops::verify {

// One way in which kernels make a cause's mistake.
using Form = std::function<void(Faults&)>;

struct Cause {
  std::string_view id;
  std::string_view look_for;
  // The data on which it changes a result.
  std::string_view shown_by;
  bool (*applies)(const Model&);
  std::vector<Form> forms;
};

// In the order that settles ties.
const std::vector<Cause>& all_causes();

const Cause& find_cause(std::string_view id);

using CauseSet = std::vector<const Cause*>;

// Every way in which all of the causes can act together.
std::vector<Faults> combine_forms(const CauseSet& causes);

}  // namespace exactops::verify
