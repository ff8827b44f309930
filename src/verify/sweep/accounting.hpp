// Goes through every wrong element of one output, and sees which known cause gives it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include <exactops/verify/check.hpp>

#include "verify/compare/comparison.hpp"
#include "verify/compare/distance.hpp"
#include "verify/operators/causes.hpp"
#include "verify/sweep/domain.hpp"

namespace exactops::verify {

// The errors of the wrong elements whose operands and result lie in one ValueRange.
struct ErrorBounds {
  void add(const ElementType& type, const Sample& sample, const Distance& apart);

  std::optional<Sample> worst;
  Distance worst_distance;
  std::int64_t toward_zero = 0;
  std::int64_t away_from_zero = 0;
};

struct Account {
  // The fewest of the numeric causes that give the wrong elements. Empty if some are unexplained,
  // or if several causes fit equally well.
  CauseSet numeric;
  std::int64_t given_by_numeric = 0;
  // Wrong elements that hold the prefill.
  std::int64_t unwritten = 0;
  std::int64_t unexplained = 0;
  std::array<ErrorBounds, value_range_names.size()> errors;
};

Account account_for(const Comparison& comparison, const CheckOptions& options,
                    const CauseSet& numeric);

}  // namespace exactops::verify
