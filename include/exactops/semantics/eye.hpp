// The definition of EyeV2 (docs/operators/eye.md).
#pragma once

#include <array>
#include <cstdint>

#include <exactops/semantics/detail/description.hpp>

namespace exactops {
namespace semantics {

// Whether [row, column] holds a one. Indices are never negative, so the difference cannot overflow.
constexpr bool on_diagonal(std::int64_t row, std::int64_t column, std::int64_t offset) {
  return column - row == offset;
}

}  // namespace semantics

namespace detail {

struct Eye {
  static constexpr std::string_view name = "eye";
  static constexpr std::array<std::string_view, 0> operands{};
  static constexpr ShapeRule shape_rule = ShapeRule::matrices;
  static constexpr Attribute attribute = Attribute::offset;
  static constexpr bool commutes = false;
  static constexpr bool divides = false;
  template <class Out>
  static constexpr int cost = 0;
};

// Its operand is the output's contents beforehand.
struct EyeDiagonal {
  static constexpr std::string_view name = "eye_diagonal";
  static constexpr std::array<std::string_view, 1> operands{"before"};
  static constexpr ShapeRule shape_rule = ShapeRule::matrices;
  static constexpr Attribute attribute = Attribute::offset;
  static constexpr bool commutes = false;
  static constexpr bool divides = false;
  template <class Out>
  static constexpr int cost = 0;
};

}  // namespace detail
}  // namespace exactops
