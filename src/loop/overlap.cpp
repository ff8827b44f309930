#include "loop/overlap.hpp"

#include <algorithm>

#include "core/layout.hpp"
#include "loop/engine.hpp"

namespace exactops {
namespace {

AddressRange addresses(const Nest& nest, std::size_t operand) {
  std::int64_t below = 0;
  std::int64_t above = nest.element_size[operand];
  for (std::size_t d = 0; d < nest.rank; ++d) {
    const std::int64_t reach = (nest.dimensions[d].size - 1) * nest.dimensions[d].stride[operand];
    below += std::min<std::int64_t>(reach, 0);
    above += std::max<std::int64_t>(reach, 0);
  }
  const auto start = reinterpret_cast<std::uintptr_t>(nest.data[operand]);
  return {start + static_cast<std::uintptr_t>(below), start + static_cast<std::uintptr_t>(above)};
}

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

OverlapGuard::OverlapGuard(Nest& nest, const Context& context) {
  const AddressRange out = addresses(nest, 0);
  for (std::size_t input = 1; input < nest.operands; ++input) {
    if (addresses(nest, input).is_apart_from(out)) continue;
    if (nest.is_in_place(input) || are_interleaved(nest, input)) continue;
    copies_[input] = replace_with_copy(nest, input, context);
  }
}

}  // namespace exactops
