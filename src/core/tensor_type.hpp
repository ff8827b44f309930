// A tensor's dtype and shape, without its data.
#pragma once

#include <cstdint>
#include <string>

#include <exactops/view.hpp>

#include "core/sizes.hpp"
#include "core/text.hpp"

namespace exactops {

struct TensorType {
  DType dtype{};
  Shape shape;

  friend bool operator==(const TensorType&, const TensorType&) = default;
};

inline TensorType type_of(const ConstView& view) { return {view.dtype(), view.shape()}; }

// The number of elements of a valid type.
inline std::int64_t count_of(const TensorType& type) {
  return count_elements(type.dtype, type.shape).value_or(0);
}

// "float32 [2, 3]"
inline std::string describe(const TensorType& type) {
  return fmt::format("{} {}", name_of(type.dtype), bracketed(type.shape));
}

}  // namespace exactops
