#include "verify/compare/bound_figures.hpp"

#include <algorithm>
#include <bit>

namespace exactops::verify {
namespace {

// A bucket of widths is a float64's exponent and the first three bits of its fraction. The first
// bucket stands for a width of 0.
constexpr int dropped_bits = 49;
constexpr double least_width = 0x1p-24;
constexpr double largest_width = 0x1p40;

constexpr std::size_t bucket_of(double width) {
  return static_cast<std::size_t>(
      (std::bit_cast<std::uint64_t>(width) - std::bit_cast<std::uint64_t>(least_width)) >>
      dropped_bits);
}

double width_of(std::size_t bucket) {
  const std::uint64_t middle = (2 * std::uint64_t{bucket} + 1) << (dropped_bits - 1);
  return bucket == 0 ? 0
                     : std::bit_cast<double>(std::bit_cast<std::uint64_t>(least_width) + middle);
}

}  // namespace

void BoundFigures::add_element(double ulps, bool is_untested) {
  widths_.resize(bucket_of(largest_width) + 1);
  ++widths_[bucket_of(ulps > least_width ? std::min(ulps, largest_width) : least_width)];
  ++elements;
  ++histogram[0];
  untested += is_untested ? 1 : 0;
}

void BoundFigures::add_error(double share) {
  constexpr std::array<double, share_labels.size() - 2> ends{1.0 / 16, 0.25, 0.5, 1, 4};
  const auto bucket = std::lower_bound(ends.begin(), ends.end(), share) - ends.begin();
  --histogram[0];
  ++histogram[static_cast<std::size_t>(bucket) + 1];
  margin = std::max(margin, share);
}

void BoundFigures::merge(const BoundFigures& other) {
  elements += other.elements;
  untested += other.untested;
  margin = std::max(margin, other.margin);
  for (std::size_t i = 0; i < histogram.size(); ++i) histogram[i] += other.histogram[i];
  widths_.resize(std::max(widths_.size(), other.widths_.size()));
  for (std::size_t i = 0; i < other.widths_.size(); ++i) widths_[i] += other.widths_[i];
}

double BoundFigures::resolution() const {
  std::int64_t seen = 0;
  for (std::size_t bucket = 0; bucket < widths_.size(); ++bucket) {
    seen += widths_[bucket];
    if (2 * seen >= elements) return width_of(bucket);
  }
  return 0;
}

}  // namespace exactops::verify
