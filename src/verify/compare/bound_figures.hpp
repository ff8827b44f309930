// How much of its bound an output used under `rounding`, and how tight that bound was.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace exactops::verify {

// By an element's error as a share of its bound. The first are the correctly rounded elements, and
// each other label is its bucket's upper end.
inline constexpr std::array<std::string_view, 7> share_labels{"0", "1/16", "1/4", "1/2",
                                                              "1", "4",    "more"};

// The figures of several chunks, outputs or cases can be merged.
class BoundFigures {
 public:
  // Every element is added once, with its bound in ULP of the output.
  void add_element(double ulps, bool is_untested);
  // For an element that has been added, and is not correctly rounded.
  void add_error(double share);
  void merge(const BoundFigures& other);

  // The median bound in ULP of the output, to within a tenth.
  [[nodiscard]] double resolution() const;

  // It is 0 under any other tolerance.
  std::int64_t elements = 0;
  // Those whose bound is so wide that it accepts nearly anything.
  std::int64_t untested = 0;
  // The largest error as a share of its bound. It is infinite for a NaN, or for a wrong copy.
  double margin = 0;
  std::array<std::int64_t, share_labels.size()> histogram{};

 private:
  // The elements by their bound, on a logarithmic scale.
  std::vector<std::int64_t> widths_;
};

}  // namespace exactops::verify
