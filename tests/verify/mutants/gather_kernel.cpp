#include <utility>

#include "kernels.hpp"

namespace exactops::testing {
namespace {

std::vector<std::int64_t> planes_of_columns(Sections sections, std::int64_t columns,
                                            const Build& build) {
  if (build.has("swaps-h-and-w")) std::swap(sections[1], sections[2]);
  if (build.has("has-its-sections-built-in")) sections = {24, 20, 20};
  if (build.has("reads-only-the-time-plane")) sections = {1, 0, 0};
  if (build.has("ignored-section-bounds")) sections = {0, columns, columns};
  const std::int64_t factor = build.has("forgets-the-factor-3") ? 1 : 3;
  const std::int64_t slack = build.has("bound-is-inclusive") ? 1 : 0;
  const std::int64_t period = build.has("counts-columns-within-a-tile") ? build.tile : columns;
  const bool is_chunked = build.has("chunked-sections");
  const auto [time, height, width] = sections;
  std::vector<std::int64_t> planes;
  for (std::int64_t column = 0; column < columns; ++column) {
    const std::int64_t d = column % period;
    const bool is_within = d < factor * (sections[static_cast<std::size_t>(d % 3)] + slack);
    const std::int64_t block = d < time || d >= time + height + width ? 0
                               : d < time + height                    ? 1
                                                                      : 2;
    planes.push_back(is_chunked ? block : is_within ? d % 3 : 0);
  }
  return planes;
}

}  // namespace

void run_gather(const verify::SweepCase& given, const Build& build) {
  const Shape& shape = given.output.shape();
  if (given.output.element_count() == 0) return;
  const std::int64_t columns = shape.back();
  const std::int64_t rows = given.output.element_count() / columns;
  const Memory input(given.inputs[0]);
  const Memory output(given.output);
  Strides strides = given.inputs[0].strides();
  if (build.has("takes-its-input-as-dense")) strides = dense_strides(given.inputs[0].shape());
  if (build.has("forgets-the-batch") && shape.size() > 2) strides[1] = 0;
  const bool has_one_token = shape.size() == 3 && shape[1] == 1;
  if (build.has("one-token-path-forgets-the-batch") && has_one_token) strides[1] = 0;
  const bool overflows =
      build.has("tile-overflows-at-widths-65-to-127") && columns > 64 && columns < 128;
  const std::int64_t stored = build.has("skips-the-partial-block")
                                  ? columns - columns % output.block
                              : build.has("stores-whole-blocks") ? round_up(columns, output.block)
                                                                 : columns;
  const std::vector<std::int64_t> planes =
      planes_of_columns(given.operation.sections, stored, build);
  const std::int64_t share =
      build.has("share-rounds-down") ? rows / build.cores : (rows + build.cores - 1) / build.cores;
  const bool quiets_nans = build.has("copies-through-a-float-register");

  for (std::int64_t row = 0; row < std::min(rows, share * build.cores); ++row) {
    const std::int64_t source = build.has("forgets-the-core") ? row % share
                                : overflows                   ? row % 2048
                                                              : row;
    const std::int64_t from = offset_of(source * columns, shape, strides);
    const std::int64_t to = offset_of(row * columns, shape, given.output.strides());
    for (std::int64_t column = 0; column < stored; ++column) {
      std::uint64_t bits = input.load(from + planes[static_cast<std::size_t>(column)] * strides[0] +
                                      column * strides.back());
      if (quiets_nans && (bits & 0x7FFF) > 0x7C00) bits |= 0x200;
      output.store(to + column * given.output.strides().back(), bits);
    }
  }
}

}  // namespace exactops::testing
