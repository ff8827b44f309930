// The gather's elements that came from another plane.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "verify/diagnose/diagnosis.hpp"
#include "verify/diagnose/evidence.hpp"

namespace exactops::verify {

class WrongPlanes {
 public:
  explicit WrongPlanes(const Evidence& evidence) : evidence_(evidence) {}

  // Whether some plane holds the sample's actual value.
  static bool fits(const Sample& sample) { return count_holders(sample) != 0; }

  // For a wrong element that fits.
  void add(const Sample& sample);

  // Nothing, if chance could have given these elements.
  [[nodiscard]] std::optional<Finding> finish() const;

 private:
  static constexpr std::size_t planes = 3;

  static std::ptrdiff_t count_holders(const Sample& sample) {
    return std::count(sample.inputs.begin(), sample.inputs.begin() + planes, sample.actual);
  }

  // The operator with the bounds that would give this output, or null if none do.
  [[nodiscard]] SignaturePtr fit_bounds() const;

  const Evidence& evidence_;
  // By the right plane, and the one that was used.
  std::array<std::array<EvenRange, planes>, planes> columns_;
  std::int64_t elements_ = 0;
  double bits_ = 0;
};

}  // namespace exactops::verify
