#pragma once

#include <cstdint>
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
};
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

namespace detail {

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
  else {
    static_assert(OneOf<T, complex64>, "no DType has this element type");
    return DType::complex64;
  }
}

}  // namespace detail
}  // namespace exactops
