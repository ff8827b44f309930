#include <exactops/operators.hpp>

#include <algorithm>
#include <cstdlib>

#include "core/sizes.hpp"
#include "loop/engine.hpp"
#include "loop/fast_path.hpp"
#include "loop/overlap.hpp"
#include "ops/call.hpp"
#include "ops/mrope_columns.hpp"
#include "ops/mrope_selector.hpp"

namespace exactops {
namespace {

using detail::InterleavedMrope;
constexpr Argument x_argument{InterleavedMrope::name.data(), "x"};

Input plane_of(const ConstView& x, std::int64_t plane) {
  const std::int64_t apart = x.strides()[0] * info(x.dtype()).size;
  // The addresses of x, less the steps to the planes on either side.
  const auto step = static_cast<std::uintptr_t>(magnitude(apart));
  const auto below = static_cast<std::uintptr_t>(apart < 0 ? 2 - plane : plane);
  const AddressRange& all = inspect(x).addresses;
  return {x, plane * apart, {all.begin + below * step, all.end - (2 - below) * step}};
}

void copy_from_plane(const Nest& all, int plane, std::int64_t first, std::int64_t count,
                     const Context& context) {
  if (count <= 0) return;
  Nest nest = all.with_only(1 + static_cast<std::size_t>(plane));
  nest.slice(0, first, count);
  run_copy(nest, context);
}

// The scalar backend's way.
void gather_by_definition(const Nest& nest, const Sections& sections, const Context& context) {
  for (std::int64_t column = 0; column < nest.dimensions[0].size; ++column) {
    copy_from_plane(nest, semantics::mrope_plane(column, sections), column, 1, context);
  }
}

// Where a row's elements are neighbours, vectors of the three planes are blended.
void select_columns(Nest& nest, std::int64_t first, const Sections& sections,
                    const Context& context) {
  const std::int64_t size = nest.element_size[0];
  const Selector selector(first, nest.dimensions[0].size, sections, size, true);
  nest.dimensions[0].stride[nest.operands] = size;
  nest.add_input(selector.data(), size);
  run_loop({context.kernels.select_plane[size_class(size)]}, nest, context);
}

void gather_by_rows(Nest& nest, const Sections& sections, const Context& context) {
  const std::int64_t columns = nest.dimensions[0].size;
  const std::int64_t piece = Selector::capacity_bytes >> size_class(nest.element_size[0]);
  if (columns <= piece) return select_columns(nest, 0, sections, context);
  std::int64_t first = 0;
  for (; first < columns && first / mrope_planes < std::max(sections[1], sections[2]);
       first += piece) {
    Nest part = nest;
    part.slice(0, first, std::min(piece, columns - first));
    select_columns(part, first, sections, context);
  }
  copy_from_plane(nest, 0, first, columns - first, context);
}

// Whether the input's elements lie closer along some other axis than along a row.
bool is_transposed(const ConstView& x) {
  const std::size_t last = x.shape().size() - 1;
  for (std::size_t axis = 1; axis < last && x.shape()[last] > 1; ++axis) {
    const std::uint64_t stride = magnitude(x.strides()[axis]);
    if (x.shape()[axis] > 1 && stride != 0 && stride < magnitude(x.strides()[last])) return true;
  }
  return false;
}

// Not inlined, since most outputs lie apart from all of x.
[[gnu::noinline]] bool may_overwrite_a_plane(const ConstView& x, const View& out) {
  return may_be_overwritten(plane_of(x, 0), out) || may_be_overwritten(plane_of(x, 1), out) ||
         may_be_overwritten(plane_of(x, 2), out);
}

// The Block has the output and the planes, and its rows are no longer than a Selector.
[[gnu::always_inline]] inline void select_rows(Block& block, std::int64_t size,
                                               const Sections& sections, const Kernels& kernels) {
  const bool many_rows =
      block.extent[0] * block.extent[1] * block.extent[2] * size > few_rows_bytes;
  const Selector selector(0, block.extent[0], sections, size, many_rows);
  block.operands[4] = {selector.data(), {size, 0, 0}};
  kernels.select_plane[size_class(size)](block);
}

// For the call that a model makes on each new token, which planning would take most of: a few
// evenly spaced rows, into a contiguous output. Returns false, with nothing written, for any other.
[[gnu::always_inline]] inline bool try_few_rows(const ConstView& x, const Sections& sections,
                                                const View& out, const Kernels& kernels) {
  const Inspection& written = inspect(out);
  const std::size_t last = x.shape().size() - 1;
  const Strides& strides = x.strides();
  if (!written.contiguous || strides[last] != 1 || bytes_in(written.addresses) > few_rows_bytes)
      [[unlikely]] {
    return false;
  }
  const std::int64_t columns = x.shape()[last];
  std::int64_t rows = 1;
  std::int64_t step = columns;
  for (std::size_t axis = last - 1; axis > 0; --axis) {
    if (x.shape()[axis] == 1) continue;
    if (rows == 1) step = strides[axis];
    // Unsigned, because one step past an axis's end may overflow.
    const auto past_end = static_cast<std::uint64_t>(step) * static_cast<std::uint64_t>(rows);
    if (past_end != static_cast<std::uint64_t>(strides[axis])) [[unlikely]]
      return false;
    rows *= x.shape()[axis];
  }
  const std::int64_t size = info(x.dtype()).size;
  const auto is_plane_0 = [&] {
    return x.data() == out.data() && step == columns && strides[0] >= written.elements;
  };
  if (columns * size > Selector::capacity_bytes ||
      is_worth_coalescing(columns, written.elements, size) ||
      !(are_disjoint(inspect(x).addresses, written.addresses) || is_plane_0())) [[unlikely]] {
    return false;
  }
  Block block;
  block.extent = {columns, rows, 1};
  block.stream = false;
  block.operands[0] = {start_of(out), {size, columns * size, 0}};
  const std::int64_t apart = strides[0] * size;
  block.operands[1] = {start_of(x), {size, step * size, 0}};
  block.operands[2] = {start_of(x) + apart, {size, step * size, 0}};
  block.operands[3] = {start_of(x) + 2 * apart, {size, step * size, 0}};
  select_rows(block, size, sections, kernels);
  return true;
}

// Returns false, with nothing written, if the call needs the engine. Not inlined, so that a call
// of few rows saves no registers for it.
[[gnu::noinline]] bool try_fast_path(const ConstView& x, const Sections& sections, const View& out,
                                     const Context& context) {
  // The first plane's start and strides, with the addresses of all three.
  const Input time(x);
  const std::int64_t size = time.element_size();
  const std::int64_t apart = x.strides()[0] * size;
  const std::int64_t read = bytes_in(time.addresses) - 2 * std::abs(apart);
  const std::int64_t written = bytes_in(inspect(out).addresses);
  // This keeps the sum from overflowing.
  if ((read | written) >= small_call_bytes) return false;
  const std::int64_t bytes = mrope_planes * read + written;
  Block block;
  if (!is_small(bytes, Path().work(bytes, written, 0), context) ||
      (!are_disjoint(time.addresses, inspect(out).addresses) && may_overwrite_a_plane(x, out)) ||
      !merge_axes<true>(block, Input(out), time)) {
    return false;
  }
  // Copied one by one, since a wide load of them would wait for the stores just made.
  const auto& [columns, rows, slices] = block.operands[1].stride;
  block.operands[2] = {time.data + apart, {columns, rows, slices}};
  block.operands[3] = {time.data + 2 * apart, {columns, rows, slices}};
  if (needs_no_buffers(block, out, time) && block.extent[0] * size <= Selector::capacity_bytes) {
    if (is_better_joined(block, 1 + mrope_planes)) return false;
    select_rows(block, size, sections, context.kernels);
    return true;
  }
  if (block.operands[1].stride[1] != size) return false;
  const Microkernel copy = context.kernels.copy[size_class(size)];
  if (block.operands[0].stride[1] == size) {
    gather_block_by_columns(block, sections, copy);
  } else if (block.operands[0].stride[0] == size && written <= most_buffered_bytes) {
    gather_block_and_transpose(block, size, sections, copy);
  } else {
    return false;
  }
  return true;
}

// Not inlined, so that the fast path has no nest on its stack.
[[gnu::noinline]] void run_engine(const ConstView& x, const Sections& sections, const View& out,
                                  const Context& context) {
  Nest nest(out);
  OverlapGuard guard(out, context);
  for (std::int64_t plane = 0; plane < mrope_planes; ++plane) {
    guard.add_input(nest, plane_of(x, plane));
  }
  if (context.kernels.follows_definitions) return gather_by_definition(nest, sections, context);
  (is_transposed(x) ? gather_by_columns : gather_by_rows)(nest, sections, context);
}

}  // namespace

void interleaved_mrope(const ConstView& x, const Sections& sections, const View& out,
                       const Options& options) {
  const Context context = make_context(x_argument.operation, options);
  validate_input(x_argument, x);
  validate_sections(sections);
  if (out.dtype() != x.dtype() || is_fp8(x.dtype()) ||
      !is_result_shape<InterleavedMrope::shape_rule>(out.shape(), x.shape(), x.shape())) {
    refuse_types(type_rule_of<InterleavedMrope>, x, x, out);
  }
  if (validate_output({x_argument.operation, "out"}, out) == 0) return;
  if (!context.kernels.follows_definitions && (try_few_rows(x, sections, out, context.kernels) ||
                                               try_fast_path(x, sections, out, context))) {
    return;
  }
  run_engine(x, sections, out, context);
}

Tensor interleaved_mrope(const ConstView& x, const Sections& sections, const Options& options) {
  make_context(x_argument.operation, options);
  validate_input(x_argument, x);
  validate_sections(sections);
  const TensorType result = infer_result(type_rule_of<InterleavedMrope>, type_of(x), type_of(x));
  Tensor out(result.dtype, result.shape);
  interleaved_mrope(x, sections, out, options);
  return out;
}

}  // namespace exactops
