// An operator is described once, beside its definition. The backends' tables, validation, type
// inference, the fault models and the command all fold over those descriptions.
#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>

#include <exactops/semantics/detail/standard.hpp>

namespace exactops::detail {

enum class ShapeRule : std::uint8_t {
  same,       // every input has the output's shape
  broadcast,  // as in NumPy
  planes,     // the input is [3, ..., S, D], and the output is one plane
  matrices,   // the output is [..., rows, columns], of the caller's choice
};

// What an operator takes besides tensors.
enum class Attribute : std::uint8_t { none, float64_rule, sections, offset };

template <class D>
concept Description = requires {
  // The function's name.
  { D::name } -> std::convertible_to<std::string_view>;
  // The inputs' names, in order.
  { D::operands.size() } -> std::convertible_to<std::size_t>;
  { D::shape_rule } -> std::convertible_to<ShapeRule>;
  { D::attribute } -> std::convertible_to<Attribute>;
  // Whether exchanging the inputs changes no bit.
  { D::commutes } -> std::convertible_to<bool>;
  // Whether the last step is a float32 divide, which some devices only approximate.
  { D::divides } -> std::convertible_to<bool>;
  // One result of this type takes about as long as moving so many bytes in L2.
  { D::template cost<float> } -> std::convertible_to<int>;
};

// An elementwise operator's description also has:
// - operator(), the definition. It is the dtype rule too: the dtype paths are exactly the argument
//   types with which it can be called.
// - steps(), the float32 arithmetic on any number type that has + - * / and one(). It takes them
//   by value: with references, GCC 12's link-time optimiser drops the callers' stores.
// The other operators only move bits, and take every dtype.
template <class D>
concept Elementwise = Description<D> &&
    (D::shape_rule == ShapeRule::same || D::shape_rule == ShapeRule::broadcast);

}  // namespace exactops::detail
