#include "loop/nest.hpp"

#include <algorithm>
#include <utility>

namespace exactops {
namespace {

// Unsigned, because one step past a dimension's end may overflow.
bool continues(const Dimension& inner, const Dimension& outer) {
  for (std::size_t i = 0; i < max_operands; ++i) {
    const auto past_end =
        static_cast<std::uint64_t>(inner.stride[i]) * static_cast<std::uint64_t>(inner.size);
    if (past_end != static_cast<std::uint64_t>(outer.stride[i])) return false;
  }
  return true;
}

}  // namespace

Nest::Nest(const View& out) : operands(0), rank(out.shape().size()) {
  for (std::size_t d = 0; d < rank; ++d) dimensions[d] = {out.shape()[rank - 1 - d], {}};
  add_input(Input(out));
}

void Nest::add_input(const void* start, std::int64_t size) {
  // Only operand 0 is ever written.
  data[operands] = static_cast<std::byte*>(const_cast<void*>(start));
  element_size[operands++] = size;
}

void Nest::add_input(const Input& input) {
  for (std::size_t d = 0; d < rank; ++d) dimensions[d].stride[operands] = input.stride(d);
  add_input(input.data, input.element_size());
}

void Nest::slice(std::size_t dimension, std::int64_t first, std::int64_t count, std::int64_t step) {
  Dimension& sliced = dimensions[dimension];
  sliced.size = count;
  for (std::size_t i = 0; i < operands; ++i) {
    data[i] += first * sliced.stride[i];
    sliced.stride[i] *= count == 1 ? 0 : step;
  }
}

void Nest::simplify() {
  std::size_t kept = 0;
  for (std::size_t d = 0; d < rank; ++d) {
    if (dimensions[d].size == 1) continue;
    if (dimensions[d].stride[0] < 0) slice(d, dimensions[d].size - 1, dimensions[d].size, -1);
    std::size_t place = kept++;
    if (place != d) dimensions[place] = dimensions[d];
    for (; place > 0 && dimensions[place - 1].stride[0] > dimensions[place].stride[0]; --place) {
      std::swap(dimensions[place - 1], dimensions[place]);
    }
  }
  rank = std::min<std::size_t>(kept, 1);
  for (std::size_t d = 1; d < kept; ++d) {
    if (continues(dimensions[rank - 1], dimensions[d])) {
      dimensions[rank - 1].size *= dimensions[d].size;
    } else if (rank++ != d) {
      dimensions[rank - 1] = dimensions[d];
    }
  }
  // A single element counts as contiguous.
  if (rank == 0) dimensions[rank++] = {1, element_size};
  pad_to_block();
}

std::int64_t Nest::elements() const {
  std::int64_t count = 1;
  for (std::size_t d = 0; d < rank; ++d) count *= dimensions[d].size;
  return count;
}

Nest Nest::with_only(std::size_t input) const {
  Nest pair;
  pair.operands = 2;
  pair.rank = rank;
  pair.data = {data[0], data[input]};
  pair.element_size = {element_size[0], element_size[input]};
  for (std::size_t d = 0; d < rank; ++d) {
    const auto& [size, stride] = dimensions[d];
    pair.dimensions[d] = {size, {stride[0], stride[input]}};
  }
  return pair;
}

}  // namespace exactops
