// The rules of --accept, and their text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <exactops/dtype.hpp>

namespace exactops::verify {

struct Tolerance {
  enum class Kind { exact, bits, ulp, divide_ulp, ascend950, close, cann_relative, cann_mixed };
  Kind kind = Kind::exact;
  std::string text;
  std::uint64_t ulps = 0;
  double relative = 0;
  double absolute = 0;
};

// Refuses a rule that is malformed, that needs inputs where there are none, or that has no figures
// for the dtype.
Tolerance parse_tolerance(std::string_view text, DType dtype, bool has_inputs);

}  // namespace exactops::verify
