// The gather's elements that came from another plane.
#pragma once

#include <array>
#include <optional>

#include "verify/diagnose/diagnosis.hpp"
#include "verify/diagnose/evidence.hpp"

namespace exactops::verify {

class WrongPlanes {
 public:
  explicit WrongPlanes(const Evidence& evidence) : evidence_(evidence) {}

  static bool fits(const Sample& sample) {
    return std::find(sample.inputs.begin(), sample.inputs.end(), sample.actual) !=
           sample.inputs.end();
  }

  // For a wrong element that fits.
  void add(const Sample& sample);

  // Nothing, if chance could have given these elements.
  [[nodiscard]] std::optional<Finding> finish() const;

 private:
  [[nodiscard]] std::optional<Sections> fit_sections() const;

  const Evidence& evidence_;
  // By the right plane, and the one that was used.
  std::array<std::array<EvenRange, 3>, 3> columns_;
  std::int64_t elements_ = 0;
  double bits_ = 0;
};

}  // namespace exactops::verify
