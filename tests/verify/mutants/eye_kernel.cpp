#include "kernels.hpp"

namespace exactops::testing {

void run_eye(const verify::SweepCase& given, const Build& build) {
  const Shape& shape = given.output.shape();
  const std::int64_t elements = given.output.element_count();
  if (elements == 0) return;
  const Memory output(given.output);
  const auto store = [&](std::int64_t position, std::uint64_t bits) {
    output.store(
        position < elements ? offset_of(position, shape, given.output.strides()) : position, bits);
  };
  const bool clears = given.operation.op == verify::Operator::eye
                          ? !build.has("diagonal-only")
                          : build.has("clears-the-output-first");
  const std::int64_t cleared = build.has("skips-the-partial-block")
                                   ? elements - elements % output.block
                               : build.has("stores-whole-blocks") ? round_up(elements, output.block)
                                                                  : elements;
  for (std::int64_t position = 0; clears && position < cleared; ++position) store(position, 0);

  const std::int64_t rows = *(shape.end() - 2);
  const std::int64_t columns = shape.back();
  const std::int64_t offset =
      build.has("negates-the-offset") ? -given.operation.offset : given.operation.offset;
  std::int64_t length = std::min(rows + std::min<std::int64_t>(offset, 0),
                                 columns - std::max<std::int64_t>(offset, 0));
  if (build.has("runs-down-every-row")) length = std::min(rows, columns + 8);
  if (build.has("share-rounds-down")) length -= length % build.cores;
  if (build.has("keeps-its-offset-in-16-bits") && offset != static_cast<std::int16_t>(offset))
    length = 0;
  // A grid has 2,048 threads, and its second pass starts one element late.
  const std::int64_t skipped = build.has("second-pass-starts-late") ? 2048 : -1;
  // The step is kept small enough for the guard.
  const std::int64_t step = build.has("steps-by-the-rows") && rows < 128 ? rows + 1 : columns + 1;
  const DType dtype = given.output.dtype();
  const std::uint64_t one =
      dtype <= DType::int64 || build.has("stores-the-integer-1") ? 1 : encode(dtype, 1);
  const std::int64_t end = build.has("forgets-the-batch") ? rows * columns : elements;
  for (std::int64_t matrix = 0; matrix < end; matrix += rows * columns) {
    for (std::int64_t i = 0; i < length; ++i) {
      if (i != skipped) store(matrix + (offset < 0 ? -offset * columns : offset) + i * step, one);
    }
  }
}

}  // namespace exactops::testing
