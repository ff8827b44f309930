// The tolerances of --accept, and their text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <exactops/dtype.hpp>

#include "verify/rounding/steps.hpp"

namespace exactops::verify {

struct Tolerance {
  enum class Kind {
    exact,
    bits,
    ulp,
    divide_ulp,
    ascend950,
    close,
    cann_relative,
    cann_mixed,
    rounding
  };
  Kind kind = Kind::exact;
  std::string text;
  std::uint64_t ulps = 0;
  double relative = 0;
  double absolute = 0;
  Steps steps = Steps::float32;
};

// By the name at the start of the text. Returns nothing if that is no tolerance's.
std::optional<Tolerance::Kind> find_tolerance_kind(std::string_view text);

// For one tolerance. The option `accept` may hold several, and is read by tolerance_for. Refuses a
// tolerance that is malformed, that needs inputs where there are none, or that has no figures for
// the dtype.
Tolerance parse_tolerance(std::string_view text, DType dtype, bool has_inputs);

}  // namespace exactops::verify
