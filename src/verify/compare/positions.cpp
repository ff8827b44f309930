#include "verify/compare/positions.hpp"

#include <cmath>

#include <fmt/format.h>

namespace exactops::verify {
namespace {

std::string every(std::int64_t step) {
  if (step == 2) return "every second";
  if (step == 3) return "every third";
  return fmt::format("one in every {}", step);
}

}  // namespace

std::string describe_pattern(const Positions& positions, std::int64_t mismatches,
                             std::int64_t elements, std::int64_t columns) {
  std::string best;
  // Of the regions that hold every mismatch, the smallest wins. Past half, none says much.
  double best_share = 0.51;
  // `fitted` is how many of the mismatches merely fix the region's place.
  const auto consider = [&](std::int64_t part, std::int64_t whole, std::int64_t fitted,
                            std::string text) {
    const double share = static_cast<double>(part) / static_cast<double>(whole);
    if (share >= best_share || std::pow(share, static_cast<double>(mismatches - fitted)) > 0.01)
      return;
    best_share = share;
    best = std::move(text);
  };
  if (mismatches == 0) return best;
  if (mismatches == elements && elements > 1) return "every element";

  const auto& [flat, column] = positions;
  const std::int64_t tail = elements - flat.low;
  consider(tail, elements, 0,
           fmt::format("only the tail: the last {} of {} elements", tail, elements));
  consider(flat.high + 1, elements, 0,
           fmt::format("only the first {} of {} elements", flat.high + 1, elements));
  if (columns > 1 && columns < elements) {
    if (column.low == column.high)
      consider(1, columns, 1, fmt::format("only column {}", column.low));
    if (flat.low / columns == flat.high / columns) {
      consider(columns, elements, 1, fmt::format("only row {}", flat.low / columns));
    }
    consider(columns - column.low, columns, 0,
             fmt::format("only the tail of each row: columns {} to {}", column.low, columns - 1));
    consider(column.high + 1, columns, 0, fmt::format("only columns 0 to {}", column.high));
    if (column.step > 1) {
      consider((column.high - column.low) / column.step + 1, columns, 2,
               fmt::format("only {} column, from {} to {}", every(column.step), column.low,
                           column.high));
    }
  }
  if (flat.step > 1 && (columns == elements || flat.step % columns != 0)) {
    consider(1, flat.step, 2, fmt::format("only {} element, from {}", every(flat.step), flat.low));
  }
  // The regions above say more than a plain range, unless it is far smaller.
  const std::int64_t range = flat.high - flat.low + 1;
  if (best.empty() || 4 * static_cast<double>(range) < best_share * static_cast<double>(elements)) {
    consider(range, elements, 2, fmt::format("only elements {} to {}", flat.low, flat.high));
  }
  return best;
}

}  // namespace exactops::verify
