#include <exactops/operators.hpp>

#include <algorithm>
#include <array>
#include <bit>

#include "core/sizes.hpp"
#include "core/text.hpp"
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

void require_matrices(const char* operation, const Shape& shape) {
  if (shape.size() < 2) {
    refuse(ErrorCode::shape,
           "{}: out has shape {}; it must be [..., rows, columns], of rank 2 or more", operation,
           bracketed(shape));
  }
}

// Returns whether there is anything to write.
bool validate(const char* operation, const View& out) {
  require_matrices(operation, out.shape());
  return validate_output({operation, "out"}, out) != 0;
}

void write_diagonal(const View& out, std::int64_t offset, const Context& context) {
  Nest nest(out);
  Dimension& columns = nest.dimensions[0];
  Dimension& rows = nest.dimensions[1];
  if (offset >= columns.size || offset <= -rows.size) return;
  const std::int64_t first_row = std::max<std::int64_t>(-offset, 0);
  const std::int64_t first_column = std::max<std::int64_t>(offset, 0);
  const std::int64_t length = std::min(rows.size - first_row, columns.size - first_column);
  nest.slice(0, first_column, length);
  nest.slice(1, first_row, length);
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

}  // namespace

void eye_diagonal(const View& out, std::int64_t offset, const Options& options) {
  const Context context = make_context("eye_diagonal", options);
  if (validate("eye_diagonal", out)) write_diagonal(out, offset, context);
}

void eye(const View& out, std::int64_t offset, const Options& options) {
  const Context context = make_context("eye", options);
  if (!validate("eye", out)) return;
  const std::size_t rank = out.shape().size();
  const std::int64_t rows = out.shape()[rank - 2];
  const std::int64_t columns = out.shape()[rank - 1];
  if (rank == 2 || rows * columns * size_of(out.dtype()) > small_matrix_bytes) {
    return write_matrices(out, offset, context);
  }
  alignas(64) std::array<std::byte, small_matrix_bytes> buffer;
  const View matrix(buffer.data(), out.dtype(), {rows, columns});
  write_matrices(matrix, offset, context);
  Nest nest(out);
  nest.add_input(matrix);
  run_copy(nest, context);
}

Tensor eye(DType dtype, const Shape& shape, std::int64_t offset, const Options& options) {
  const Context context = make_context("eye", options);
  require_matrices("eye", shape);
  const std::int64_t elements = validate_shape({"eye", "out"}, dtype, shape);
  Tensor out(dtype, shape);
  // A new Tensor is zero already.
  if (elements != 0) write_diagonal(out, offset, context);
  return out;
}

}  // namespace exactops
