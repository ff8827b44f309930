// Elements of a dtype that is known only at run time.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include "core/dtypes.hpp"

namespace exactops::verify {

// An element's bits, zero-extended. A complex number's real part is the lower one.
using Bits = std::uint64_t;

// The layout of a floating-point part. All zero for integers and bool.
struct FloatFormat {
  int fraction_bits = 0;
  int bias = 0;
  Bits sign_bit = 0;
  Bits infinity = 0;

  template <class F>
  static constexpr FloatFormat of() {
    return {F::fraction_bits, F::bias, F::sign_bit, F::infinity};
  }
  [[nodiscard]] constexpr Bits hidden_bit() const { return Bits{1} << fraction_bits; }
  [[nodiscard]] constexpr Bits magnitude(Bits part) const { return part & ~sign_bit; }
  [[nodiscard]] constexpr bool is_nan(Bits part) const { return magnitude(part) > infinity; }
  [[nodiscard]] constexpr bool is_finite(Bits part) const { return magnitude(part) < infinity; }
};

constexpr FloatFormat float_format(DType dtype) {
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

  [[nodiscard]] constexpr bool is_float() const { return format.infinity != 0; }
  [[nodiscard]] constexpr Bits part(Bits element, int index) const {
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

  // A finite part's place among the dtype's values. Both zeros are at 0.
  [[nodiscard]] constexpr std::int64_t rank(Bits value) const {
    if (is_float()) {
      const auto distance = static_cast<std::int64_t>(format.magnitude(value));
      return (value & format.sign_bit) != 0 ? -distance : distance;
    }
    const int unused = dtype == DType::uint8 || dtype == DType::boolean ? 0 : 64 - part_bits;
    return static_cast<std::int64_t>(value << unused) >> unused;
  }

  // For a floating-point part. Exact.
  [[nodiscard]] double to_double(Bits value) const {
    if (part_bits == 64) return std::bit_cast<double>(value);
    if (part_bits == 32) return std::bit_cast<float>(static_cast<std::uint32_t>(value));
    const auto bits = static_cast<std::uint16_t>(value);
    return dtype == DType::bfloat16 ? float(bfloat16::from_bits(bits))
                                    : float(float16::from_bits(bits));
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

}  // namespace exactops::verify
