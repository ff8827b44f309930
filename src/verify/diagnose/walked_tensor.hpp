// A tensor as a faulty kernel may address it: with other strides, or from another origin.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <exactops/tensor.hpp>

#include "verify/base/element.hpp"

namespace exactops::verify {

// The offset, in elements, that goes with each row-major position.
struct Walk {
  Shape shape;
  Strides strides;
  std::int64_t origin = 0;
  // From one of the gather's planes to the next.
  std::int64_t plane_stride = 0;

  friend bool operator==(const Walk&, const Walk&) = default;
};

class WalkedTensor {
 public:
  using Buffers = std::span<const std::span<const std::byte>>;

  // Positions count the elements of `over`, to which the tensor is broadcast. If one of the
  // `buffers` holds the tensor, all of that buffer may be read. Otherwise only its elements may.
  WalkedTensor(std::string tensor_name, const ConstView& tensor, const Shape& over,
               Buffers buffers);

  // The walk that is right for a view of this tensor's shape with these strides.
  [[nodiscard]] Walk walk_for(const Strides& strides) const;
  [[nodiscard]] Walk dense_walk() const;
  void set_walk(const Walk& walk);
  [[nodiscard]] const Walk& walk() const { return walk_; }
  [[nodiscard]] bool is_misread() const { return walk_ != right_walk; }

  [[nodiscard]] std::int64_t offset(std::int64_t position) const {
    std::int64_t offset = walk_.origin;
    for (std::size_t axis = axes_.size() - 1; axis > 0; --axis) {
      offset += position % axes_[axis].size * axes_[axis].stride;
      position /= axes_[axis].size;
    }
    return offset + position * axes_[0].stride;
  }

  // Returns nothing if the offset lies outside the memory that may be read.
  [[nodiscard]] std::optional<Bits> load(std::int64_t offset) const {
    if (offset < lowest || offset > highest || (has_gaps_ && !is_element(offset))) return {};
    return type.load(view.data(), offset);
  }

  // All that the walk reads. Returns nothing if some of it may not be read.
  [[nodiscard]] std::optional<Tensor> gather() const;

  std::string name;
  ConstView view;
  ElementType type;
  Walk right_walk;
  // The range of offsets that may be read.
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  bool is_in_buffer = false;

 private:
  struct Axis {
    std::int64_t size;
    std::int64_t stride;
  };

  [[nodiscard]] bool is_element(std::int64_t offset) const;

  Shape over_;
  Walk walk_;
  // The walk's axes, with neighbours merged where they can be.
  std::vector<Axis> axes_;
  // The view's own axes, by falling magnitude of stride.
  std::vector<Axis> sorted_axes_;
  bool has_gaps_ = false;
};

}  // namespace exactops::verify
