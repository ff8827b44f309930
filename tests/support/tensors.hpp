// Tensors as lists of bits, in either byte order. A complex element is two entries of a list.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <vector>

#include <exactops/tensor.hpp>

#include "core/dtypes.hpp"

namespace exactops::testing {

using Parts = std::vector<std::uint64_t>;

inline std::size_t element_count(const Shape& shape) {
  std::size_t count = 1;
  for (const std::int64_t size : shape) count *= static_cast<std::size_t>(size);
  return count;
}

inline std::size_t part_count(DType dtype, const Shape& shape) {
  return element_count(shape) * static_cast<std::size_t>(info(dtype).parts);
}

// Where the low `size` bytes of a 64-bit word start.
inline std::size_t low_bytes(std::size_t size) {
  return std::endian::native == std::endian::big ? 8 - size : 0;
}

inline Tensor make(DType dtype, const Shape& shape, const Parts& parts) {
  if (parts.size() != part_count(dtype, shape)) throw std::logic_error("wrong number of parts");
  Tensor tensor(dtype, shape);
  const auto size = static_cast<std::size_t>(info(dtype).part_size);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    std::memcpy(static_cast<char*>(tensor.data()) + i * size,
                reinterpret_cast<const char*>(&parts[i]) + low_bytes(size), size);
  }
  return tensor;
}

// Of rank 1.
inline Tensor make(DType dtype, const Parts& parts) {
  return make(dtype, {std::ssize(parts) / info(dtype).parts}, parts);
}

inline Parts parts_of(const Tensor& tensor) {
  Parts parts(part_count(tensor.dtype(), tensor.shape()));
  const auto size = static_cast<std::size_t>(info(tensor.dtype()).part_size);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    std::memcpy(reinterpret_cast<char*>(&parts[i]) + low_bytes(size),
                static_cast<const char*>(tensor.data()) + i * size, size);
  }
  return parts;
}

inline std::vector<ConstView> views_of(const std::vector<Tensor>& tensors) {
  return {tensors.begin(), tensors.end()};
}

}  // namespace exactops::testing
