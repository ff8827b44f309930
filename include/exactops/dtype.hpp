#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include <exactops/semantics/elements.hpp>

namespace exactops {

// GCC takes these names for shadows of the element types.
#ifdef __GNUC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
#endif
enum class DType {
  boolean,
  int8,
  uint8,
  int16,
  int32,
  int64,
  float16,
  bfloat16,
  float32,
  float64,
  complex32,
  complex64,
  float8_e4m3fn,
  float8_e5m2,
  float8_e4m3fnuz,
  float8_e5m2fnuz,
};
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

namespace detail {

struct DTypeInfo {
  DType dtype;
  std::string_view name;
  std::int64_t size;
  // 2 for a complex number. An element is aligned for one part.
  std::int64_t parts;
  std::int64_t part_size;
};

// In DType's order.
inline constexpr std::array<DTypeInfo, 16> dtype_table{{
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
    {DType::float8_e4m3fn, "float8_e4m3fn", 1, 1, 1},
    {DType::float8_e5m2, "float8_e5m2", 1, 1, 1},
    {DType::float8_e4m3fnuz, "float8_e4m3fnuz", 1, 1, 1},
    {DType::float8_e5m2fnuz, "float8_e5m2fnuz", 1, 1, 1},
}};

template <class Element>
constexpr DType dtype_of() {
  using T = std::remove_cv_t<Element>;
  if constexpr (OneOf<T, boolean, bool>)
    return DType::boolean;
  else if constexpr (OneOf<T, std::int8_t>)
    return DType::int8;
  else if constexpr (OneOf<T, std::uint8_t>)
    return DType::uint8;
  else if constexpr (OneOf<T, std::int16_t>)
    return DType::int16;
  else if constexpr (OneOf<T, int, long, long long>)
    return sizeof(T) == 4 ? DType::int32 : DType::int64;
  else if constexpr (OneOf<T, float16>)
    return DType::float16;
  else if constexpr (OneOf<T, bfloat16>)
    return DType::bfloat16;
  else if constexpr (OneOf<T, float>)
    return DType::float32;
  else if constexpr (OneOf<T, double>)
    return DType::float64;
  else if constexpr (OneOf<T, complex32>)
    return DType::complex32;
  else if constexpr (OneOf<T, float8_e4m3fn>)
    return DType::float8_e4m3fn;
  else if constexpr (OneOf<T, float8_e5m2>)
    return DType::float8_e5m2;
  else if constexpr (OneOf<T, float8_e4m3fnuz>)
    return DType::float8_e4m3fnuz;
  else if constexpr (OneOf<T, float8_e5m2fnuz>)
    return DType::float8_e5m2fnuz;
  else {
    static_assert(OneOf<T, complex64>, "no DType has this element type");
    return DType::complex64;
  }
}

}  // namespace detail

// The dtypes that views, copy, the files and the tester take, but none of the five operators.
inline constexpr std::array fp8_dtypes{DType::float8_e4m3fn, DType::float8_e5m2,
                                       DType::float8_e4m3fnuz, DType::float8_e5m2fnuz};

// The twelve dtypes of the five operators, which are all but fp8_dtypes.
inline constexpr auto all_dtypes = [] {
  std::array<DType, detail::dtype_table.size() - fp8_dtypes.size()> list{};
  for (std::size_t i = 0; i < list.size(); ++i) list[i] = detail::dtype_table[i].dtype;
  return list;
}();

// As NumPy spells it: "bool", "float16". A value that is no DType is "unknown".
constexpr std::string_view name_of(DType dtype) {
  const auto index = static_cast<std::size_t>(dtype);
  return index < detail::dtype_table.size() ? detail::dtype_table[index].name : "unknown";
}

// The bytes of one element. A value that is no DType has none.
constexpr std::int64_t size_of(DType dtype) {
  const auto index = static_cast<std::size_t>(dtype);
  return index < detail::dtype_table.size() ? detail::dtype_table[index].size : 0;
}

}  // namespace exactops
