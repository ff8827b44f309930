// A backend is a table of microkernels, which are inner loops that know nothing of shapes.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "backends/block.hpp"
#include "core/descriptions.hpp"

namespace exactops {

// One dtype path. The microkernel is null where the operator refuses the dtypes.
struct Path {
  Microkernel loop = nullptr;
  DType result{};
  // An element's arithmetic takes about as long as reading this many bytes in L2.
  std::int16_t element_cost = 0;
  bool uses_floats = false;
  // Whether the microkernel takes an input that `is_spread`, and one that `is_transposed`.
  bool spreads = false;
  bool transposes = false;

  // How long a call takes, as the bytes that could be read in that time. Of all its bytes, each one
  // that is written counts half again, since its cache line is both fetched and written back.
  [[nodiscard]] constexpr std::int64_t work(std::int64_t bytes, std::int64_t written,
                                            std::int64_t elements) const {
    constexpr std::int64_t plenty = std::int64_t{1} << 40;
    return std::max(std::min(bytes, plenty) + std::min(written, plenty) / 2,
                    std::min(elements, plenty) * element_cost);
  }
};

template <class T>
using PerDType = std::array<T, dtype_count>;

// For microkernels that only move bits: indexed by size_class.
using PerSize = std::array<Microkernel, 4>;
constexpr std::size_t size_class(std::int64_t element_size) {
  // The 8 changes no result. It shows the compiler that the index is at most 3.
  return static_cast<std::size_t>(std::countr_zero(static_cast<unsigned>(element_size | 8)));
}

// Mul under Float64Rule::kernel.
struct KernelRuleMul : detail::Mul {
  constexpr double operator()(const double& a, const double& b) const {
    return semantics::mul(a, b, Float64Rule::kernel);
  }
};

// The gather, with each element's plane given as one more operand. Every byte of `selector` holds
// that plane's code.
struct SelectPlane {
  // The height's code is a mask as it stands, which saves a vector body one comparison.
  static constexpr std::array<std::uint8_t, 3> codes{0, 0xFF, 1};

  template <class Word>
  constexpr Word operator()(Word time, Word height, Word width, Word selector) const {
    const auto code = static_cast<std::uint8_t>(selector);
    return code == codes[0] ? time : code == codes[1] ? height : width;
  }
};

// The output of a gather of few rows. With the three planes it stays in L1, so it may be written a
// strip of columns at a time.
inline constexpr std::int64_t few_rows_bytes = 4 << 10;

struct Kernels {
  // By elementwise_index, then by the first and the last input's dtype.
  std::array<PerDType<PerDType<Path>>, elementwise_count> elementwise{};
  Path kernel_rule_mul{};
  PerSize select_plane{};
  PerSize copy{};
  // The gather and eye ask their definitions about each position, and take no shortcut.
  bool follows_definitions = false;

  // The dtypes are known ones.
  template <detail::Elementwise D>
  [[nodiscard]] constexpr const Path& path(DType first, DType last) const {
    static_assert(elementwise_index<D> < elementwise_count, "add it to Descriptions");
    return elementwise[elementwise_index<D>][index_of(first)][index_of(last)];
  }
};

template <class T>
inline constexpr bool is_float = !std::is_integral_v<T> && !std::is_same_v<T, boolean>;

namespace N_AVX2 {
struct VectorMicrokernels;
}  // namespace N_AVX2
namespace N_AVX3 {
struct VectorMicrokernels;
}  // namespace N_AVX3

// Path::spreads and Path::transposes. Each loop lengthens the build, so only the commonest products
// have them. Of the 16-bit ones, those on AVX2 would lose their speculative body, and float16's
// conversions leave the shuffling unit no time for transposing.
template <class Microkernels, class Op, class... In>
inline constexpr bool spreads = false;

template <std::derived_from<detail::Mul> Op>
inline constexpr bool spreads<N_AVX2::VectorMicrokernels, Op, float, float> = true;

template <std::derived_from<detail::Mul> Op, class T>
inline constexpr bool spreads<N_AVX3::VectorMicrokernels, Op, T, T> =
    detail::OneOf<T, float, float16, bfloat16>;

template <class Microkernels, class Op, class... In>
inline constexpr bool transposes =
    !(std::is_same_v<In, float16> || ...) && spreads<Microkernels, Op, In...>;

template <class Microkernels, class Op, class... In>
constexpr Path make_path() {
  using Out = std::invoke_result_t<Op, In...>;
  return {Microkernels::template compute<Op, In...>,
          detail::dtype_of<Out>(),
          Op::template cost<Out>,
          (is_float<In> || ... || is_float<Out>),
          spreads<Microkernels, Op, In...>,
          transposes<Microkernels, Op, In...>};
}

// Fills the table from a backend's three variable templates: `compute`, `select` and `copy`.
template <class Microkernels>
constexpr Kernels make_kernels() {
  Kernels kernels;
  for_each_description([&]<class D>(D) {
    if constexpr (detail::Elementwise<D>) {
      for_each_path<D>([&]<class... In>(In...) {
        constexpr std::array dtypes{index_of(detail::dtype_of<In>())...};
        kernels.elementwise[elementwise_index<D>][dtypes.front()][dtypes.back()] =
            make_path<Microkernels, D, In...>();
      });
    }
  });
  kernels.kernel_rule_mul = make_path<Microkernels, KernelRuleMul, double, double>();
  for (const std::int64_t size : {1, 2, 4, 8}) {
    visit_word(size, [&]<class Word>(Word) {
      kernels.select_plane[size_class(size)] = Microkernels::template select<Word>;
      kernels.copy[size_class(size)] = Microkernels::template copy<Word>;
    });
  }
  return kernels;
}

}  // namespace exactops
