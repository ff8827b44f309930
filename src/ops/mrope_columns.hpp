// Which plane each column of the gather comes from, in the two forms that its loops take.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <exactops/operators.hpp>

#include "core/sizes.hpp"

namespace exactops {

inline constexpr std::int64_t mrope_planes = 3;

// Calls visit(plane, first, count) for runs of columns first, first + 3 and so on, which together
// are all columns.
template <class Visitor>
void for_each_column_run(std::int64_t columns, const Sections& sections, Visitor visit) {
  for (std::int64_t first = 0; first < std::min(columns, mrope_planes); ++first) {
    const auto plane = static_cast<std::size_t>(first);
    const std::int64_t all = divide_up(columns - first, mrope_planes);
    const std::int64_t own = plane == 0 ? all : std::min(all, sections[plane]);
    if (own > 0) visit(plane, first, own);
    if (all > own) visit(0, first + mrope_planes * own, all - own);
  }
}

// Holds each column's plane in every byte of an element.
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
