#include "verify/compare/positions.hpp"

#include <cmath>

#include <fmt/format.h>

#include "verify/base/significance.hpp"

namespace exactops::verify {
namespace {

std::string every(std::int64_t step, std::string_view noun) {
  if (step <= 3) return fmt::format("every {} {}", step == 2 ? "second" : "third", noun);
  return fmt::format("one {} in every {}", noun, step);
}

}  // namespace

void Positions::add(std::int64_t first, std::span<const std::int32_t> places,
                    std::int64_t columns) {
  std::int64_t row_start = first - first % columns;
  for (const std::int32_t place : places) {
    const std::int64_t position = first + place;
    if (position - row_start >= columns) row_start = position - position % columns;
    flat.add(position);
    column.add(position - row_start);
  }
}

void Positions::merge(const Positions& other) {
  flat.merge(other.flat);
  column.merge(other.column);
}

std::string describe_pattern(const Positions& positions, std::int64_t mismatches,
                             std::int64_t elements, std::int64_t columns) {
  std::string best;
  // Of the regions that hold every mismatch, the smallest wins. One that covers more than about
  // half of the output says little about where to look.
  double best_share = 0.51;
  // It takes `fitted` of the mismatches to place the region, so those are no evidence for it.
  const auto consider = [&](std::int64_t part, std::int64_t whole, std::int64_t fitted,
                            std::string text) {
    const double share = static_cast<double>(part) / static_cast<double>(whole);
    const double bits = -std::log2(share) * static_cast<double>(mismatches - fitted);
    if (share >= best_share || !is_significant(bits)) return;
    best_share = share;
    best = std::move(text);
  };
  if (mismatches == 0) return best;
  if (mismatches == elements && elements > 1) return "every element";

  const EvenRange& flat = positions.flat;
  const EvenRange& column = positions.column;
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
               fmt::format("only {}, from {} to {}", every(column.step, "column"), column.low,
                           column.high));
    }
  }
  if (flat.step > 1 && (columns == elements || flat.step % columns != 0)) {
    // Stepping one row and one column at a time, without wrapping into the next row.
    const bool is_diagonal = columns > 1 && flat.step == columns + 1 &&
                             column.high - column.low == (flat.high - flat.low) / flat.step;
    consider(1, flat.step, 2,
             is_diagonal ? fmt::format("only the diagonal from row {}, column {}",
                                       flat.low / columns, column.low)
                         : fmt::format("only {}, from {}", every(flat.step, "element"), flat.low));
  }
  const std::int64_t range = flat.high - flat.low + 1;
  // A tail, a row or a column says more than a plain range does, unless the range is far smaller.
  if (best.empty() || 4 * static_cast<double>(range) < best_share * static_cast<double>(elements)) {
    consider(range, elements, 2, fmt::format("only elements {} to {}", flat.low, flat.high));
  }
  return best;
}

}  // namespace exactops::verify
