// Makes a failing case smaller.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "verify/cases/domain.hpp"

namespace exactops::verify {

// Enough to bisect 2^16 sizes and confirm the boundary, and well within the 40 calls that a failing
// sweep may add.
inline constexpr std::int64_t shrinking_calls = 24;
// Bisecting a larger case would take more calls than that, and each takes seconds.
inline constexpr std::int64_t most_shrunk_elements = 1 << 24;

// Whether the kernel fails a case. Returns nothing if it declined the case.
using CaseTest = std::function<std::optional<bool>(const CaseSpec&)>;

struct Shrunk {
  CaseSpec spec;
  // As in "passes with 512 elements, fails with 513". Empty unless it was confirmed that the size
  // decides, and not the values.
  std::string boundary;
};

// Looks for a smaller case in the domain that fails, one axis at a time. It calls `fails` at most
// `budget` times.
Shrunk shrink(const CaseSpec& failing, const Domain& domain, const CaseTest& fails,
              std::int64_t budget = shrinking_calls);

}  // namespace exactops::verify
