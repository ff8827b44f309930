// The list of operators, and what follows from a description.
#pragma once

#include <cstddef>
#include <optional>
#include <tuple>
#include <type_traits>

#include <exactops/exactops.hpp>

#include "core/dtypes.hpp"

namespace exactops {

template <detail::Description... D>
using DescriptionList = std::tuple<D...>;

// In verify::Operator's order.
using Descriptions = DescriptionList<detail::Mul, detail::Inv, detail::AtanGrad, detail::Eye,
                                     detail::EyeDiagonal, detail::InterleavedMrope>;

// Calls visit(D{}) for every description.
template <class Visitor>
constexpr void for_each_description(Visitor visit) {
  std::apply([&](auto... descriptions) { (visit(descriptions), ...); }, Descriptions{});
}

// How many elementwise operators the list has before `Last`.
template <class Last>
inline constexpr std::size_t elementwise_index = [] {
  std::size_t count = 0;
  bool found = false;
  for_each_description([&]<class D>(D) {
    found = found || std::is_same_v<D, Last>;
    if (!found && detail::Elementwise<D>) ++count;
  });
  return count;
}();
inline constexpr std::size_t elementwise_count = elementwise_index<void>;

// Calls visit(In{}...) for each list of element types that an elementwise operator takes.
template <detail::Elementwise D, class Visitor>
constexpr void for_each_path(Visitor visit) {
  static_assert(D::operands.size() == 1 || D::operands.size() == 2);
  for_each_element_type([&]<class A>(A a) {
    if constexpr (D::operands.size() == 1) {
      if constexpr (std::is_invocable_v<D, A>) visit(a);
    } else {
      for_each_element_type([&]<class B>(B b) {
        if constexpr (std::is_invocable_v<D, A, B>) visit(a, b);
      });
    }
  });
}

}  // namespace exactops
