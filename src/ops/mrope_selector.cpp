#include "ops/mrope_selector.hpp"

#include "core/fill.hpp"
#include "core/sizes.hpp"

namespace exactops {

constinit const Selector::Table Selector::equal_sections = [] {
  Table made{};
  for (std::size_t shift = 0; shift < made.size(); ++shift) {
    for (std::size_t i = 0; i < capacity_bytes; ++i) {
      made[shift][i] = std::byte{SelectPlane::codes[(i >> shift) % mrope_planes]};
    }
  }
  return made;
}();

void Selector::copy_and_clear(std::int64_t columns, std::int64_t first, std::int64_t surplus,
                              std::int64_t element_size) {
  std::copy_n(data_, columns * element_size, copy_.data());
  data_ = copy_.data();
  if (surplus <= 0) return;
  visit_word(element_size, [&](auto time_plane) {
    fill_strided(copy_.data() + first * element_size, divide_up(surplus, mrope_planes),
                 mrope_planes * element_size, time_plane);
  });
}

}  // namespace exactops
