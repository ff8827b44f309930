// A backend is a table of inner loops. It knows nothing of shapes.
#pragma once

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

// The widest vector in use, which is SVE's.
inline constexpr std::int64_t max_vector_bytes = 256;

// From this length on, an output row is worth aligning, and can be streamed.
inline constexpr std::int64_t long_row_bytes = 2 << 10;

// Columns, rows and planes.
inline constexpr std::size_t block_rank = 3;
using Extents = std::array<std::int64_t, block_rank>;

struct Operand {
  std::byte* data;
  Extents stride;  // in bytes

  [[nodiscard]] std::byte* row(std::int64_t index, std::int64_t plane) const {
    return data + (index * stride[1] + plane * stride[2]);
  }
};

// The work of one call to an inner loop. An input is the output itself or lies apart from it.
//
// A copy takes any strides. For every other loop the columns are adjacent, except that one input of
// two may have a column stride for which `is_taken_as_it_is` holds.
struct Block {
  Extents extent;
  std::array<Operand, max_operands> operands;  // the output first
  bool stream;                                 // the output may bypass the cache
};

// Gathering narrower elements is most of the work, so a copy beforehand adds little.
inline constexpr std::int64_t narrowest_strided_input = 4;

constexpr bool is_taken_as_it_is(std::int64_t stride, std::int64_t size, std::int64_t columns) {
  return stride == 0 ||
         (columns >= max_vector_bytes && (stride == -size || size >= narrowest_strided_input));
}

using Loop = void (*)(const Block&);

// A thread calls this after its last Block with `stream` set, to order those stores like others.
void finish_streaming();

// One dtype path. The loop is null where the operator refuses the dtypes.
struct Path {
  Loop loop = nullptr;
  DType result{};
  // 2 where arithmetic, not memory, sets the pace, so that threads pay sooner.
  int cost = 1;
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

template <class Loops, class Definition, class... In>
constexpr Path make_path() {
  if constexpr (std::is_invocable_v<Definition, In...>) {
    using Out = std::invoke_result_t<Definition, In...>;
    constexpr bool one_instruction =
        std::is_integral_v<Out> || std::is_same_v<Definition, IeeeMul> ||
        (std::is_same_v<Definition, Mul> && std::is_same_v<Out, float>) ||
        std::is_same_v<Out, boolean>;
    return {&Loops::template elementwise<Definition, Out, In...>, detail::dtype_of<Out>(),
            one_instruction ? 1 : 2};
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
  const auto add_moves = [&]<class W>(W) {
    kernels.select_plane[size_class(sizeof(W))] =
        &Loops::template elementwise<SelectPlane, W, W, W, W, W>;
    kernels.copy[size_class(sizeof(W))] = &Loops::template copy<W>;
  };
  add_moves(std::uint8_t{});
  add_moves(std::uint16_t{});
  add_moves(std::uint32_t{});
  add_moves(std::uint64_t{});
  return kernels;
}

}  // namespace exactops
