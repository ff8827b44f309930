#include "loop/overlap.hpp"

#include "core/layout.hpp"
#include "loop/engine.hpp"

namespace exactops {
namespace {

// Two operands with the same strides, such as the halves of each row, are one tensor with a further
// dimension of size 2. They share nothing if that tensor cannot overlap itself.
bool are_interleaved(const Nest& nest, std::size_t input) {
  if (nest.element_size[input] != nest.element_size[0]) return false;
  StrideSet strides;
  for (std::size_t d = 0; d < nest.rank; ++d) {
    const Dimension& dimension = nest.dimensions[d];
    if (dimension.stride[input] != dimension.stride[0]) return false;
    strides.add(dimension.size, dimension.stride[0]);
  }
  strides.add(2, nest.data[input] - nest.data[0]);
  return !strides.may_overlap(magnitude(nest.element_size[0]));
}

std::unique_ptr<std::byte[]> replace_with_copy(Nest& nest, std::size_t input,
                                               const Context& context) {
  Nest copy = nest.with_only(input);
  std::int64_t bytes = copy.element_size[0] = copy.element_size[1];
  for (std::size_t d = 0; d < nest.rank; ++d) {
    auto& [size, stride] = copy.dimensions[d];
    // What is broadcast is copied once.
    if (stride[1] == 0) size = 1;
    nest.dimensions[d].stride[input] = stride[0] = size == 1 ? 0 : bytes;
    bytes *= size;
  }
  auto memory = std::make_unique_for_overwrite<std::byte[]>(static_cast<std::size_t>(bytes));
  copy.data[0] = memory.get();
  nest.data[input] = memory.get();
  run_copy(copy, context);
  return memory;
}

}  // namespace

void OverlapGuard::add_input(Nest& nest, const Input& input) {
  const std::size_t operand = nest.operands;
  nest.add_input(input);
  if (may_be_overwritten(input, out_) && !are_interleaved(nest, operand)) {
    copies_[operand] = replace_with_copy(nest, operand, context_);
  }
}

}  // namespace exactops
