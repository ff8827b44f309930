#include "ops/mrope_direct.hpp"

#include <utility>

#include "loop/glance.hpp"
#include "loop/staging_plan.hpp"
#include "ops/mrope_columns.hpp"

namespace exactops {
namespace {

// A gather in three dimensions, the output's adjacent one first.
struct Gather {
  Extents extent{1, 1, 1};
  Operand out{};
  Operand time{};
  std::int64_t plane_stride = 0;
  std::int64_t element_size = 0;

  [[nodiscard]] Operand plane(std::size_t index) const {
    return {time.data + static_cast<std::int64_t>(index) * plane_stride, time.stride};
  }
};

// Whether two sets of strides agree wherever a stride is used.
bool agree(const Extents& extent, const Extents& a, const Extents& b) {
  for (std::size_t d = 0; d < block_rank; ++d) {
    if (extent[d] != 1 && a[d] != b[d]) return false;
  }
  return true;
}

bool select_along_rows(const Gather& gather, const Sections& sections, const Kernels& kernels) {
  const std::int64_t size = gather.element_size;
  const auto [columns, rows, batch] = gather.extent;
  if (gather.time.stride[0] != size || columns * size > Selector::capacity_bytes ||
      is_worth_folding(columns, columns * rows * batch, size)) {
    return false;
  }
  Selector selector(0, columns, sections, size);
  const Operand choice{selector.data(), {size, 0, 0}};
  kernels.select_plane[size_class(size)](
      {gather.extent, {gather.out, gather.time, gather.plane(1), gather.plane(2), choice}, false});
  return true;
}

bool copy_along_columns(const Gather& gather, const Sections& sections, const Kernels& kernels) {
  if (gather.time.stride[0] != gather.element_size) return false;
  const auto copy = [&](std::size_t plane, std::int64_t first, std::int64_t count) {
    if (plane == 0 && gather.time.data == gather.out.data) return;
    const auto every_third = [&](const Operand& all) {
      return Operand{all.row(first, 0),
                     {all.stride[0], mrope_planes * all.stride[1], all.stride[2]}};
    };
    kernels.copy[size_class(gather.element_size)](
        block_for_copy({gather.extent[0], count, gather.extent[2]}, every_third(gather.out),
                       every_third(gather.plane(plane))));
  };
  for_each_column_run(gather.extent[1], sections, copy);
  return true;
}

}  // namespace

bool gather_directly(const ConstView& x, const Sections& sections, const View& out,
                     const Context& context) {
  const std::size_t rank = out.shape().size();
  if (rank < 2 || rank > block_rank || x.shape().size() != rank + 1 ||
      x.shape()[0] != mrope_planes || x.dtype() != out.dtype() || !is_known(x.dtype()) ||
      (sections[0] | sections[1] | sections[2]) < 0) {
    return false;
  }
  const AddressRange read = addresses_if_modest(x);
  const AddressRange written = addresses_if_modest(out);
  if (read.empty() || written.empty() || !is_small((1 + mrope_planes) * written.bytes(), context)) {
    return false;
  }

  const std::int64_t size = size_of(x.dtype());
  Gather gather{.out = {start_of(out), {}},
                .time = {start_of(x), {}},
                .plane_stride = x.strides()[0] * size,
                .element_size = size};
  const bool along_rows = out.strides()[rank - 1] == 1;
  for (std::size_t back = 0; back < rank; ++back) {
    const std::size_t axis = rank - 1 - back;
    if (x.shape()[axis + 1] != out.shape()[axis]) return false;
    const std::size_t d = along_rows || back == 2 ? back : 1 - back;
    gather.extent[d] = out.shape()[axis];
    gather.out.stride[d] = out.strides()[axis] * size;
    gather.time.stride[d] = x.strides()[axis + 1] * size;
  }
  if (gather.out.stride[0] != size ||
      !agree(gather.extent, gather.out.stride, dense_strides(gather.extent, size))) {
    return false;
  }
  const bool in_place = x.data() == out.data() && gather.plane_stride >= written.bytes() &&
                        agree(gather.extent, gather.out.stride, gather.time.stride);
  if (!in_place && !read.is_apart_from(written)) return false;
  return (along_rows ? select_along_rows : copy_along_columns)(gather, sections, context.kernels);
}

}  // namespace exactops
