// The arithmetic that `rounding` grants an honest kernel (docs/rounding.md).
#pragma once

#include <array>
#include <string_view>

namespace exactops::verify {

// The narrowest type to which a kernel rounds its steps. Its long sums are in float32 all the same.
enum class Steps { float32, float16, bfloat16, tf32 };

// As they follow "rounding:".
inline constexpr std::array<std::string_view, 4> step_names{"float32", "float16", "bfloat16",
                                                            "tf32"};

struct Precision {
  constexpr Precision(Steps steps, bool is_float64)
      : unit(is_float64 && steps == Steps::float32 ? 0x1p-53 : 0x1p-24),
        wide_step_error(roundings_in_a_chain * unit),
        step_error(wide_step_error + narrow_roundings * narrow_unit(steps)),
        least_normal(unit < 0x1p-24 ? 0x1p-1022 : 0x1p-126),
        narrow_underflow(steps == Steps::float16 ? 0x1p-24 : 0) {}

  // The largest relative error of one rounding in float32, or in float64 for float64 inputs.
  double unit;
  // The relative error of a chain of steps, without its long sums: in that type, and with the
  // narrow steps too.
  double wide_step_error;
  double step_error;
  double least_normal;
  // The spacing of float16's subnormals, if steps round to float16. Other types have float32's.
  double narrow_underflow;

 private:
  // A handful of operations, of which some are library functions that are good to 2 to 4 ULP. More
  // would hide wrong constants, and fewer would fail a GPU's exp and rsqrt.
  static constexpr double roundings_in_a_chain = 16;
  // Roundings to a narrow type are few, and each is correct.
  static constexpr double narrow_roundings = 2;

  static constexpr double narrow_unit(Steps steps) {
    return steps == Steps::float32 ? 0 : steps == Steps::bfloat16 ? 0x1p-8 : 0x1p-11;
  }
};

}  // namespace exactops::verify
