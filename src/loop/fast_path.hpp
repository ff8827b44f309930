// The fast path: a small call that is a single Block needs no nest, no threads and no buffers. The
// call has been validated, and its output is not empty.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "loop/input.hpp"
#include "loop/plan.hpp"
#include "loop/tile_plan.hpp"

namespace exactops {

// Whether the call is small, and reads no input that it may have overwritten.
template <class... Inputs>
[[gnu::always_inline]] inline bool suits_fast_path(const Path& path, const Context& context,
                                                   const View& out, const Inputs&... inputs) {
  const Inspection& written = inspect(out);
  // This keeps the sum from overflowing.
  if ((bytes_in(written.addresses) | ... | bytes_in(inputs.addresses)) >= small_call_bytes) {
    return false;
  }
  const std::int64_t bytes = (bytes_in(written.addresses) + ... + bytes_in(inputs.addresses));
  return is_small(bytes, path.work(bytes, bytes_in(written.addresses), written.elements),
                  context) &&
         !(may_be_overwritten(inputs, out) || ...);
}

// One contiguous row of each operand.
template <class... Operands>
[[gnu::always_inline]] inline void start_block(Block& block, std::int64_t columns,
                                               const Operands&... operands) {
  block.extent = {columns, 1, 1};
  block.stream = false;
  std::size_t index = 0;
  ((block.operands[index++] = {operands.data, {operands.element_size(), 0, 0}}), ...);
}

// Whether all are valid, contiguous, tiny and of one shape, and each input is the output or lies
// apart from it. Such a call is one row. This test needs no validation before it.
template <class... Views>
[[gnu::always_inline]] inline bool is_tiny_row(const View& out, const Views&... inputs) {
  const Inspection& written = inspect(out);
  const auto is_safe = [&to = written.addresses](const AddressRange& from) {
    return are_disjoint(from, to) || (from.begin == to.begin && from.end == to.end);
  };
  return written.tiny_shape != 0 && ((inspect(inputs).tiny_shape == written.tiny_shape) && ...) &&
         (is_safe(inspect(inputs).addresses) && ...);
}

// Fills in a Block with the axes in their order, merging neighbours where every operand allows it.
// `KeepColumns` exempts the last axis. Returns false if more are left than a Block has.
template <bool KeepColumns, class... Inputs>
[[gnu::always_inline]] inline bool merge_axes(Block& block, const Input& out,
                                              const Inputs&... inputs) {
  constexpr std::size_t count = 1 + sizeof...(Inputs);
  const Shape& shape = out.view.shape();
  start_block(block, 1, out, inputs...);
  std::size_t rank = 0;
  for (std::size_t back = 0; back < shape.size(); ++back) {
    const std::int64_t size = shape[shape.size() - 1 - back];
    if (size == 1) {
      if (KeepColumns && back == 0) ++rank;
      continue;
    }
    const std::array stride{out.stride(back), inputs.stride(back)...};
    bool merges = rank > (KeepColumns ? 1 : 0);
    for (std::size_t i = 0; merges && i < count; ++i) {
      merges = stride[i] == block.operands[i].stride[rank - 1] * block.extent[rank - 1];
    }
    if (!merges) {
      if (rank == block_rank) return false;
      for (std::size_t i = 0; i < count; ++i) block.operands[i].stride[rank] = stride[i];
      ++rank;
    }
    block.extent[rank - 1] *= size;
  }
  return true;
}

// Whether the engine would join a Block's rows into long ones.
inline bool is_better_joined(const Block& block, std::size_t operands) {
  const auto is_joinable = [&](const Operand& of) {
    return of.stride[1] == 0 || of.stride[1] == block.extent[0] * of.stride[0];
  };
  return is_worth_repeating_rows(block.extent[0] * block.operands[0].stride[0], block.extent[1],
                                 operands) &&
         std::all_of(block.operands.data(), block.operands.data() + operands, is_joinable);
}

// Whether a microkernel is quick on a Block of these inputs as it is.
template <class... Inputs>
[[gnu::always_inline]] inline bool needs_no_buffers(const Block& block, const View& out,
                                                    const Inputs&... inputs) {
  const std::int64_t size = info(out.dtype()).size;
  if (block.operands[0].stride[0] != size ||
      is_worth_coalescing(block.extent[0], inspect(out).elements, size)) {
    return false;
  }
  // One input of two may be other than contiguous.
  bool has_exception = sizeof...(Inputs) != 2;
  std::size_t operand = 0;
  const auto is_direct = [&](std::int64_t input_size) {
    const std::int64_t stride = block.operands[++operand].stride[0];
    // Several strided rows may be a transposed input, which needs tiles.
    return stride == input_size ||
           (!std::exchange(has_exception, true) && (stride == 0 || block.extent[1] == 1) &&
            is_read_directly(stride, input_size));
  };
  return (is_direct(inputs.element_size()) && ...);
}

// Not inlined, so that the simplest calls stay short.
template <class... Views>
[[gnu::noinline]] bool plan_merged_block(Block& block, const View& out, const Views&... inputs) {
  return merge_axes<false>(block, Input(out), Input(inputs)...) &&
         needs_no_buffers(block, out, Input(inputs)...) &&
         !is_better_joined(block, 1 + sizeof...(Views));
}

// Plans an elementwise call as one Block. Returns false if it needs the engine.
template <class... Views>
[[gnu::always_inline]] inline bool plan_fast_path(Block& block, const Path& path,
                                                  const Context& context, const View& out,
                                                  const Views&... inputs) {
  if (!suits_fast_path(path, context, out, Input(inputs)...)) return false;
  const std::int64_t elements = inspect(out).elements;
  if (inspect(out).contiguous &&
      ((inspect(inputs).contiguous && inspect(inputs).elements == elements) && ...)) [[likely]] {
    // Every axis would merge.
    start_block(block, elements, Input(out), Input(inputs)...);
    return true;
  }
  return plan_merged_block(block, out, inputs...);
}

}  // namespace exactops
