#include "verify/operators/real_results.hpp"

#include <cmath>

namespace exactops::verify {

RealResult real_result(Operator op, std::span<const ElementType> types, const Sample& sample,
                       int part) {
  const auto input = [&](std::size_t k, int of = 0) {
    return types[k].to_double(types[k].part(sample.inputs[k], of));
  };
  if (types[0].parts == 2) {
    const double first = input(0, part) * input(1, 0);
    const double second = (part == 0 ? -1 : 1) * input(0, 1 - part) * input(1, 1);
    return {first + second, std::abs(first) + std::abs(second)};
  }
  const double value = op == Operator::mul   ? input(0) * input(1)
                       : op == Operator::inv ? 1 / input(0)
                                             : input(1) / (input(0) * input(0) + 1);
  return {value, std::abs(value)};
}

}  // namespace exactops::verify
