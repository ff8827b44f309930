// Elements of a dtype that is known only at run time.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include "core/dtypes.hpp"
#include "core/sizes.hpp"

namespace exactops::verify {

// An element's bits, zero-extended. A complex number's real part is the lower one.
using Bits = std::uint64_t;

// The layout of a floating-point part. Its numbers are all zero for integers and bool.
struct FloatFormat {
  int fraction_bits = 0;
  int bias = 0;
  Bits sign_bit = 0;
  // The magnitude after the largest finite one. It is a NaN if the format has no infinity.
  Bits infinity = 0;
  bool has_infinity = true;
  // If not, the sign bit alone is the format's one NaN.
  bool has_negative_zero = true;

  template <class F>
  static constexpr FloatFormat of() {
    return {F::fraction_bits, F::bias, F::sign_bit, F::infinity};
  }
  static constexpr FloatFormat of(const detail::Float8Format& format) {
    constexpr Bits sign = detail::Float8Format::sign_bit;
    return {format.fraction_bits,     format.bias,         sign,
            Bits{format.largest} + 1, format.has_infinity, format.nan != sign};
  }

  [[nodiscard]] constexpr Bits hidden_bit() const { return Bits{1} << fraction_bits; }
  [[nodiscard]] constexpr Bits largest() const { return infinity - 1; }
  [[nodiscard]] constexpr int max_exponent() const {
    return static_cast<int>(largest() >> fraction_bits) - bias;
  }
  // A format without an infinity has one NaN of each sign at most, and `payload` is ignored.
  [[nodiscard]] constexpr Bits nan(Bits payload) const {
    return has_infinity ? infinity | payload : infinity;
  }
  [[nodiscard]] constexpr Bits quiet_nan() const { return nan(hidden_bit() / 2); }

  // Magnitudes are ordered as the values are, and a NaN's is greater than any number's.
  [[nodiscard]] constexpr Bits magnitude(Bits part) const {
    return has_negative_zero || part != sign_bit ? part & ~sign_bit : part;
  }
  // A magnitude with the sign bit of `source`. Zero stays zero in a format without -0.
  [[nodiscard]] constexpr Bits with_sign_of(Bits size, Bits source) const {
    return has_negative_zero || size != 0 ? size | (source & sign_bit) : 0;
  }

  [[nodiscard]] constexpr bool is_nan(Bits part) const {
    return magnitude(part) >= infinity + (has_infinity ? 1 : 0);
  }
  [[nodiscard]] constexpr bool is_infinite(Bits part) const {
    return has_infinity && magnitude(part) == infinity;
  }
  [[nodiscard]] constexpr bool is_finite(Bits part) const { return magnitude(part) < infinity; }
  [[nodiscard]] constexpr bool is_subnormal(Bits part) const {
    return magnitude(part) - 1 < hidden_bit() - 1;
  }
  // For an exponent in the normal range.
  [[nodiscard]] constexpr Bits power_of_two(int exponent) const {
    return static_cast<Bits>(bias + exponent) << fraction_bits;
  }
};

// The value of a part of format F. Exact, in the default floating-point state.
template <class F>
double value_of(Bits part) {
  if constexpr (sizeof(typename F::Bits) == 8) {
    return std::bit_cast<double>(part);
  } else if constexpr (F::bias == detail::Binary32::bias) {
    constexpr int shift = detail::Binary32::fraction_bits - F::fraction_bits;
    return std::bit_cast<float>(static_cast<std::uint32_t>(part << shift));
  } else {
    constexpr FloatFormat format = FloatFormat::of<F>();
    const Bits size = format.magnitude(part);
    constexpr Bits rebias = Bits{1023 - F::bias} << 52;
    Bits wide = (size << (52 - F::fraction_bits)) + rebias;
    if (size >= F::infinity) wide |= detail::Binary64::infinity;
    if (size < F::hidden_bit) {
      constexpr auto unit = std::bit_cast<double>(Bits{1024 - F::bias - F::fraction_bits} << 52);
      wide = std::bit_cast<Bits>(static_cast<int>(size) * unit);
    }
    return std::bit_cast<double>(wide | part / F::sign_bit * detail::Binary64::sign_bit);
  }
}

// For one of fp8_dtypes.
constexpr detail::Float8Format fp8_format(DType dtype) {
  switch (dtype) {
    case DType::float8_e4m3fn: return detail::e4m3fn;
    case DType::float8_e5m2: return detail::e5m2;
    case DType::float8_e4m3fnuz: return detail::e4m3fnuz;
    default: return detail::e5m2fnuz;
  }
}

// The exact value of an element of one of fp8_dtypes.
double fp8_value(DType dtype, Bits element);

constexpr FloatFormat float_format(DType dtype) {
  if (is_fp8(dtype)) return FloatFormat::of(fp8_format(dtype));
  switch (dtype) {
    case DType::float16:
    case DType::complex32: return FloatFormat::of<detail::Binary16>();
    case DType::bfloat16: return FloatFormat::of<detail::Brain16>();
    case DType::float32:
    case DType::complex64: return FloatFormat::of<detail::Binary32>();
    case DType::float64: return FloatFormat::of<detail::Binary64>();
    default: return {};
  }
}

class ElementType {
 public:
  explicit constexpr ElementType(DType type)
      : dtype(type),
        format(float_format(type)),
        parts(static_cast<int>(info(type).parts)),
        part_bits(static_cast<int>(8 * info(type).part_size)),
        part_mask(~Bits{0} >> (64 - part_bits)) {}

  [[nodiscard]] constexpr bool is_float() const { return format.sign_bit != 0; }
  [[nodiscard]] constexpr Bits part(Bits element, int index) const {
    // NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): a second part has at most 32 bits
    return element >> (index * part_bits) & part_mask;
  }

  [[nodiscard]] Bits load(const void* array, std::int64_t index) const {
    switch (parts * part_bits) {
      case 8: return load_as<std::uint8_t>(array, index);
      case 16: return load_as<std::uint16_t>(array, index);
      case 32: return load_as<std::uint32_t>(array, index);
      default: return load_as<std::uint64_t>(array, index);
    }
  }

  void store(void* array, std::int64_t index, Bits element) const {
    switch (parts * part_bits) {
      case 8: return store_as<std::uint8_t>(array, index, element);
      case 16: return store_as<std::uint16_t>(array, index, element);
      case 32: return store_as<std::uint32_t>(array, index, element);
      default: return store_as<std::uint64_t>(array, index, element);
    }
  }

  // Equal bits, except that any NaN matches any NaN.
  [[nodiscard]] constexpr bool same_value(Bits a, Bits b) const {
    if (a == b || !is_float()) return a == b;
    for (int i = 0; i < parts; ++i) {
      const Bits x = part(a, i);
      const Bits y = part(b, i);
      if (x != y && !(format.is_nan(x) && format.is_nan(y))) return false;
    }
    return true;
  }

  // A finite part's place among the dtype's values, which for an integer is its value. Both zeros
  // are at 0.
  [[nodiscard]] constexpr std::int64_t rank(Bits value) const {
    if (is_float()) {
      // Without a branch, which random signs would mispredict.
      const std::int64_t flip = static_cast<std::int64_t>(value << (64 - part_bits)) >> 63;
      return (static_cast<std::int64_t>(format.magnitude(value)) ^ flip) - flip;
    }
    const int unused = dtype == DType::uint8 || dtype == DType::boolean ? 0 : 64 - part_bits;
    return static_cast<std::int64_t>(value << unused) >> unused;
  }

  // The magnitude of a part's rank.
  [[nodiscard]] constexpr std::uint64_t size_of_part(Bits value) const {
    return is_float() ? format.magnitude(value) : magnitude(rank(value));
  }

  // For a floating-point part. Exact.
  [[nodiscard]] double to_double(Bits value) const {
    if (part_bits == 64) return value_of<detail::Binary64>(value);
    if (part_bits == 32) return value_of<detail::Binary32>(value);
    if (part_bits == 8) return fp8_value(dtype, value);
    return dtype == DType::bfloat16 ? value_of<detail::Brain16>(value)
                                    : value_of<detail::Binary16>(value);
  }

  // A part's value, whatever the dtype.
  [[nodiscard]] double number(Bits part) const {
    return is_float() ? to_double(part) : static_cast<double>(rank(part));
  }

  // The element 1, or 1 + 0i.
  [[nodiscard]] constexpr Bits one() const { return is_float() ? format.power_of_two(0) : 1; }

  // Whether test(part) holds for some part.
  template <class Test>
  [[nodiscard]] constexpr bool any_part(Bits element, Test test) const {
    // NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): two parts have at most 32 bits each.
    return test(element & part_mask) || (parts == 2 && test(element >> part_bits));
  }

  // Of either sign.
  [[nodiscard]] constexpr bool is_zero(Bits element) const {
    return !any_part(element, [&](Bits bits) { return format.magnitude(bits) != 0; });
  }

  [[nodiscard]] constexpr bool is_finite(Bits element) const {
    return !is_float() || !any_part(element, [&](Bits bits) { return !format.is_finite(bits); });
  }

  // Whether some part is an infinity, a NaN or a subnormal, none of which finite data has.
  [[nodiscard]] constexpr bool is_special(Bits element) const {
    return is_float() && any_part(element, [&](Bits bits) {
             return !format.is_finite(bits) || format.is_subnormal(bits);
           });
  }

  [[nodiscard]] std::string decimal(Bits element) const;
  // A complex number is real:imaginary.
  [[nodiscard]] std::string hex(Bits element) const;

  DType dtype;
  FloatFormat format;
  int parts;
  int part_bits;
  Bits part_mask;

 private:
  // In big-endian memory, the first part is the higher half of the word.
  template <class Word>
  [[nodiscard]] Word in_part_order(Word word) const {
    return std::endian::native == std::endian::big && parts == 2 ? std::rotl(word, part_bits)
                                                                 : word;
  }
  template <class Word>
  [[nodiscard]] Bits load_as(const void* array, std::int64_t index) const {
    Word word = 0;
    std::memcpy(&word, static_cast<const std::byte*>(array) + index * std::int64_t{sizeof(Word)},
                sizeof(Word));
    return in_part_order(word);
  }
  template <class Word>
  void store_as(void* array, std::int64_t index, Bits element) const {
    const Word word = in_part_order(static_cast<Word>(element));
    std::memcpy(static_cast<std::byte*>(array) + index * std::int64_t{sizeof(Word)}, &word,
                sizeof(Word));
  }
};

// Calls loop(type) with a type that the compiler knows, which makes a loop over elements several
// times as fast. The four fp8 dtypes share one loop, which saves compile time.
template <class Loop>
[[gnu::flatten]] void with_constant_type(const ElementType& type, Loop loop) {
  if (is_fp8(type.dtype)) {
    // A local copy, which the loop's stores cannot alias.
    const ElementType fp8 = type;
    loop(fp8);
    return;
  }
  visit_element_type(type.dtype, [&]<class T>(T) {
    static constexpr ElementType constant(detail::dtype_of<T>());
    loop(constant);
  });
}

}  // namespace exactops::verify
