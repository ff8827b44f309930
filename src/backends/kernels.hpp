// A backend is a table of inner loops. It knows nothing of shapes.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "core/definitions.hpp"
#include "core/dtypes.hpp"

namespace exactops {

// The output and up to four inputs.
inline constexpr std::size_t max_operands = 5;

inline constexpr std::int64_t cache_line = 64;

// Columns, rows and planes.
inline constexpr std::size_t block_rank = 3;
using Extents = std::array<std::int64_t, block_rank>;

constexpr Extents dense_strides(const Extents& extent, std::int64_t element_size) {
  return {element_size, element_size * extent[0], element_size * extent[0] * extent[1]};
}

struct Operand {
  std::byte* data;
  Extents stride;  // in bytes

  [[nodiscard]] std::byte* row(std::int64_t index, std::int64_t plane) const {
    return data + (index * stride[1] + plane * stride[2]);
  }
};

// The work of one call to an inner loop. An input is the output itself or shares no byte with it.
//
// A copy takes any strides. For every other loop the columns are adjacent, with two exceptions. One
// input of two may have a column stride for which `is_taken_as_it_is` holds. And where a loop has
// one or two inputs, none narrower than `narrowest_strided_input`, all may have gaps.
struct Block {
  Extents extent;
  std::array<Operand, max_operands> operands;  // the output first
  bool stream;                                 // the output may bypass the cache
};

// The other operands stay unset, since clearing them would take a small call a while.
inline Block block_for_copy(const Extents& extent, const Operand& to, const Operand& from) {
  Block block;
  block.extent = extent;
  block.operands[0] = to;
  block.operands[1] = from;
  block.stream = false;
  return block;
}

// Gathering narrower elements is most of the work, so a copy beforehand adds little.
inline constexpr std::int64_t narrowest_strided_input = 4;

constexpr bool is_taken_as_it_is(std::int64_t stride, std::int64_t size) {
  return stride == 0 || stride == -size || size >= narrowest_strided_input;
}

using Loop = void (*)(const Block&);

// A thread calls this after its last Block with `stream` set, to order those stores like others.
void finish_streaming();

// One dtype path. The loop is null where the operator refuses the dtypes.
struct Path {
  Loop loop = nullptr;
  DType result{};
  // An element's arithmetic takes about as long as moving this many bytes in L2.
  std::int64_t element_cost = 0;

  // How long a call takes, as the bytes that could be moved in that time.
  [[nodiscard]] constexpr std::int64_t work(std::int64_t bytes, std::int64_t elements) const {
    constexpr std::int64_t plenty = std::int64_t{1} << 40;
    return std::max(std::min(bytes, plenty), std::min(elements, plenty) * element_cost);
  }
};

template <class T>
using PerDType = std::array<T, dtype_count>;

// For loops that only move bits: indexed by size_class.
using PerSize = std::array<Loop, 4>;
constexpr std::size_t size_class(std::int64_t element_size) {
  return static_cast<std::size_t>(std::countr_zero(static_cast<std::uint64_t>(element_size)));
}

struct Kernels {
  PerDType<PerDType<Path>> mul{};
  Path ieee_mul{};
  PerDType<Path> inv{};
  PerDType<Path> atan_grad{};
  PerSize select_plane{};
  PerSize copy{};
};

// Fitted to where a second thread starts to pay with 256-bit vectors. The other paths keep up with
// the cache.
template <class Definition, class Out>
constexpr std::int64_t element_cost() {
  if (detail::OneOf<Definition, Inv, AtanGrad> && !std::is_integral_v<Out>) return 13;
  if (detail::OneOf<Out, float16, bfloat16>) return 6;
  return detail::OneOf<Out, complex32> ? 32 : 0;
}

template <class Loops, class Definition, class... In>
constexpr Path make_path() {
  if constexpr (std::is_invocable_v<Definition, In...>) {
    using Out = std::invoke_result_t<Definition, In...>;
    return {&Loops::template elementwise<Definition, Out, In...>, detail::dtype_of<Out>(),
            element_cost<Definition, Out>()};
  } else {
    return {};
  }
}

// Fills the table from a backend's two templates, `elementwise` and `copy`.
template <class Loops>
constexpr Kernels make_kernels() {
  Kernels kernels;
  kernels.ieee_mul = make_path<Loops, IeeeMul, double, double>();
  for_each_element_type([&]<class A>(A) {
    constexpr std::size_t a = index_of(detail::dtype_of<A>());
    kernels.inv[a] = make_path<Loops, Inv, A>();
    kernels.atan_grad[a] = make_path<Loops, AtanGrad, A, A>();
    for_each_element_type([&]<class B>(B) {
      kernels.mul[a][index_of(detail::dtype_of<B>())] = make_path<Loops, Mul, A, B>();
    });
  });
  for (const std::int64_t size : {1, 2, 4, 8}) {
    visit_word(size, [&]<class W>(W) {
      kernels.select_plane[size_class(size)] =
          &Loops::template elementwise<SelectPlane, W, W, W, W, W>;
      kernels.copy[size_class(size)] = &Loops::template copy<W>;
    });
  }
  return kernels;
}

}  // namespace exactops
