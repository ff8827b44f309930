#include <exactops/operators.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/fill.hpp"
#include "core/sizes.hpp"
#include "core/text.hpp"
#include "loop/glance.hpp"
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

struct Diagonal {
  std::int64_t row = 0;
  std::int64_t column = 0;
  std::int64_t length = 0;
};

Diagonal find_diagonal(std::int64_t rows, std::int64_t columns, std::int64_t offset) {
  if (offset >= columns || offset <= -rows) return {};
  const std::int64_t row = std::max<std::int64_t>(-offset, 0);
  const std::int64_t column = std::max<std::int64_t>(offset, 0);
  return {row, column, std::min(rows - row, columns - column)};
}

// The short way for a small row-major output (see loop/direct.hpp). Returns false for any other.
bool write_directly(const View& out, std::int64_t offset, bool with_zeros, const Context& context) {
  const std::size_t rank = out.shape().size();
  if (rank < 2 || !is_known(out.dtype())) return false;
  const std::int64_t elements = count_if_plain(out);
  const AddressRange written = addresses_if_good(out, 0, elements);
  if (written.empty()) return false;
  const std::int64_t size = size_of(out.dtype());
  const std::int64_t rows = out.shape()[rank - 2];
  const std::int64_t columns = out.shape()[rank - 1];
  const Diagonal diagonal = find_diagonal(rows, columns, offset);
  const bool is_batch = rows * columns != elements;
  const bool whole = with_zeros || is_batch;
  if (!is_small(whole ? written.bytes() : diagonal.length * cache_line, context)) return false;
  // The engine writes a larger batch in one pass.
  if (with_zeros && is_batch && written.bytes() > small_matrix_bytes) return false;

  if (with_zeros) std::memset(out.data(), 0, static_cast<std::size_t>(written.bytes()));
  std::byte* const first = start_of(out) + (diagonal.row * columns + diagonal.column) * size;
  visit_word(size, [&]<class Word>(Word one) {
    std::memcpy(&one, ones[index_of(out.dtype())].data(), sizeof(Word));
    for (std::int64_t matrix = 0; matrix < elements; matrix += rows * columns) {
      fill_strided(first + matrix * size, diagonal.length, (columns + 1) * size, one);
    }
  });
  return true;
}

void write_diagonal(const View& out, std::int64_t offset, const Context& context) {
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

}  // namespace

void eye_diagonal(const View& out, std::int64_t offset, const Options& options) {
  const Context context = make_context("eye_diagonal", options);
  if (write_directly(out, offset, false, context)) return;
  if (validate("eye_diagonal", out)) write_diagonal(out, offset, context);
}

void eye(const View& out, std::int64_t offset, const Options& options) {
  const Context context = make_context("eye", options);
  if (write_directly(out, offset, true, context) || !validate("eye", out)) return;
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
