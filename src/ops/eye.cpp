#include <exactops/operators.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/fill.hpp"
#include "core/sizes.hpp"
#include "loop/engine.hpp"
#include "loop/tiles.hpp"
#include "ops/call.hpp"

namespace exactops {
namespace {

using ElementBytes = std::array<std::byte, 8>;

template <class T>
constexpr T unit() {
  if constexpr (std::same_as<T, boolean>) {
    return T(true);
  } else if constexpr (std::same_as<T, complex32>) {
    return {float16(1.0F), float16(0.0F)};
  } else {
    return T(1);
  }
}

constexpr PerDType<ElementBytes> ones = [] {
  PerDType<ElementBytes> table{};
  for_each_element_type([&]<class T>(T) {
    // std::complex cannot be bit_cast in a constant expression, and its second part is +0.
    using Part = std::conditional_t<std::same_as<T, complex64>, float, T>;
    const auto bytes = std::bit_cast<std::array<std::byte, sizeof(Part)>>(unit<Part>());
    std::copy(bytes.begin(), bytes.end(), table[index_of(detail::dtype_of<T>())].begin());
  });
  return table;
}();

constexpr ElementBytes zero{};

// A batch of matrices up to this size is copied from one, in a single pass over the output.
constexpr std::int64_t small_matrix_bytes = 4 << 10;

struct Diagonal {
  std::int64_t row = 0;
  std::int64_t column = 0;
  std::int64_t length = 0;
};

[[gnu::always_inline]] inline Diagonal find_diagonal(std::int64_t rows, std::int64_t columns,
                                                     std::int64_t offset) {
  if (offset >= columns || offset <= -rows) return {};
  const std::int64_t row = std::max<std::int64_t>(-offset, 0);
  const std::int64_t column = std::max<std::int64_t>(offset, 0);
  return {row, column, std::min(rows - row, columns - column)};
}

// For a small contiguous output. A call into the engine or a backend would take longer than
// this. Inlined, since each line of stack that a call touches can evict a diagonal from L1.
[[gnu::always_inline]] inline void write_ones(const View& out, const Diagonal& diagonal,
                                              bool is_batch) {
  const std::int64_t columns = out.shape().back();
  visit_word(info(out.dtype()).size, [&]<class Word>(Word one) {
    constexpr std::int64_t size = sizeof(Word);
    std::memcpy(&one, ones[index_of(out.dtype())].data(), sizeof(Word));
    std::byte* const first = start_of(out) + (diagonal.row * columns + diagonal.column) * size;
    const std::int64_t step = (columns + 1) * size;
    if (!is_batch) return fill_strided(first, diagonal.length, step, one);
    const std::int64_t matrix_elements = *(out.shape().end() - 2) * columns;
    const std::int64_t elements = inspect(out).elements;
    for (std::int64_t matrix = 0; matrix < elements; matrix += matrix_elements) {
      fill_strided(first + matrix * size, diagonal.length, step, one);
    }
  });
}

// Not inlined, so that a single diagonal has no call and no outer loop to save registers for.
[[gnu::noinline]] void write_small(const View& out, Diagonal diagonal, bool with_zeros) {
  const auto bytes = static_cast<std::size_t>(bytes_in(inspect(out).addresses));
  if (with_zeros) std::memset(out.data(), 0, bytes);
  write_ones(out, diagonal, true);
}

// The scalar backend's way, which asks semantics::on_diagonal about each element that it may write.
[[gnu::noinline]] void write_by_definition(const View& out, std::int64_t offset, bool with_zeros) {
  Nest nest(out);
  nest.pad_to_block();
  const auto size = static_cast<std::size_t>(size_of(out.dtype()));
  const ElementBytes& one = ones[index_of(out.dtype())];
  for_each_tile(
      nest, {nest.dimensions[0].size, nest.dimensions[1].size, 1}, false, [&](const Block& matrix) {
        const Operand& to = matrix.operands[0];
        const std::int64_t columns = matrix.extent[0];
        for (std::int64_t row = 0; row < matrix.extent[1]; ++row) {
          // Without the zeros, a row has one candidate: its column nearest to the diagonal.
          const std::int64_t first =
              with_zeros ? 0 : row + std::clamp(offset, -row, columns - 1 - row);
          for (std::int64_t column = first; column < (with_zeros ? columns : first + 1); ++column) {
            const bool is_one = semantics::on_diagonal(row, column, offset);
            if (!is_one && !with_zeros) continue;
            std::memcpy(to.row(row, 0) + column * to.stride[0], (is_one ? one : zero).data(), size);
          }
        }
      });
}

[[gnu::noinline]] void write_diagonal(const View& out, std::int64_t offset,
                                      const Context& context) {
  Nest nest(out);
  Dimension& columns = nest.dimensions[0];
  Dimension& rows = nest.dimensions[1];
  const Diagonal diagonal = find_diagonal(rows.size, columns.size, offset);
  if (diagonal.length == 0) return;
  nest.slice(0, diagonal.column, diagonal.length);
  nest.slice(1, diagonal.row, diagonal.length);
  // One step along the diagonal is one along both.
  columns.stride[0] += rows.stride[0];
  rows = {1, {}};
  nest.add_input(ones[index_of(out.dtype())].data(), size_of(out.dtype()));
  run_copy(nest, context);
}

void write_matrices(const View& out, std::int64_t offset, const Context& context) {
  Nest nest(out);
  nest.add_input(zero.data(), size_of(out.dtype()));
  run_copy(nest, context);
  write_diagonal(out, offset, context);
}

[[gnu::noinline]] void write_batch(const View& out, std::int64_t offset, const Context& context) {
  const std::int64_t rows = *(out.shape().end() - 2);
  const std::int64_t columns = out.shape().back();
  if (rows * columns == inspect(out).elements ||
      rows * columns * size_of(out.dtype()) > small_matrix_bytes) {
    return write_matrices(out, offset, context);
  }
  alignas(64) std::array<std::byte, small_matrix_bytes> buffer;
  std::memset(buffer.data(), 0, static_cast<std::size_t>(rows * columns * size_of(out.dtype())));
  const View matrix(buffer.data(), out.dtype(), {rows, columns});
  write_small(matrix, find_diagonal(rows, columns, offset), false);
  Nest nest(out);
  nest.add_input(Input(matrix));
  run_copy(nest, context);
}

template <class D>
void run_eye(const View& out, std::int64_t offset, const Options& options) {
  constexpr bool with_zeros = std::same_as<D, detail::Eye>;
  const Context context = make_context(D::name.data(), options);
  const Shape& shape = out.shape();
  if (is_fp8(out.dtype()) || !is_result_shape<D::shape_rule>(shape, shape, shape))
    refuse_types(type_rule_of<D>, out, out, out);
  const std::int64_t elements = validate_output({D::name.data(), "out"}, out);
  if (elements == 0) return;
  if (context.kernels.follows_definitions) return write_by_definition(out, offset, with_zeros);

  const std::int64_t rows = *(shape.end() - 2);
  const std::int64_t columns = shape.back();
  const Diagonal diagonal = find_diagonal(rows, columns, offset);
  const bool is_batch = rows * columns != elements;
  // Each one on a diagonal has a cache line to itself.
  const std::int64_t bytes =
      with_zeros || is_batch ? bytes_in(inspect(out).addresses) : diagonal.length * cache_line;
  const bool copies_matrices = with_zeros && is_batch && bytes > small_matrix_bytes;
  if (inspect(out).contiguous && is_small(bytes, Path().work(bytes, bytes, 0), context) &&
      !copies_matrices) {
    if (with_zeros || is_batch) return write_small(out, diagonal, with_zeros);
    return write_ones(out, diagonal, false);
  }
  (with_zeros ? write_batch : write_diagonal)(out, offset, context);
}

}  // namespace

void eye_diagonal(const View& out, std::int64_t offset, const Options& options) {
  run_eye<detail::EyeDiagonal>(out, offset, options);
}

void eye(const View& out, std::int64_t offset, const Options& options) {
  run_eye<detail::Eye>(out, offset, options);
}

Tensor eye(DType dtype, const Shape& shape, std::int64_t offset, const Options& options) {
  make_context("eye", options);
  const TensorType type{dtype, shape};
  infer_result(type_rule_of<detail::Eye>, type, type);
  Tensor out(dtype, shape);
  // A new Tensor is zero already.
  eye_diagonal(out, offset, options);
  return out;
}

}  // namespace exactops
