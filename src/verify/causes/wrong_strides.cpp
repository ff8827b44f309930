// wrong-strides: an input or the output was walked with other strides than its own.
#include <algorithm>
#include <cmath>

#include "verify/base/wording.hpp"
#include "verify/causes/causes.hpp"
#include "verify/causes/diagonal_step.hpp"
#include "verify/diagnose/replay.hpp"

namespace exactops::verify {
namespace {

using Match = Replay::Match;
using Fit = std::optional<Significance>;

// Every stride up to this is tried, and so is every one that near to the right one.
constexpr std::int64_t largest_stride = 4096;
// The elements on which a stride is tried before the whole output is.
constexpr std::int64_t probes_per_axis = 48;
// This ends the search on data that many strides fit, such as a constant.
constexpr int most_walks_tried = 64;

class StrideSearch {
 public:
  StrideSearch(const Comparison& comparison, Replay& replay)
      : replay_(replay),
        shape_(comparison.actual.shape()),
        steps_(ConstView(nullptr, DType::int8, shape_).strides()) {
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      if (shape_[axis] > 1) axes_.push_back(axis);
    }
    // A long axis pins its stride down best.
    std::ranges::stable_sort(axes_, std::greater(), [&](std::size_t axis) { return shape_[axis]; });
  }

  // Leaves the walks that fit in the replay.
  Fit run() {
    if (Fit fit = replay_.try_on_each(&WalkedTensor::dense_walk)) return fit;
    std::vector<std::size_t> tensors = replay_.sources();
    tensors.insert(tensors.begin(), replay_.output());
    // No stride moves the first element.
    if (replay_.test({{0}})[0] != Match::agrees) return std::nullopt;
    for (const std::size_t tensor : tensors) {
      walks_left_ = most_walks_tried;
      const double cost = std::log2(static_cast<double>(tensors.size()));
      if (Fit fit = fit_axis(tensor, replay_.tensors[tensor].right_walk, 0, cost)) return fit;
      replay_.reset_walks();
    }
    return replay_.sources().size() > 2 ? try_broadcast_mistakes() : std::nullopt;
  }

 private:
  // Mistakes in the indexing that several inputs can share, though their strides differ.
  Fit try_broadcast_mistakes() {
    const std::int64_t elements = shape_.element_count();
    std::vector<std::function<Walk(const WalkedTensor&)>> mistakes;
    // An input is indexed by the flat position modulo its size, or divided by the rest.
    for (const bool is_modulo : {true, false}) {
      mistakes.emplace_back([=](const WalkedTensor& input) {
        const std::int64_t size = input.view.element_count();
        if (size == 1 || size == elements) return input.right_walk;
        return is_modulo ? Walk{{elements / size, size}, {0, 1}}
                         : Walk{{size, elements / size}, {1, 0}};
      });
    }
    // It gets the strides of another input, or of the results.
    for (const std::size_t other : replay_.sources()) {
      mistakes.emplace_back(
          [&, other](const WalkedTensor&) { return replay_.tensors[other].right_walk; });
    }
    // The axes up to some axis are left out.
    for (const std::size_t axis : axes_) {
      mistakes.emplace_back([axis](const WalkedTensor& input) {
        Walk walk = input.right_walk;
        std::fill_n(walk.strides.begin(), axis + 1, 0);
        return walk;
      });
    }
    for (const auto& mistake : mistakes) {
      Fit fit = replay_.try_on_each([&](const WalkedTensor& tensor) {
        const bool is_input = &tensor < &replay_.tensors[replay_.results()];
        return is_input ? mistake(tensor) : tensor.right_walk;
      });
      if (!fit) continue;
      fit->add(-std::log2(static_cast<double>(mistakes.size())));
      return fit;
    }
    return std::nullopt;
  }

  // The right stride, then those that kernels use by mistake, and then any.
  [[nodiscard]] std::vector<std::int64_t> candidates(const WalkedTensor& tensor,
                                                     std::size_t axis) const {
    const std::int64_t right = tensor.right_walk.strides[axis];
    std::vector<std::int64_t> strides;
    const auto add = [&](std::int64_t stride) {
      if (std::ranges::count(strides, stride) == 0) strides.push_back(stride);
    };
    for (const std::int64_t stride : {right, std::int64_t{0}, std::int64_t{1}, -right}) add(stride);
    for (std::size_t other = 0; other < shape_.size(); ++other) {
      add(tensor.right_walk.strides[other]);
      add(shape_[other]);
      add(steps_[other]);
      add(shape_.element_count() / steps_[other]);
    }
    // With only two rows, any displacement of the second would look like a stride.
    if (shape_[axis] == 2) return strides;
    const std::int64_t limit = std::min(2 * tensor.view.element_count(), largest_stride);
    for (std::int64_t stride = 2; stride <= limit; ++stride) strides.push_back(stride);
    for (std::int64_t near = std::max(right - limit, limit + 1); near <= right + limit; ++near) {
      strides.push_back(near);
    }
    return strides;
  }

  // The indices of the strides that hold along the axis at `depth`, whose stride is 0 in the
  // tensor's present walk, and along the axes that are fitted already.
  [[nodiscard]] std::vector<std::size_t> agreeing(const std::vector<std::int64_t>& strides,
                                                  std::size_t tensor, std::size_t depth) const {
    std::vector<std::size_t> kept(strides.size());
    std::iota(kept.begin(), kept.end(), 0);
    for (std::int64_t probe = 0; probe < probes_per_axis && !kept.empty(); ++probe) {
      const std::int64_t index = 1 + probe % (shape_[axes_[depth]] - 1);
      std::int64_t position = index * steps_[axes_[depth]];
      for (std::size_t earlier = 0; earlier < depth; ++earlier) {
        const std::size_t axis = axes_[earlier];
        position += probe / static_cast<std::int64_t>(earlier + 1) % shape_[axis] * steps_[axis];
      }
      std::vector<Replay::Probe> probes;
      for (const std::size_t i : kept) probes.push_back({position, {tensor, strides[i] * index}});
      const std::vector<Match> matches = replay_.test(probes);
      auto next = matches.begin();
      std::erase_if(kept, [&](std::size_t) {
        const Match match = *next++;
        return match == Match::differs || (probe == 0 && match == Match::unknown);
      });
    }
    return kept;
  }

  Fit fit_axis(std::size_t index, Walk walk, std::size_t depth, double cost) {
    WalkedTensor& tensor = replay_.tensors[index];
    if (depth == axes_.size()) {
      tensor.set_walk(walk);
      return tensor.is_misread() ? replay_.weigh_walks(cost) : std::nullopt;
    }
    const std::vector<std::int64_t> strides = candidates(tensor, axes_[depth]);
    walk.strides[axes_[depth]] = 0;
    tensor.set_walk(walk);
    for (const std::size_t i : agreeing(strides, index, depth)) {
      if (walks_left_-- <= 0) break;
      walk.strides[axes_[depth]] = strides[i];
      const double choice = std::log2(static_cast<double>(i + 1));
      if (Fit fit = fit_axis(index, walk, depth + 1, cost + choice)) return fit;
    }
    return std::nullopt;
  }

  Replay& replay_;
  Shape shape_;
  // From an index to a flat position.
  Strides steps_;
  // Those that are longer than 1.
  std::vector<std::size_t> axes_;
  int walks_left_ = 0;
};

std::string name_the_mistake(const WalkedTensor& tensor) {
  const Walk& used = tensor.walk();
  const Walk& right = tensor.right_walk;
  if (used == tensor.dense_walk()) return "as if it were dense";
  std::vector<std::string> gained;
  std::vector<std::string> lost;
  std::vector<std::int64_t> strides;
  for (std::size_t axis = 0; axis < used.shape.size(); ++axis) {
    if (used.shape[axis] == 1) continue;
    const std::string name = used.shape.size() != 2 ? fmt::format("along axis {}", axis)
                             : axis == 0            ? "down the columns"
                                                    : "along the rows";
    if (used.strides[axis] != 0 && right.strides[axis] == 0) gained.push_back(name);
    if (used.strides[axis] == 0 && right.strides[axis] != 0) lost.push_back(name);
    strides.push_back(used.strides[axis]);
  }
  if (!gained.empty() && !lost.empty()) {
    return fmt::format("so that it runs {}, and not {}", join(gained), join(lost));
  }
  if (!gained.empty()) return fmt::format("as if it were not broadcast {}", join(gained));
  if (!lost.empty()) return fmt::format("as if it were broadcast {}", join(lost));
  const bool rises = strides.size() > 1 && strides[0] > 0 && std::ranges::is_sorted(strides);
  return rises ? "as if it were transposed" : "with other steps";
}

std::string describe_walk(const WalkedTensor& tensor) {
  const Walk& used = tensor.walk();
  const std::string right = bracketed(tensor.right_walk.strides);
  if (used.shape != tensor.right_walk.shape) {
    return fmt::format("at the flat position {} {}, though its strides are {}",
                       used.strides[0] == 0 ? "modulo" : "divided by", grouped(used.shape[1]),
                       right);
  }
  return fmt::format("{}: with strides {} over {}, where {} are right", name_the_mistake(tensor),
                     bracketed(used.strides), bracketed(used.shape), right);
}

}  // namespace

std::optional<Prediction> predict_wrong_strides(const Cause& cause, const WrongOutput& output,
                                                const Unexplained& unexplained) {
  const Comparison& comparison = output.comparison;
  // Strides act on the whole output, so no other cause may have taken a part of it but arithmetic.
  if (unexplained.elements.count() != output.wrong.elements.count() && unexplained.faults.empty()) {
    return std::nullopt;
  }
  Replay replay(output, unexplained);
  Fit fit;
  if (comparison.signature->diagonal(comparison.actual.shape())) {
    if (auto step = predict_diagonal_step(cause, output)) return step;
    // An eye is so sparse that many strides would fit it.
    fit = replay.try_on_each(&WalkedTensor::dense_walk);
  } else if (may_be_from_elsewhere(output, unexplained)) {
    fit = StrideSearch(comparison, replay).run();
  }
  if (!fit) return std::nullopt;
  return {{replay.evidence_for(cause, *fit, replay.describe_misread(describe_walk))}};
}

}  // namespace exactops::verify
