// The size of one axis of a tensor, as a sum of products of named dimensions and integers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace exactops::verify {

// One size for each of a signature's dimensions.
using Binding = std::vector<std::int64_t>;

struct AxisFormula {
  struct Term {
    double factor = 1;
    // Indices of the dimensions that are multiplied.
    std::vector<std::size_t> dimensions{};

    friend auto operator<=>(const Term&, const Term&) = default;
  };

  // It may be negative. A size that no tensor could have is clamped, so that nothing overflows.
  [[nodiscard]] std::int64_t size(std::span<const std::int64_t> binding) const;
  // Each dimension once.
  [[nodiscard]] std::vector<std::size_t> dimensions() const;

  friend bool operator==(const AxisFormula& a, const AxisFormula& b) { return a.terms == b.terms; }

  // As the user wrote it.
  std::string text;
  // Sorted, so that "2*D" equals "D*2".
  std::vector<Term> terms;
};

// Whether the text is ASCII letters, digits and underscores, and does not start with a digit.
bool is_identifier(std::string_view text);

// Reads axes between spaces, as in "T H 2*D Q+P-1". A dimension's index is its place in `names`, to
// which new names are appended. Throws Error, with a phrase that says what is wrong.
std::vector<AxisFormula> parse_axes(std::string_view text, std::vector<std::string>& names);

}  // namespace exactops::verify
