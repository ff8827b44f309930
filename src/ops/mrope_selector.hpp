// Which plane each column of the gather comes from, as one more operand of its microkernel.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <exactops/operators.hpp>

#include "backends/kernels.hpp"

namespace exactops {

inline constexpr std::int64_t mrope_planes = 3;

// Holds the code of each column's plane in every byte of an element.
class Selector {
 public:
  // A multiple of 3 elements for any dtype, so every piece of a long row starts at plane 0.
  static constexpr std::int64_t capacity_bytes = mrope_planes << 10;

  // For `columns` columns from `first` on, which is a multiple of 3. It is a part of a table where
  // that will do. Loading it anew for each of `many_rows` is worth an aligned copy.
  [[gnu::always_inline]] Selector(std::int64_t first, std::int64_t columns,
                                  const Sections& sections, std::int64_t element_size,
                                  bool many_rows) {
    // The column after the last triple that a section reaches.
    const auto end_of = [&, triples = (columns + 2) / mrope_planes](std::int64_t section) {
      return mrope_planes * std::clamp<std::int64_t>(section - first / mrope_planes, 0, triples);
    };
    const std::int64_t end = end_of(std::max(sections[1], sections[2]));
    data_ = equal_sections[size_class(element_size)].data() + (capacity_bytes - end * element_size);
    if (sections[1] == sections[2] && !many_rows) return;
    const std::int64_t past_shorter =
        sections[1] < sections[2] ? end_of(sections[1]) + 1 : end_of(sections[2]) + 2;
    const std::int64_t surplus = std::min(end, columns) - past_shorter;
    if (surplus > 0 || many_rows) copy_and_clear(columns, past_shorter, surplus, element_size);
  }
  Selector(const Selector&) = delete;
  Selector& operator=(const Selector&) = delete;

  // Like every operand's, the pointer is not const. Nothing writes through it.
  [[nodiscard]] std::byte* data() const { return const_cast<std::byte*>(data_); }

 private:
  // By size_class: the planes take turns in the first half, and the second half is all plane 0. So
  // a part of it is the selector for any two sections of equal length.
  using Table = std::array<std::array<std::byte, 2 * capacity_bytes>, 4>;
  static const Table equal_sections;

  // Takes a copy, in which every third of the `surplus` columns from `first` on is of plane 0.
  void copy_and_clear(std::int64_t columns, std::int64_t first, std::int64_t surplus,
                      std::int64_t element_size);

  const std::byte* data_;
  alignas(cache_line) std::array<std::byte, capacity_bytes> copy_;
};

}  // namespace exactops
