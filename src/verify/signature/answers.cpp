#include "verify/signature/answers.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <type_traits>

#include <exactops/operators.hpp>

#include "core/float_state.hpp"
#include "verify/base/wipe.hpp"

namespace exactops::verify {
namespace {

template <class To>
[[gnu::always_inline]] inline typename To::Bits rounded_to_format(double value) {
  const auto bits = std::bit_cast<Bits>(value);
  if constexpr (std::is_same_v<To, detail::Binary64>) {
    return bits;
  } else {
    return detail::round_and_pack<To>(detail::unpack<detail::Binary64>(bits));
  }
}

template <class From, class To>
[[gnu::flatten]] void convert_elements(const void* from, void* to, std::int64_t count) {
  const auto* const source = static_cast<const std::byte*>(from);
  auto* const target = static_cast<typename To::Bits*>(to);
  for (std::int64_t i = 0; i < count; ++i) {
    typename From::Bits bits = 0;
    std::memcpy(&bits, source + i * std::int64_t{sizeof(bits)}, sizeof(bits));
    target[i] = rounded_to_format<To>(value_of<From>(bits));
  }
}

Bits rounded_to_integer(double value, const ElementType& type) {
  if (std::isnan(value)) return 0;
  // Unlike std::nearbyint, these steps do not depend on the rounding mode.
  const bool is_tie = std::abs(value - std::trunc(value)) == 0.5;
  const double whole = is_tie ? 2 * std::round(value / 2) : std::round(value);
  if (type.dtype == DType::boolean) return whole > 0 ? 1 : 0;
  const bool is_signed = type.dtype != DType::uint8;
  const Bits highest = is_signed ? type.part_mask / 2 : type.part_mask;
  // A power of two, which a double holds exactly, as it does not hold the highest int64.
  const auto beyond = static_cast<double>(highest + 1);
  if (whole >= beyond) return highest;
  const double lowest = is_signed ? -beyond : 0;
  return static_cast<Bits>(static_cast<std::int64_t>(std::max(whole, lowest))) & type.part_mask;
}

bool is_ieee_float(DType dtype) { return is_real_float(dtype) && !is_fp8(dtype); }

Bits converted_element(const ElementType& from, Bits element, const ElementType& to) {
  if (from.is_float()) return round_once(from.to_double(element), to.dtype);
  if (to.is_float()) return round_once(static_cast<double>(from.rank(element)), to.dtype);
  // A double would lose the low bits of an int64.
  const auto [lowest, highest] = integer_limits(to.dtype);
  return static_cast<Bits>(std::clamp(from.rank(element), lowest, highest));
}

}  // namespace

std::pair<std::int64_t, std::int64_t> integer_limits(DType dtype) {
  if (dtype == DType::boolean) return {0, 1};
  const Bits mask = ElementType(dtype).part_mask;
  if (dtype == DType::uint8) return {0, static_cast<std::int64_t>(mask)};
  const auto highest = static_cast<std::int64_t>(mask / 2);
  return {-highest - 1, highest};
}

WipedTensor make_wiped(const TensorType& type) {
  return {new Tensor(type.dtype, type.shape), [](Tensor* tensor) {
            wipe(tensor->data(), static_cast<std::size_t>(tensor->byte_count()));
            delete tensor;
          }};
}

WipedTensor wiped_copy(const ConstView& tensor, const Shape& shape) {
  Strides strides = shape;
  const std::size_t missing = shape.size() - tensor.shape().size();
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const bool is_broadcast = axis < missing || tensor.shape()[axis - missing] == 1;
    strides[axis] = is_broadcast ? 0 : tensor.strides()[axis - missing];
  }
  WipedTensor dense = make_wiped({tensor.dtype(), shape});
  exactops::copy(ConstView(tensor.data(), tensor.dtype(), shape, strides), *dense, {.threads = 1});
  return dense;
}

Bits round_once(double value, DType dtype) {
  if (is_fp8(dtype)) {
    return detail::round_and_saturate(fp8_format(dtype),
                                      detail::unpack<detail::Binary64>(std::bit_cast<Bits>(value)));
  }
  if (!is_real_float(dtype)) return rounded_to_integer(value, ElementType(dtype));
  return with_float_format(dtype,
                           [&]<class To>(To) -> Bits { return rounded_to_format<To>(value); });
}

WipedTensor converted(const ConstView& tensor, DType dtype) {
  if (tensor.dtype() == dtype) return wiped_copy(tensor, tensor.shape());
  const DefaultFloatState float_state;
  WipedTensor result = make_wiped({dtype, tensor.shape()});
  if (!is_ieee_float(tensor.dtype()) || !is_ieee_float(dtype)) {
    const ElementType from(tensor.dtype());
    const ElementType to(dtype);
    for (std::int64_t i = 0, count = result->element_count(); i < count; ++i) {
      to.store(result->data(), i, converted_element(from, from.load(tensor.data(), i), to));
    }
    return result;
  }
  with_float_format(tensor.dtype(), [&]<class From>(From) {
    with_float_format(dtype, [&]<class To>(To) {
      convert_elements<From, To>(tensor.data(), result->data(), result->element_count());
    });
  });
  return result;
}

}  // namespace exactops::verify
