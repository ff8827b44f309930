#include "verify/operators/model.hpp"

#include <algorithm>

namespace exactops::verify {

void OperatorModel::require_input_count(std::size_t count) const {
  const std::size_t most = input_names.size();
  if (count >= kernel_inputs && count <= most) return;
  refuse(ErrorCode::argument, "{} takes {}{} input{}, and got {}", name,
         keeps_output() ? "at most " : "", most, most == 1 ? "" : "s", count);
}

std::vector<TensorType> OperatorModel::input_types(const std::vector<DType>& dtypes,
                                                   const std::vector<Shape>& shapes) const {
  const std::size_t count = input_names.size();
  const auto fits = [&](std::size_t given) { return given == 1 || (given == count && count > 1); };
  if (!fits(dtypes.size()) || !fits(shapes.size())) {
    constexpr std::array<std::string_view, max_inputs + 1> accepted{"one", "one", "one or two",
                                                                    "one or three", "one or four"};
    refuse(ErrorCode::argument, "{0} takes {1} dtype{2} and {1} shape{2}; {3} and {4} were given",
           name, accepted[count], count > 1 ? "s" : "", dtypes.size(), shapes.size());
  }
  std::vector<TensorType> types;
  types.reserve(count);
  for (std::size_t k = 0; k < count; ++k) {
    types.push_back(
        {dtypes[std::min(k, dtypes.size() - 1)], shapes[std::min(k, shapes.size() - 1)]});
  }
  return types;
}

}  // namespace exactops::verify
