#include <exactops/operators.hpp>

#include <algorithm>
#include <span>

#include "core/sizes.hpp"
#include "core/text.hpp"
#include "ops/call.hpp"
#include "ops/mrope_columns.hpp"
#include "ops/mrope_direct.hpp"

namespace exactops {
namespace {

constexpr const char* name = "interleaved_mrope";
constexpr std::int64_t planes = mrope_planes;

// Returns the output's shape.
Shape validate_inputs(const ConstView& x, const Sections& sections) {
  if (x.shape().size() < 3 || x.shape()[0] != planes) {
    refuse(ErrorCode::shape, "{}: x has shape {}; it must be [3, ..., S, D], of rank 3 or more",
           name, bracketed(x.shape()));
  }
  validate_input({name, "x"}, x);
  if (*std::min_element(sections.begin(), sections.end()) < 0) {
    refuse(ErrorCode::argument, "{}: sections are [{}]; none may be negative", name,
           join(sections));
  }
  return std::span(x.shape()).subspan(1);
}

// Operands 1 to 3 are the planes.
void add_planes(Nest& nest, const ConstView& x) {
  const std::int64_t size = size_of(x.dtype());
  for (std::int64_t plane = 0; plane < planes; ++plane) {
    for (std::size_t d = 0; d < nest.rank; ++d) {
      if (nest.dimensions[d].size == 1) continue;
      nest.dimensions[d].stride[nest.operands] = x.strides()[nest.rank - d] * size;
    }
    nest.add_input(static_cast<const std::byte*>(x.data()) + plane * x.strides()[0] * size, size);
  }
}

// Copies `count` columns of one plane: first, first + step, and so on.
void copy_columns(const Nest& all, std::size_t plane, std::int64_t first, std::int64_t count,
                  std::int64_t step, const Context& context) {
  if (count <= 0 || all.is_in_place(1 + plane)) return;
  Nest nest = all.with_only(1 + plane);
  nest.slice(0, first, count, step);
  run_copy(nest, context);
}

// Where a column's elements are the adjacent ones, as in Transformers, whole columns are copied.
void gather_by_columns(const Nest& nest, const Sections& sections, const Context& context) {
  const auto copy = [&](std::size_t plane, std::int64_t first, std::int64_t count) {
    copy_columns(nest, plane, first, count, planes, context);
  };
  for_each_column_run(nest.dimensions[0].size, sections, copy);
}

// Where a row's elements are the adjacent ones, vectors of the three planes are blended.
void select_columns(Nest& nest, std::int64_t first, const Sections& sections,
                    const Context& context) {
  const std::int64_t size = nest.element_size[0];
  Selector selector(first, nest.dimensions[0].size, sections, size);
  nest.dimensions[0].stride[nest.operands] = size;
  nest.add_input(selector.data(), size);
  run_loop({context.kernels.select_plane[size_class(size)]}, nest, context);
}

void gather_by_rows(Nest& nest, const Sections& sections, const Context& context) {
  const std::int64_t columns = nest.dimensions[0].size;
  const std::int64_t piece = Selector::capacity_bytes >> size_class(nest.element_size[0]);
  if (columns <= piece) return select_columns(nest, 0, sections, context);
  std::int64_t first = 0;
  for (; first < columns && first / planes < std::max(sections[1], sections[2]); first += piece) {
    Nest part = nest;
    part.slice(0, first, std::min(piece, columns - first));
    select_columns(part, first, sections, context);
  }
  copy_columns(nest, 0, first, columns - first, 1, context);
}

bool has_adjacent_rows(const Nest& nest) {
  const std::uint64_t along_row = magnitude(nest.dimensions[0].stride[0]);
  for (std::size_t d = 1; d < nest.rank; ++d) {
    const Dimension& other = nest.dimensions[d];
    if (other.size > 1 && magnitude(other.stride[0]) < along_row) return false;
  }
  return true;
}

}  // namespace

void interleaved_mrope(const ConstView& x, const Sections& sections, const View& out,
                       const Options& options) {
  const Context context = make_context(name, options);
  if (gather_directly(x, sections, out, context)) return;
  require_dtype_and_shape({name, "out"}, out, x.dtype(), validate_inputs(x, sections),
                          "one plane of x");
  if (validate_output({name, "out"}, out) == 0) return;
  Nest nest(out);
  add_planes(nest, x);
  const OverlapGuard guard(nest, context);
  if (has_adjacent_rows(nest)) {
    gather_by_rows(nest, sections, context);
  } else {
    gather_by_columns(nest, sections, context);
  }
}

Tensor interleaved_mrope(const ConstView& x, const Sections& sections, const Options& options) {
  make_context(name, options);
  Tensor out(x.dtype(), validate_inputs(x, sections));
  interleaved_mrope(x, sections, out, options);
  return out;
}

}  // namespace exactops
