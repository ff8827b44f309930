// Which plane each column of the gather comes from, as one more operand of its microkernel.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <exactops/operators.hpp>

namespace exactops {

inline constexpr std::int64_t mrope_planes = 3;

// Holds the code of each column's plane in every byte of an element.
class Selector {
 public:
  // A multiple of 3 elements for any dtype, so every piece of a long row starts at plane 0.
  static constexpr std::int64_t capacity_bytes = mrope_planes << 10;

  // For `columns` columns from `first` on, which is a multiple of 3.
  Selector(std::int64_t first, std::int64_t columns, const Sections& sections,
           std::int64_t element_size);

  [[nodiscard]] std::byte* data() { return bytes_.data(); }

 private:
  alignas(64) std::array<std::byte, capacity_bytes> bytes_;
};

}  // namespace exactops
