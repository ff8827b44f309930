// The elementwise definitions as function objects. The dtype paths that exist are exactly those
// for which one of these can be called.
#pragma once

#include <type_traits>

#include <exactops/semantics/atan_grad.hpp>
#include <exactops/semantics/inv.hpp>
#include <exactops/semantics/mul.hpp>

namespace exactops {

struct Mul {
  template <class A, class B>
  constexpr auto operator()(const A& a, const B& b) const -> decltype(semantics::mul(a, b)) {
    return semantics::mul(a, b);
  }
};

struct IeeeMul {
  constexpr double operator()(const double& a, const double& b) const {
    return semantics::mul(a, b, Float64Rule::ieee);
  }
};

struct Inv {
  template <class T>
  constexpr auto operator()(const T& x) const -> decltype(semantics::inv(x)) {
    return semantics::inv(x);
  }
};

struct AtanGrad {
  template <class T>
  constexpr auto operator()(const T& y, const T& dy) const
      -> decltype(semantics::atan_grad(y, dy)) {
    return semantics::atan_grad(y, dy);
  }
};

// The gather, with each element's plane given as one more operand. Every byte of `plane` holds it.
struct SelectPlane {
  template <class Word>
  constexpr Word operator()(Word time, Word height, Word width, Word plane) const {
    return plane == 0 ? time : (plane & 1U) != 0 ? height : width;
  }
};

}  // namespace exactops
