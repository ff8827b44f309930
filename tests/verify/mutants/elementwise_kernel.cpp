#include <array>
#include <vector>

#include "kernels.hpp"

namespace exactops::testing {
namespace {

using Buffer = std::vector<std::uint64_t>;
using Offsets = std::vector<std::int64_t>;

// The mistakes of arithmetic on one path of the kernel: those named PATH:MISTAKE, and the plain
// ones.
Names mistakes_on(const Build& build, const Names& paths) {
  Names mistakes;
  for (const std::string& bug : build.bugs) {
    const std::size_t colon = bug.find(':');
    if (colon == std::string::npos ||
        std::count(paths.begin(), paths.end(), bug.substr(0, colon)) != 0) {
      mistakes.push_back(bug.substr(colon + 1));
    }
  }
  return mistakes;
}

// As PyTorch's is_contiguous, which passes over the axes of size 1.
bool is_dense(const ConstView& view) {
  const Strides dense = dense_strides(view.shape());
  for (std::size_t axis = 0; axis < dense.size(); ++axis) {
    if (view.shape()[axis] != 1 && view.strides()[axis] != dense[axis]) return false;
  }
  return true;
}

bool is_channels_last(const ConstView& view) {
  if (view.shape().size() != 4) return false;
  const auto channels_last = [](const Shape& list) {
    return Shape{list[0], list[2], list[3], list[1]};
  };
  return is_dense(
      {view.data(), view.dtype(), channels_last(view.shape()), channels_last(view.strides())});
}

class ElementwiseKernel {
 public:
  ElementwiseKernel(const verify::SweepCase& given, const Build& build)
      : given_(given),
        build_(build),
        shape_(given.output.shape()),
        elements_(given.output.element_count()),
        columns_(shape_.empty() ? 1 : shape_.back()),
        output_(given.output),
        body_(arithmetic("body")),
        tail_(arithmetic("tail")) {}

  void run() {
    if (elements_ == 0 && has("one-tile-even-if-empty")) output_.store(0, 0);
    if (elements_ == 0 || (shape_.empty() && has("rank-0-has-no-elements")) ||
        (elements_ < build_.cores && has("idle-below-one-element-a-core"))) {
      return;
    }
    if (has("clears-the-output-first")) {
      for (const std::int64_t offset : output_offsets(0, elements_)) output_.store(offset, 0);
    }
    const std::int64_t share =
        has("share-rounds-down")
            ? elements_ / build_.cores
            : round_up((elements_ + build_.cores - 1) / build_.cores, output_.block);
    const std::int64_t total = has("skips-the-last-element") ? elements_ - 1 : elements_;
    for (std::int64_t core = 0; core < build_.cores; ++core) {
      run_core(core * share, std::min(total, (core + 1) * share));
    }
    const ConstView& first = given_.inputs.front();
    if (has("squares-in-its-input") && first.data() == given_.inputs.back().data()) {
      for (std::int64_t i = 0; i < elements_; ++i) Memory(first).store(i, output_.load(i));
    }
  }

 private:
  [[nodiscard]] bool has(std::string_view bug) const { return build_.has(bug); }

  [[nodiscard]] Arithmetic arithmetic(const std::string& path) const {
    const std::int64_t least =
        std::min(given_.inputs.front().element_count(), given_.inputs.back().element_count());
    const char* const operands = least == elements_ ? "equal" : least == 1 ? "scalar" : "broadcast";
    return {given_.operation.op, given_.inputs.front().dtype(), given_.inputs.back().dtype(),
            given_.output.dtype(), mistakes_on(build_, {path, operands})};
  }

  void run_core(std::int64_t begin, std::int64_t end) {
    std::int64_t tiles = (end - begin + build_.tile - 1) / build_.tile;
    if (has("skips-the-partial-tile")) tiles = (end - begin) / build_.tile;
    if (has("takes-a-full-last-tile-for-empty") && (end - begin) % build_.tile == 0) --tiles;
    if (has("does-not-drain-the-pipeline") && tiles > 2) --tiles;
    if (has("counts-tiles-in-8-bits")) tiles %= 256;
    for (std::int64_t tile = 0; tile < tiles; ++tile) {
      const std::int64_t start = begin + tile * build_.tile;
      std::int64_t count = std::min(build_.tile, end - start);
      if (has("skips-the-last-tile") && start + count == elements_ && start != 0) return;
      if (has("recomputes-a-whole-last-block") && count % output_.block != 0 &&
          start + count > output_.block) {
        run_tile(begin, start, count - count % output_.block);
        return run_tile(begin, start + count - output_.block, output_.block);
      }
      if (has("skips-the-partial-block")) count -= count % output_.block;
      if (has("stores-whole-blocks")) count = round_up(count, output_.block);
      if (has("stores-whole-tiles")) count = build_.tile;
      if (has("mask-is-off-by-one") && count < build_.tile) ++count;
      run_tile(begin, start, count);
    }
  }

  void run_tile(std::int64_t core_start, std::int64_t start, std::int64_t count) {
    std::array<Buffer, 3> operands;
    for (std::size_t k = 0; k < given_.inputs.size(); ++k) {
      const Memory input(given_.inputs[k]);
      const Offsets offsets = input_offsets(k, source_of(k, core_start, start, count), count);
      for (const std::int64_t offset : offsets) operands[k].push_back(input.load(offset));
      if (has("loads-its-tail-unmasked") && count % input.block != 0)
        input.touch(offsets.back() + 1);
      if (has("loads-one-element-early")) input.touch(offsets.front() - 1);
      const bool is_scratch = has("squares-y-in-place") ||
                              (has("pads-the-tail-in-its-input") && count % input.block != 0);
      if (is_scratch && k == 0) input.store(offsets.back(), operands[k].back() ^ 0x100);
    }
    const Offsets offsets = output_offsets(start, count);
    const std::int64_t stored =
        has("takes-a-count-for-bytes") ? count / size_of(given_.output.dtype()) : count;
    const bool skips_zeros = has("stores-no-zeros");
    for (std::size_t i = 0; static_cast<std::int64_t>(i) < stored; ++i) {
      const bool is_tail = static_cast<std::int64_t>(i) >= count - count % output_.block;
      const std::uint64_t result =
          build_.other != nullptr
              ? compute_other(operands, i)
              : (is_tail ? tail_ : body_)(operands[0][i], operands[given_.inputs.size() - 1][i]);
      if (result != 0 || !skips_zeros) output_.store(offsets[i], result);
    }
    const bool has_padding = shape_.size() > 1 && *(shape_.end() - 2) > 1 &&
                             *(given_.output.strides().end() - 2) > columns_;
    if (has("clears-the-padding") && start == 0 && has_padding) output_.store(columns_, 0);
  }

  [[nodiscard]] std::uint32_t compute_other(const std::array<Buffer, 3>& operands,
                                            std::size_t i) const {
    Operands values{};
    for (std::size_t k = 0; k < given_.inputs.size(); ++k)
      values[k] = std::bit_cast<float>(static_cast<std::uint32_t>(operands[k][i]));
    return std::bit_cast<std::uint32_t>(static_cast<float>(build_.other->formula(values)));
  }

  // The position from which an input's tile is loaded.
  [[nodiscard]] std::int64_t source_of(std::size_t k, std::int64_t core_start, std::int64_t start,
                                       std::int64_t count) const {
    const bool is_last = k + 1 == given_.inputs.size();
    if (has("rereads-its-first-tile")) return core_start;
    if (has("forgets-the-core-in-one-input") && is_last) return start - core_start;
    if (has("computes-on-a-stale-buffer") && is_last)
      return std::max(core_start, start - build_.tile);
    if (has("loads-the-tail-as-a-whole-tile") && start != core_start)
      return start + count - build_.tile;
    return start;
  }

  [[nodiscard]] Strides input_strides(std::size_t k) const {
    const ConstView& input = given_.inputs[k];
    Strides own = input.strides();
    const bool is_last = k + 1 == given_.inputs.size();
    if (has("takes-its-input-as-dense")) own = dense_strides(input.shape());
    if (has("takes-channels-last-as-dense") && is_channels_last(input))
      own = dense_strides(input.shape());
    // It takes a dense tensor as a matrix, whose row pitch is the stride before the last.
    if (has("trusts-the-stride-of-a-unit-axis") && own.size() == 3 && is_dense(input))
      own[0] = own[1] * input.shape()[1];
    if (has("shares-the-first-strides") && input.shape() == given_.inputs[0].shape())
      own = given_.inputs[0].strides();
    if (has("drops-the-signs-of-strides"))
      std::transform(own.begin(), own.end(), own.begin(), [](auto s) { return std::abs(s); });
    Strides strides = shape_;
    const std::size_t missing = shape_.size() - input.shape().size();
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      strides[axis] =
          axis < missing || input.shape()[axis - missing] == 1 ? 0 : own[axis - missing];
      if (has("knows-only-four-axes") && axis + 4 < shape_.size() && input.shape() != shape_)
        strides[axis] = 0;
    }
    if (has("aligns-shapes-on-the-left") && is_last && missing == 1 && shape_.size() == 2 &&
        strides[1] != 0)
      return {1, 0};
    return strides;
  }

  [[nodiscard]] Offsets walk(std::int64_t start, std::int64_t count, const Strides& strides) const {
    Offsets offsets;
    const std::int64_t step = strides.empty() ? 1 : strides.back();
    for (std::int64_t position = start, column = start % columns_; position < start + count;
         ++position) {
      const bool is_next = position >= elements_ || (column != 0 && position != start);
      offsets.push_back(is_next ? offsets.back() + (position >= elements_ ? 1 : step)
                                : offset_of(position, shape_, strides));
      column = column + 1 == columns_ ? 0 : column + 1;
    }
    return offsets;
  }

  [[nodiscard]] Offsets input_offsets(std::size_t k, std::int64_t start, std::int64_t count) const {
    const Memory input(given_.inputs[k]);
    const std::int64_t size = given_.inputs[k].element_count();
    Offsets offsets = walk(start, count, input_strides(k));
    const auto change = [&](bool applies, auto offset_for) {
      for (std::size_t i = 0; applies && i < offsets.size(); ++i) {
        offsets[i] = offset_for(start + static_cast<std::int64_t>(i), offsets[i]);
      }
    };
    change(has("wraps-its-index-at-2^16"), [](auto, auto offset) { return offset & 0xFFFF; });
    change(has("keeps-offsets-in-int32"),
           [](auto, auto offset) { return static_cast<std::int32_t>(offset); });
    change(has("keeps-offsets-in-uint32"),
           [](auto, auto offset) { return static_cast<std::uint32_t>(offset); });
    // A tile of 1,024 rows is sized for widths rounded down to 64, so its last rows wrap around.
    change(has("tile-overflows-at-widths-65-to-127") && shape_.size() > 1 && columns_ > 64 &&
               columns_ < 128,
           [&](auto position, auto offset) {
             return position / columns_ >= 1024 ? offset % (1024 * columns_) : offset;
           });
    // A grid covers 512 by 512 elements, and its later passes forget how many rows came before.
    change(has("second-pass-starts-at-row-0") && shape_.size() == 2 && columns_ > 512,
           [&](auto, auto offset) { return offset % (512 * columns_); });
    change(has("aligns-its-input-down"),
           [&](auto, auto offset) { return offset - input.misalignment(); });
    change(has("aligns-each-row-down") && k == 0 && size == elements_,
           [&](auto position, auto offset) {
             return offset - (position - position % columns_) % input.block;
           });
    change(has("broadcasts-by-modulo"), [&](auto position, auto) { return position % size; });
    change(has("broadcasts-only-b") && k == 0, [](auto position, auto) { return position; });
    return offsets;
  }

  [[nodiscard]] Offsets output_offsets(std::int64_t start, std::int64_t count) const {
    if (has("stores-transposed") && shape_.size() == 2) return walk(start, count, {1, shape_[0]});
    return walk(start, count,
                has("takes-its-output-as-dense") ? dense_strides(shape_) : given_.output.strides());
  }

  const verify::SweepCase& given_;
  const Build& build_;
  Shape shape_;
  std::int64_t elements_;
  std::int64_t columns_;
  Memory output_;
  // For whole blocks, and for the elements after them.
  Arithmetic body_;
  Arithmetic tail_;
};

}  // namespace

void run_elementwise(const verify::SweepCase& given, const Build& build) {
  ElementwiseKernel(given, build).run();
}

}  // namespace exactops::testing
