#include "ops/mrope_selector.hpp"

#include <algorithm>

#include "backends/kernels.hpp"
#include "core/fill.hpp"
#include "core/sizes.hpp"

namespace exactops {
namespace {

constexpr std::size_t half = Selector::capacity_bytes;

// By size_class: the planes take turns in the first half, and the second half is all plane 0. So a
// part of it is the selector for any two sections of equal length.
constexpr auto selectors = [] {
  std::array<std::array<std::byte, 2 * half>, 4> made{};
  for (std::size_t shift = 0; shift < made.size(); ++shift) {
    for (std::size_t i = 0; i < half; ++i) {
      made[shift][i] = std::byte{SelectPlane::codes[(i >> shift) % mrope_planes]};
    }
  }
  return made;
}();

}  // namespace

Selector::Selector(std::int64_t first, std::int64_t columns, const Sections& sections,
                   std::int64_t element_size) {
  const std::size_t shorter = sections[1] < sections[2] ? 1 : 2;
  // The column after the last triple that a section reaches.
  const auto end_of = [&, triples = (columns + 2) / mrope_planes](std::int64_t section) {
    return mrope_planes * std::clamp<std::int64_t>(section - first / mrope_planes, 0, triples);
  };
  const std::int64_t end = end_of(sections[3 - shorter]);
  const std::byte* const middle = selectors[size_class(element_size)].data() + half;
  std::copy_n(middle - end * element_size, columns * element_size, data());

  const std::int64_t past_own = end_of(sections[shorter]) + static_cast<std::int64_t>(shorter);
  const std::int64_t surplus = std::min(end, columns) - past_own;
  if (surplus <= 0) return;
  visit_word(element_size, [&](auto time_plane) {
    fill_strided(data() + past_own * element_size, divide_up(surplus, mrope_planes),
                 mrope_planes * element_size, time_plane);
  });
}

}  // namespace exactops
