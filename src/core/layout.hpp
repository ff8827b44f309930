// The test for an output whose elements may share an address (T4).
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <exactops/shape.hpp>

#include "core/sizes.hpp"

namespace exactops {

// The sizes and strides of a tensor, sorted by stride.
class StrideSet {
 public:
  // The caller has checked that the total reach does not overflow.
  void add(std::int64_t size, std::int64_t stride) {
    if (size <= 1) return;
    std::size_t place = count_++;
    for (; place > 0 && strides_[place - 1] > magnitude(stride); --place) {
      strides_[place] = strides_[place - 1];
      sizes_[place] = sizes_[place - 1];
    }
    strides_[place] = magnitude(stride);
    sizes_[place] = magnitude(size);
  }

  // False when each stride exceeds the reach of the smaller ones, an element's own size included.
  [[nodiscard]] bool may_overlap(std::uint64_t element_size) const {
    std::uint64_t span = element_size;
    for (std::size_t i = 0; i < count_; ++i) {
      if (strides_[i] < span) return true;
      span += (sizes_[i] - 1) * strides_[i];
    }
    return false;
  }

 private:
  // Sorted by stride. One more than a tensor has, for the distance between two tensors.
  std::array<std::uint64_t, detail::max_rank + 1> strides_;
  std::array<std::uint64_t, detail::max_rank + 1> sizes_;
  std::size_t count_ = 0;
};

}  // namespace exactops
