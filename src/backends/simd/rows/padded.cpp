#include "backends/simd/rows/padded.hpp"

#include <cstring>

namespace exactops {
namespace {

using VectorBytes = std::array<std::byte, widest_vector_bytes>;

void copy_bytes(std::byte* to, const std::byte* from, std::int64_t count) {
  std::memcpy(to, from, static_cast<std::size_t>(count));
}

// A row's elements followed by padding, contiguous and in the direction that the loop expects.
Operand pad(VectorBytes& buffer, std::int64_t step, std::int64_t size, const std::byte* row,
            std::int64_t stride, std::int64_t columns) {
  std::memset(buffer.data(), padding_byte, static_cast<std::size_t>(step * size));
  if (stride == size) {
    copy_bytes(buffer.data(), row, columns * size);
    return {buffer.data(), {size, 0, 0}};
  }
  const Operand padded = stride > 0 ? Operand{buffer.data(), {size, 0, 0}}
                                    : Operand{buffer.data() + (step - 1) * size, {-size, 0, 0}};
  for (std::int64_t i = 0; i < columns; ++i) {
    copy_bytes(padded.data + i * padded.stride[0], row + i * stride, size);
  }
  return padded;
}

}  // namespace

void run_padded(const VectorMicrokernel& vector, const Block& block) {
  const auto [columns, rows, slices] = block.extent;
  std::array<VectorBytes, max_operands> buffers;
  Block padded;
  padded.extent = {vector.step, 1, 1};
  padded.stream = false;
  padded.operands[0] = {buffers[0].data(), {vector.element_size[0], 0, 0}};
  for (std::int64_t slice = 0; slice < slices; ++slice) {
    for (std::int64_t row = 0; row < rows; ++row) {
      for (std::size_t i = 1; i < max_operands && vector.element_size[i] != 0; ++i) {
        std::byte* const from = block.operands[i].row(row, slice);
        const std::int64_t stride = block.operands[i].stride[0];
        padded.operands[i] = stride == 0 ? Operand{from, {}}
                                         : pad(buffers[i], vector.step, vector.element_size[i],
                                               from, stride, columns);
      }
      vector.loop(padded);
      copy_bytes(block.operands[0].row(row, slice), buffers[0].data(),
                 columns * vector.element_size[0]);
    }
  }
}

}  // namespace exactops
