#include "ops/mrope_selector.hpp"

#include <algorithm>

#include "backends/kernels.hpp"
#include "core/fill.hpp"
#include "core/sizes.hpp"

namespace exactops {
namespace {

// By size_class, for sections that never end.
constexpr auto unbounded_selectors = [] {
  std::array<std::array<std::byte, Selector::capacity_bytes>, 4> selectors{};
  for (std::size_t shift = 0; shift < selectors.size(); ++shift) {
    for (std::size_t i = 0; i < selectors[shift].size(); ++i) {
      selectors[shift][i] = static_cast<std::byte>((i >> shift) % mrope_planes);
    }
  }
  return selectors;
}();

}  // namespace

Selector::Selector(std::int64_t first, std::int64_t columns, const Sections& sections,
                   std::int64_t element_size) {
  std::copy_n(unbounded_selectors[size_class(element_size)].begin(), columns * element_size,
              data());
  for (std::size_t plane = 1; plane < mrope_planes; ++plane) {
    const std::int64_t own =
        std::clamp<std::int64_t>(sections[plane] - first / mrope_planes, 0, columns);
    const std::int64_t past_own = mrope_planes * own + static_cast<std::int64_t>(plane);
    if (past_own >= columns) continue;
    visit_word(element_size, [&](auto time_plane) {
      fill_strided(data() + past_own * element_size, divide_up(columns - past_own, mrope_planes),
                   mrope_planes * element_size, time_plane);
    });
  }
}

}  // namespace exactops
