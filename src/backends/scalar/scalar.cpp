// The scalar backend: plain loops over the definitions.
#include <cstring>
#include <functional>
#include <utility>

#include "backends/kernels.hpp"
#include "backends/registry.hpp"

namespace exactops {
namespace {

std::byte* address(const Operand& operand, const Extents& at) {
  return operand.row(at[1], at[2]) + at[0] * operand.stride[0];
}

template <class T>
T load(const Operand& operand, const Extents& at) {
  T value;
  std::memcpy(&value, address(operand, at), sizeof(T));
  return value;
}

template <class Definition, class... In>
void elementwise(const Block& given) {
  // A local copy, which the compiler knows that no store can change.
  const Block block = given;
  const auto compute = [&]<std::size_t... I>(const Extents& at, std::index_sequence<I...>) {
    const auto result = Definition{}(load<In>(block.operands[I + 1], at)...);
    std::memcpy(address(block.operands[0], at), &result, sizeof(result));
  };
  for (std::int64_t slice = 0; slice < block.extent[2]; ++slice) {
    for (std::int64_t row = 0; row < block.extent[1]; ++row) {
      for (std::int64_t column = 0; column < block.extent[0]; ++column) {
        compute({column, row, slice}, std::index_sequence_for<In...>{});
      }
    }
  }
}

struct ScalarMicrokernels {
  template <class Op, class... In>
  static constexpr Microkernel compute = &elementwise<Op, In...>;
  template <class Word>
  static constexpr Microkernel select = &elementwise<SelectPlane, Word, Word, Word, Word>;
  template <class Word>
  static constexpr Microkernel copy = &elementwise<std::identity, Word>;
};

}  // namespace

const Kernels& scalar_kernels() {
  static constexpr Kernels kernels = [] {
    Kernels made = make_kernels<ScalarMicrokernels>();
    made.follows_definitions = true;
    return made;
  }();
  return kernels;
}

}  // namespace exactops
