#include "loop/direct.hpp"

#include <algorithm>

#include "loop/staging_plan.hpp"

namespace exactops {
namespace {

struct Axis {
  std::int64_t size = 1;
  std::int64_t stride = 0;  // in bytes
};

// Counted from the last.
Axis axis_of(const ConstView& view, std::size_t back) {
  const std::size_t rank = view.shape().size();
  if (back > rank || view.shape()[rank - back] == 1) return {};
  return {view.shape()[rank - back], view.strides()[rank - back] * size_of(view.dtype())};
}

// Fills in the extents and strides, merging what it can. Returns false if the shapes do not give
// the output's, or more dimensions are left than a Block has.
bool merge_into(Block& block, const View& out, const ConstView& a, const ConstView& b) {
  Extents& of_a = block.operands[1].stride;
  Extents& of_b = block.operands[2].stride;
  std::size_t d = 0;
  for (std::size_t back = 1; back <= out.shape().size(); ++back) {
    const std::int64_t size = out.shape()[out.shape().size() - back];
    const Axis x = axis_of(a, back);
    const Axis y = axis_of(b, back);
    if (std::max(x.size, y.size) != size || (x.size != y.size && x.size != 1 && y.size != 1)) {
      return false;
    }
    if (size == 1) continue;
    const std::int64_t inner = block.extent[d];
    const bool continues = x.stride == of_a[d] * inner && y.stride == of_b[d] * inner;
    if (inner == 1 || !continues) {
      if (inner != 1 && ++d == block_rank) return false;
      of_a[d] = x.stride;
      of_b[d] = y.stride;
    }
    block.extent[d] *= size;
  }
  return true;
}

bool needs_no_staging(const Block& block, std::int64_t a_size, std::int64_t b_size) {
  const auto [columns, rows, planes] = block.extent;
  if (is_worth_folding(columns, columns * rows * planes, block.operands[0].stride[0])) return false;
  const auto is_taken = [&](const Operand& input, std::int64_t size) {
    // Several strided rows may be a transposed input, which needs tiles.
    const std::int64_t stride = input.stride[0];
    return (stride == 0 || block.extent[1] == 1) && is_read_directly(stride, size);
  };
  const Operand& a = block.operands[1];
  const Operand& b = block.operands[2];
  if (a.stride[0] != a_size) return b.stride[0] == b_size && is_taken(a, a_size);
  return b.stride[0] == b_size || is_taken(b, b_size);
}

}  // namespace

bool run_broadcast_directly(const Path& path, const Context& context, const View& out,
                            const ConstView& a, const ConstView& b) {
  const std::size_t rank = std::max(a.shape().size(), b.shape().size());
  if (out.dtype() != path.result || out.shape().size() != rank) return false;
  const std::int64_t elements = count_if_plain(out);
  const AddressRange written = addresses_if_good(out, 0, elements);
  if (written.empty()) return false;
  std::int64_t bytes = written.bytes();
  for (const ConstView* input : {&a, &b}) {
    const AddressRange read = addresses_if_modest(*input);
    if (read.empty()) return false;
    const bool is_safe =
        read.is_apart_from(written) || (read == written && count_if_plain(out, *input) != 0);
    if (!is_safe) return false;
    bytes += read.bytes();
  }
  if (!is_small(bytes, path.work(bytes, elements), context)) return false;

  Block block;
  block.extent = {1, 1, 1};
  block.stream = false;
  block.operands[1] = {start_of(a), {}};
  block.operands[2] = {start_of(b), {}};
  if (!merge_into(block, out, a, b)) return false;
  block.operands[0] = {start_of(out), dense_strides(block.extent, size_of(out.dtype()))};
  if (!needs_no_staging(block, size_of(a.dtype()), size_of(b.dtype()))) return false;
  const DefaultFloatState float_state;
  path.loop(block);
  return true;
}

}  // namespace exactops
