#include "verify/diagnose/wrong_strides.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/layout.hpp"
#include "verify/base/wording.hpp"
#include "verify/diagnose/replay.hpp"
#include "verify/diagnose/thresholds.hpp"

namespace exactops::verify {
namespace {

using Outcome = Replay::Outcome;
using Tensors = std::vector<WalkedTensor*>;

Strides dense_strides(const Shape& shape) {
  return ConstView(nullptr, DType::int8, shape).strides();
}

class StrideSearch {
 public:
  explicit StrideSearch(const Evidence& evidence)
      : evidence_(evidence),
        comparison_(evidence.comparison),
        shape_(comparison_.actual.shape()),
        steps_(dense_strides(shape_)),
        replay_(evidence) {
    for (WalkedTensor& input : replay_.inputs) tensors_.push_back(&input);
    tensors_.push_back(&replay_.output);
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      if (shape_[axis] > 1) axes_.push_back(axis);
    }
    // A long axis pins its stride down best.
    std::stable_sort(axes_.begin(), axes_.end(),
                     [&](std::size_t a, std::size_t b) { return shape_[a] > shape_[b]; });
  }

  std::optional<StridesFinding> find() {
    const bool is_dense = try_dense();
    if (!is_dense && !try_fitting() && !try_repeating() && !try_both_inputs()) return std::nullopt;
    std::vector<std::string> sentences;
    bool moves_whole_rows = !is_dense;
    for (std::size_t k = 0; k < tensors_.size(); ++k) {
      const Walk& used = tensors_[k]->walk();
      const Walk& right = tensors_[k]->right_walk;
      if (used == right) continue;
      sentences.push_back(describe(k));
      moves_whole_rows &= used.strides.back() == right.strides.back();
    }
    return StridesFinding{
        {&find_cause("wrong-strides"), evidence_.wrong.count, join(sentences, std::identity(), " "),
         margin_ < threshold::firm_factor * threshold::enough_bits},
        moves_whole_rows};
  }

 private:
  void reset() {
    for (WalkedTensor* tensor : tensors_) tensor->set_walk(tensor->right_walk);
  }

  // Whether the present walks give the whole output, with enough evidence. `cost` is the evidence
  // that it took to choose them.
  bool confirms(double cost) {
    double bits = 0;
    std::size_t known = 0;
    std::optional<Bits> previous;
    const bool moves_output = replay_.output.walk() != replay_.output.right_walk;
    for (const Sample& sample : evidence_.wrong_samples) {
      const Outcome outcome = replay_.at(sample.index);
      if (outcome == Outcome::differs) return false;
      if (outcome == Outcome::unknown) continue;
      ++known;
      const Bits value = moves_output ? sample.expected : sample.actual;
      if (value != previous) bits += moves_output ? evidence_.bits(value) : evidence_.bits(sample);
      previous = value;
    }
    margin_ = bits - cost;
    // An eye is so sparse that a walk which leaves its memory has little to refute it.
    const bool is_sparse = comparison_.signature->diagonal(shape_).has_value();
    if (is_sparse && !replay_.output.walked_view()) return false;
    return margin_ >= threshold::enough_bits &&
           threshold::walk_inside_memory.is_reached(known, evidence_.wrong_samples.size()) &&
           (!moves_output || is_one_to_one(replay_.output.walk())) && replay_.agrees_everywhere();
  }

  // A walk of the output must not visit an element twice, or it says nothing of those that it
  // misses.
  static bool is_one_to_one(const Walk& walk) {
    StrideSet strides;
    for (std::size_t axis = 0; axis < walk.shape.size(); ++axis) {
      strides.add(walk.shape[axis], walk.strides[axis]);
    }
    return !strides.may_overlap(1);
  }

  // Tries each set of the tensors as if they were dense.
  bool try_dense() {
    for (unsigned chosen = 1; chosen < 1U << tensors_.size(); ++chosen) {
      bool changes_all = true;
      for (std::size_t k = 0; k < tensors_.size(); ++k) {
        if ((chosen >> k & 1) == 0) continue;
        WalkedTensor& tensor = *tensors_[k];
        tensor.set_walk(tensor.walk_for(dense_strides(tensor.view.shape())));
        changes_all &= tensor.walk() != tensor.right_walk;
      }
      if (changes_all && confirms(0)) return true;
      reset();
    }
    return false;
  }

  // A broadcast input, indexed by position % its size or by position / the rest.
  bool try_repeating() {
    for (WalkedTensor* tensor : tensors_) {
      const std::int64_t size = tensor->view.element_count();
      if (size == 1 || size >= comparison_.elements) continue;
      const std::int64_t rest = comparison_.elements / size;
      for (const Walk& walk : {Walk{{rest, size}, {0, 1}}, Walk{{size, rest}, {1, 0}}}) {
        tensor->set_walk(walk);
        if (confirms(threshold::bits_to_choose_a_tensor)) return true;
      }
      reset();
    }
    return false;
  }

  // One mistake in the indexing that both inputs share, where their strides differ.
  bool try_both_inputs() {
    if (replay_.inputs.size() != 2) return false;
    const auto try_change = [&](auto change) {
      for (std::size_t k = 0; k < 2; ++k) {
        Walk walk = tensors_[k]->right_walk;
        change(walk, k);
        tensors_[k]->set_walk(walk);
      }
      if (confirms(threshold::bits_to_choose_a_shared_mistake)) return true;
      reset();
      return false;
    };
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      if (try_change([&](Walk& walk, std::size_t) { walk.strides[axis] = 0; }) ||
          try_change(
              [&](Walk& walk, std::size_t) { std::fill_n(walk.strides.begin(), axis + 1, 0); })) {
        return true;
      }
    }
    return try_change([&](Walk& walk, std::size_t) { walk.strides = steps_; }) ||
           try_change([&](Walk& walk, std::size_t k) { walk = tensors_[1 - k]->right_walk; }) ||
           try_change([&](Walk& walk, std::size_t k) {
             const std::int64_t size = tensors_[k]->view.element_count();
             walk = {{comparison_.elements / size, size}, {0, 1}};
           });
  }

  bool try_fitting() {
    // No strides move the first element.
    if (replay_.at(0) != Outcome::agrees) return false;
    std::vector<Tensors> groups{{tensors_.back()}};
    for (std::size_t k = 0; k + 1 < tensors_.size(); ++k) groups.push_back({tensors_[k]});
    if (replay_.inputs.size() == 2 && tensors_[0]->right_walk == tensors_[1]->right_walk) {
      groups.push_back({tensors_[0], tensors_[1]});
    }
    return std::any_of(groups.begin(), groups.end(), [&](const Tensors& group) {
      tries_left_ = threshold::most_strides_tried;
      confirmations_left_ = threshold::most_walks_confirmed;
      if (fit(group, group[0]->right_walk, 0, threshold::bits_to_choose_a_tensor)) return true;
      reset();
      return false;
    });
  }

  // The strides that kernels use by mistake, and then all small ones and those near the right one.
  [[nodiscard]] std::vector<std::int64_t> candidates(const WalkedTensor& tensor, std::size_t axis,
                                                     std::size_t& likely) const {
    const std::int64_t right = tensor.right_walk.strides[axis];
    std::vector<std::int64_t> strides{right};
    const auto add = [&](std::int64_t stride) {
      if (std::find(strides.begin(), strides.end(), stride) == strides.end()) {
        strides.push_back(stride);
      }
    };
    add(0);
    add(1);
    for (std::size_t other = 0; other < shape_.size(); ++other) {
      add(tensor.right_walk.strides[other]);
      add(shape_[other]);
      add(steps_[other]);
      add(comparison_.elements / steps_[other]);
    }
    likely = strides.size();
    const std::int64_t limit =
        std::min<std::int64_t>(2 * tensor.view.element_count(), threshold::largest_stride);
    for (std::int64_t stride = 2; stride <= limit; ++stride) strides.push_back(stride);
    constexpr std::int64_t reach = threshold::near_the_right_stride;
    for (std::int64_t near = std::max(right - reach, limit + 1); near <= right + reach; ++near) {
      strides.push_back(near);
    }
    return strides;
  }

  // Probes positions that move along the axis at `depth`, and along those that are fitted already.
  [[nodiscard]] bool holds_up_to(std::size_t depth) const {
    std::int64_t known = 0;
    for (std::int64_t probe = 0; probe < threshold::stride_probes; ++probe) {
      std::int64_t position = (1 + probe % (shape_[axes_[depth]] - 1)) * steps_[axes_[depth]];
      for (std::size_t earlier = 0; earlier < depth; ++earlier) {
        const std::size_t axis = axes_[earlier];
        position += (probe / static_cast<std::int64_t>(earlier + 1)) % shape_[axis] * steps_[axis];
      }
      const Outcome outcome = replay_.at(position);
      if (outcome == Outcome::differs || (probe == 0 && outcome == Outcome::unknown)) return false;
      known += outcome == Outcome::agrees ? 1 : 0;
    }
    return threshold::walk_inside_memory.is_reached(known, threshold::stride_probes);
  }

  bool fit(const Tensors& group, Walk walk, std::size_t depth, double cost) {
    if (depth == axes_.size()) {
      return walk != group[0]->right_walk && confirmations_left_-- > 0 && confirms(cost);
    }
    std::size_t likely = 0;
    const std::vector<std::int64_t> strides = candidates(*group[0], axes_[depth], likely);
    for (std::size_t i = 0; i < strides.size() && confirmations_left_ > 0 && --tries_left_ > 0;
         ++i) {
      walk.strides[axes_[depth]] = strides[i];
      for (WalkedTensor* tensor : group) tensor->set_walk(walk);
      if (i >= likely && shape_[axes_[depth]] < threshold::steps_to_fit_any_stride) break;
      const double choice = i == 0       ? 0
                            : i < likely ? threshold::bits_to_choose_a_likely_stride
                                         : threshold::bits_to_choose_any_stride;
      if (holds_up_to(depth) && fit(group, walk, depth + 1, cost + choice)) return true;
    }
    return false;
  }

  [[nodiscard]] std::string plain_words(const WalkedTensor& tensor) const {
    const Walk& used = tensor.walk();
    const Walk& right = tensor.right_walk;
    if (used == tensor.walk_for(dense_strides(tensor.view.shape()))) return "as if it were dense";
    std::vector<std::string> gained;
    std::vector<std::string> lost;
    const auto name = [&](std::size_t axis) -> std::string {
      if (shape_.size() != 2) return fmt::format("along axis {}", axis);
      return axis == 0 ? "down the columns" : "along the rows";
    };
    bool rises = axes_.size() > 1;
    std::int64_t previous = 0;
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      if (shape_[axis] == 1) continue;
      if (used.strides[axis] != 0 && right.strides[axis] == 0) gained.push_back(name(axis));
      if (used.strides[axis] == 0 && right.strides[axis] != 0) lost.push_back(name(axis));
      rises &= used.strides[axis] > previous;
      previous = used.strides[axis];
    }
    if (!gained.empty() && !lost.empty()) {
      return fmt::format("so that it runs {}, and not {}", join(gained), join(lost));
    }
    if (!gained.empty()) return fmt::format("as if it were not broadcast {}", join(gained));
    if (!lost.empty()) return fmt::format("as if it were broadcast {}", join(lost));
    return rises ? "as if it were transposed" : "with other steps";
  }

  [[nodiscard]] std::string describe(std::size_t k) const {
    const WalkedTensor& tensor = *tensors_[k];
    const std::string subject = k + 1 == tensors_.size()
                                    ? "The output was written"
                                    : fmt::format("{} was read", comparison_.source_name(k));
    const Walk& used = tensor.walk();
    const std::string right = bracketed(tensor.right_walk.strides);
    if (used.shape != shape_) {
      return fmt::format("{} at the flat position {} {}, and its strides are {}.", subject,
                         used.strides[0] == 0 ? "modulo" : "divided by", grouped(used.shape[1]),
                         right);
    }
    return fmt::format("{} {}: with strides {} over {}, where {} are right.", subject,
                       plain_words(tensor), bracketed(used.strides), bracketed(shape_), right);
  }

  const Evidence& evidence_;
  const Comparison& comparison_;
  Shape shape_;
  // From an index to a flat position.
  Strides steps_;
  Replay replay_;
  // The inputs, and then the output.
  Tensors tensors_;
  std::vector<std::size_t> axes_;
  int tries_left_ = 0;
  int confirmations_left_ = 0;
  double margin_ = 0;
};

}  // namespace

std::optional<StridesFinding> find_wrong_strides(const Evidence& evidence) {
  return evidence.copies_an_input() ? std::nullopt : StrideSearch(evidence).find();
}

}  // namespace exactops::verify
