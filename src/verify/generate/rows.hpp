// Values for an operator that reduces. They are made a row at a time, since one infinity or one
// huge value decides a whole reduction. A row is a tensor's last axis.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <exactops/tensor.hpp>

#include "verify/signature/parameter.hpp"

namespace exactops::verify {

enum class RowKind : std::uint8_t {
  normal,
  scaled_down,
  scaled_up,
  large_mean,
  constant,
  zero_runs,
  spike,
  ties,
  positive,
  masked,
  // The rows take turns at the kinds before `masked`.
  mixed,
  // Along the longest axis, each line has its largest and its smallest value at a block's edge.
  peaks,
};

struct RowKindNames {
  // In a case's id.
  std::string_view id;
  // For a sentence, as in "only on rows with a large mean".
  std::string_view phrase;
};

inline constexpr std::array<RowKindNames, 12> row_kinds{{
    {"normal", "rows of normal values"},
    {"scaled-down", "rows of small values"},
    {"scaled-up", "rows of large values"},
    {"large-mean", "rows with a large mean"},
    {"constant", "constant rows"},
    {"zero-runs", "rows with runs of zeros"},
    {"spike", "rows with one spike"},
    {"ties", "rows full of ties"},
    {"positive", "rows of positive values"},
    {"masked", "rows masked with -inf"},
    {"mixed", "rows of mixed kinds"},
    {"peaks", "rows whose extremes lie at the edge of a block"},
}};

constexpr const RowKindNames& names_of(RowKind kind) {
  return row_kinds[static_cast<std::size_t>(kind)];
}

struct RowRecipe {
  RowKind kind = RowKind::normal;
  // Decides each row's kind, scale and mean. A case's inputs share it, so that their rows match.
  std::uint64_t shared_seed = 0;
  // Decides the values.
  std::uint64_t own_seed = 0;
  // The values of the case's scalars, which rows of ties hold too.
  std::vector<double> thresholds{};
  std::optional<Interval> range{};
  bool avoids_subnormals = false;
};

// Integers take any value of their dtype or range, and are equal or zero where floats would be.
// Returns false if the range holds no value of the tensor's dtype.
[[nodiscard]] bool fill_rows(Tensor& tensor, const RowRecipe& recipe);

}  // namespace exactops::verify
