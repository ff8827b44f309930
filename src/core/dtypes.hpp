// What there is to know about each DType.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>

#include <exactops/dtype.hpp>

namespace exactops {

// In DType's order.
using ElementTypes =
    std::tuple<boolean, std::int8_t, std::uint8_t, std::int16_t, std::int32_t, std::int64_t,
               float16, bfloat16, float, double, complex32, complex64>;
inline constexpr std::size_t dtype_count = std::tuple_size_v<ElementTypes>;

// Calls visit(T{}) for every element type.
template <class Visitor>
constexpr void for_each_element_type(Visitor visit) {
  std::apply([&](auto... elements) { (visit(elements), ...); }, ElementTypes{});
}

struct DTypeInfo {
  DType dtype;
  std::string_view name;
  std::int64_t size;
  // 2 for a complex number. An element is aligned for one part.
  std::int64_t parts;
  std::int64_t part_size;
};

inline constexpr std::array<DTypeInfo, dtype_count> all_dtypes{{
    {DType::boolean, "bool", 1, 1, 1},
    {DType::int8, "int8", 1, 1, 1},
    {DType::uint8, "uint8", 1, 1, 1},
    {DType::int16, "int16", 2, 1, 2},
    {DType::int32, "int32", 4, 1, 4},
    {DType::int64, "int64", 8, 1, 8},
    {DType::float16, "float16", 2, 1, 2},
    {DType::bfloat16, "bfloat16", 2, 1, 2},
    {DType::float32, "float32", 4, 1, 4},
    {DType::float64, "float64", 8, 1, 8},
    {DType::complex32, "complex32", 4, 2, 2},
    {DType::complex64, "complex64", 8, 2, 4},
}};

constexpr std::size_t index_of(DType dtype) { return static_cast<std::size_t>(dtype); }
constexpr bool is_known(DType dtype) { return index_of(dtype) < dtype_count; }
constexpr const DTypeInfo& info(DType dtype) { return all_dtypes[index_of(dtype)]; }
constexpr std::int64_t size_of(DType dtype) { return info(dtype).size; }
constexpr std::string_view name_of(DType dtype) {
  return is_known(dtype) ? info(dtype).name : "unknown";
}

// Calls visit(T{}) for the element type of `dtype`.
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
