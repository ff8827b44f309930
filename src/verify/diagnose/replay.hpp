// The results that a kernel gives if it walks its tensors in some other way.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "verify/diagnose/evidence.hpp"

namespace exactops::verify {

// Which element of a tensor goes with each flat position of the output.
struct Walk {
  // It has as many elements as the output, and is nearly always the output's own.
  Shape shape;
  Strides strides;
  // From one of the gather's planes to the next.
  std::int64_t plane_stride = 0;

  friend bool operator==(const Walk&, const Walk&) = default;
};

// A tensor, read at any offset from its first element.
class WalkedTensor {
 public:
  WalkedTensor(const ConstView& tensor, const Comparison& comparison);

  // The walk that a view of this shape and these strides calls for.
  [[nodiscard]] Walk walk_for(const Strides& strides) const;
  void set_walk(const Walk& walk);
  [[nodiscard]] const Walk& walk() const { return walk_; }

  [[nodiscard]] std::int64_t offset(std::int64_t position) const {
    std::int64_t offset = 0;
    for (std::size_t axis = axes_.size() - 1; axis > 0; --axis) {
      offset += position % axes_[axis].size * axes_[axis].stride;
      position /= axes_[axis].size;
    }
    return offset + position * axes_[0].stride;
  }

  // Nothing, if the offset lies outside the memory that may be read.
  [[nodiscard]] std::optional<Bits> load(std::int64_t offset) const {
    if (offset < lowest_ || offset > highest_ || (has_gaps_ && !is_element(offset))) return {};
    return type_.load(view.data(), offset);
  }

  // What the whole walk reads, if all of it may be read.
  [[nodiscard]] std::optional<ConstView> walked_view() const;
  // What `count` positions read from `position` on, `distance` further along, if it is evenly
  // spaced and may be read.
  [[nodiscard]] std::optional<ConstView> stretch(std::int64_t position, std::int64_t count,
                                                 std::int64_t distance) const;

  ConstView view;
  Walk right_walk;

 private:
  struct Axis {
    std::int64_t size;
    std::int64_t stride;
  };

  [[nodiscard]] bool is_element(std::int64_t offset) const;

  ElementType type_;
  Shape output_shape_;
  Walk walk_;
  // The walk's, with neighbours merged where they can be.
  std::vector<Axis> axes_;
  // The view's own, by falling magnitude of stride.
  std::vector<Axis> sorted_axes_;
  std::int64_t lowest_ = 0;
  std::int64_t highest_ = 0;
  bool has_gaps_ = false;
};

// Data that was taken from elsewhere.
struct Shift {
  static constexpr std::size_t results = most_arguments;
  // An input, or the results.
  std::size_t source = results;
  std::int64_t distance = 0;

  friend bool operator==(const Shift&, const Shift&) = default;
};

class Replay {
 public:
  enum class Outcome : std::uint8_t { agrees, differs, unknown };

  // With the right walks, and with arithmetic that has these faults.
  explicit Replay(const Evidence& evidence, Faults faults = {});

  // Whether the output holds what the walks and the shift give for one position. It is unknown if
  // they lead to memory that may not be read.
  [[nodiscard]] Outcome at(std::int64_t position, const Shift& shift = {}) const;

  // The first position from `begin` on that differs, or else the output's end.
  [[nodiscard]] std::int64_t first_difference(std::int64_t begin, const Shift& shift) const;
  [[nodiscard]] bool agrees_everywhere() const;

  std::vector<WalkedTensor> inputs;
  WalkedTensor output;

 private:
  [[nodiscard]] std::optional<Sample> predict(std::int64_t position, const Shift& shift) const;
  [[nodiscard]] bool block_agrees(std::int64_t begin, std::int64_t count, const Shift& shift) const;

  const Evidence& evidence_;
  const Comparison& comparison_;
  Faults faults_;
};

}  // namespace exactops::verify
