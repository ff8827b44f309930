#include "other_operators.hpp"

#include <cmath>
#include <set>

#include "verify/faults/cause.hpp"

namespace exactops::testing {

const std::vector<OtherOperator>& other_operators() {
  static const std::vector<OtherOperator> operators{
      {"sqrt", {"x"}, [](const Operands& in) { return std::sqrt(in[0]); }},
      {"subtract", {"a", "b"}, [](const Operands& in) { return in[0] - in[1]; }},
      {"multiply-add", {"a", "b", "c"}, [](const Operands& in) { return in[0] * in[1] + in[2]; }}};
  return operators;
}

std::vector<Mutant> structural_mutants(const OtherOperator* other) {
  const Names need_two_inputs{"aligns-shapes-on-the-left", "broadcasts-only-b",
                              "broadcasts-by-modulo",      "shares-the-first-strides",
                              "knows-only-four-axes",      "squares-in-its-input"};
  std::vector<Mutant> mutants;
  std::set<std::string> names;
  for (Mutant mutant : all_mutants()) {
    if (mutant.operation.op > verify::Operator::atan_grad || mutant.causes.size() != 1 ||
        !verify::find_cause(mutant.causes[0]).variants.empty()) {
      continue;
    }
    const auto has = [&](const std::string& bug) { return mutant.build.has(bug); };
    if (other != nullptr && other->inputs.size() == 1 && std::ranges::any_of(need_two_inputs, has))
      continue;
    mutant.operation = {verify::Operator::mul};
    mutant.dtypes = {DType::float32};
    mutant.build.other = other;
    if (names.insert(mutant.name()).second) mutants.push_back(mutant);
  }
  return mutants;
}

}  // namespace exactops::testing
