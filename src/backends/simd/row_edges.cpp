#include "backends/simd/row_edges.hpp"

#include <cstring>

namespace exactops {
namespace {

using VectorBytes = std::array<std::byte, max_vector_bytes>;

// Calls visit(Block&) on each row by itself.
template <class Visitor>
void for_each_row(const VectorLoop& vector, const Block& block, Visitor visit) {
  for (std::int64_t plane = 0; plane < block.extent[2]; ++plane) {
    for (std::int64_t index = 0; index < block.extent[1]; ++index) {
      Block row;
      row.extent = {vector.step, 1, 1};
      row.stream = false;
      for (std::size_t i = 0; i == 0 || (i < max_operands && vector.element_size[i] != 0); ++i) {
        row.operands[i] = {block.operands[i].row(index, plane),
                           {block.operands[i].stride[0], 0, 0}};
      }
      visit(row);
    }
  }
}

void copy_bytes(std::byte* to, const std::byte* from, std::int64_t count) {
  std::memcpy(to, from, static_cast<std::size_t>(count));
}

}  // namespace

void run_padded(const VectorLoop& vector, const Block& block) {
  const std::int64_t columns = block.extent[0];
  for_each_row(vector, block, [&](Block& row) {
    std::array<VectorBytes, max_operands> copies;
    for (std::size_t i = 1; i < max_operands && vector.element_size[i] != 0; ++i) {
      Operand& input = row.operands[i];
      if (input.stride[0] == 0) continue;
      std::memset(copies[i].data(), 0, static_cast<std::size_t>(vector.step * input.stride[0]));
      copy_bytes(copies[i].data(), input.data, columns * input.stride[0]);
      input.data = copies[i].data();
    }
    std::byte* const out = row.operands[0].data;
    row.operands[0].data = copies[0].data();
    vector.loop(row);
    copy_bytes(out, copies[0].data(), columns * vector.element_size[0]);
  });
}

void run_aligned(const VectorLoop& vector, const Block& block) {
  const std::int64_t size = vector.element_size[0];
  for_each_row(vector, block, [&](Block& row) {
    std::byte* const out = row.operands[0].data;
    const auto gap = static_cast<std::int64_t>((0 - reinterpret_cast<std::uintptr_t>(out)) &
                                               static_cast<std::uintptr_t>(vector.step * size - 1));
    const std::int64_t head = gap >> size_class(size);
    // The head is stored last, because the output may be an input.
    VectorBytes first_vector;
    row.operands[0].data = first_vector.data();
    if (head != 0) vector.loop(row);

    row.operands[0].data = out;
    for (std::size_t i = 0; i < max_operands && vector.element_size[i] != 0; ++i) {
      row.operands[i].data += head * row.operands[i].stride[0];
    }
    row.extent[0] = block.extent[0] - head;
    // A complex element may straddle every vector boundary.
    row.stream = block.stream && head * size == gap;
    vector.loop(row);
    copy_bytes(out, first_vector.data(), head * size);
  });
}

}  // namespace exactops
