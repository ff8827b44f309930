// What there is to know about each DType.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>

#include <exactops/dtype.hpp>

namespace exactops {

// Those of all_dtypes, in its order.
using ElementTypes =
    std::tuple<boolean, std::int8_t, std::uint8_t, std::int16_t, std::int32_t, std::int64_t,
               float16, bfloat16, float, double, complex32, complex64>;
// With fp8_dtypes.
inline constexpr std::size_t dtype_count = detail::dtype_table.size();

// Calls visit(T{}) for each of ElementTypes.
template <class Visitor>
constexpr void for_each_element_type(Visitor visit) {
  std::apply([&](auto... elements) { (visit(elements), ...); }, ElementTypes{});
}

using detail::DTypeInfo;

constexpr std::size_t index_of(DType dtype) { return static_cast<std::size_t>(dtype); }
constexpr bool is_known(DType dtype) { return index_of(dtype) < dtype_count; }
constexpr bool is_fp8(DType dtype) {
  return index_of(dtype) - all_dtypes.size() < fp8_dtypes.size();
}
constexpr const DTypeInfo& info(DType dtype) { return detail::dtype_table[index_of(dtype)]; }

// Calls visit(T{}) for the element type of `dtype`, which is one of all_dtypes.
template <class Visitor>
constexpr void visit_element_type(DType dtype, Visitor visit) {
  for_each_element_type([&]<class T>(T element) {
    if (detail::dtype_of<T>() == dtype) visit(element);
  });
}

// Calls visit(Word{}) for the unsigned type of an element's size.
template <class Visitor>
constexpr void visit_word(std::int64_t element_size, Visitor visit) {
  if (element_size == 1) return visit(std::uint8_t{});
  if (element_size == 2) return visit(std::uint16_t{});
  if (element_size == 4) return visit(std::uint32_t{});
  visit(std::uint64_t{});
}

}  // namespace exactops
