#include "device.hpp"

#include <algorithm>
#include <string_view>

#include "support/tensors.hpp"

namespace exactops::testing {
namespace {

using verify::Operator;

// The flat position that a broadcast input has for one of the output's.
std::size_t source_of(std::size_t position, const Shape& input, const Shape& output) {
  std::size_t source = 0;
  std::size_t stride = 1;
  for (std::size_t back = 1; back <= input.size(); ++back) {
    const auto size = static_cast<std::size_t>(input[input.size() - back]);
    const auto whole = static_cast<std::size_t>(output[output.size() - back]);
    source += position % whole % size * stride;
    position /= whole;
    stride *= size;
  }
  return source;
}

class Device {
 public:
  Device(const verify::Operation& operation, const verify::Case& data, const Names& mistakes)
      : operation_(operation),
        data_(data),
        mistakes_(mistakes),
        dtype_(data.golden.dtype()),
        shape_(data.golden.shape()) {
    for (const Tensor& input : data.inputs) inputs_.push_back(parts_of(input));
  }

  Tensor run() {
    const DType first = data_.inputs.empty() ? dtype_ : data_.inputs.front().dtype();
    const DType last = data_.inputs.empty() ? dtype_ : data_.inputs.back().dtype();
    const Arithmetic arithmetic(operation_.op, first, last, dtype_, mistakes_);
    for (position_ = 0; position_ < element_count(shape_); ++position_) {
      switch (operation_.op) {
        case Operator::interleaved_mrope: gather(); break;
        case Operator::eye:
        case Operator::eye_diagonal: eye(); break;
        default: store(arithmetic(element(0), element(inputs_.size() - 1)));
      }
    }
    return make(dtype_, shape_, output_);
  }

 private:
  [[nodiscard]] bool makes(std::string_view mistake) const {
    return std::find(mistakes_.begin(), mistakes_.end(), mistake) != mistakes_.end();
  }

  [[nodiscard]] std::size_t parts() const { return static_cast<std::size_t>(info(dtype_).parts); }

  [[nodiscard]] std::uint64_t bits(std::size_t input, std::size_t part = 0) const {
    const std::size_t source = source_of(position_, data_.inputs[input].shape(), shape_);
    return inputs_[input][source * parts() + part];
  }

  [[nodiscard]] std::uint64_t element(std::size_t input) const {
    return parts() == 1 ? bits(input) : bits(input) | bits(input, 1) << 4 * size_of(dtype_);
  }

  void store(std::uint64_t result) {
    output_.push_back(result);
    if (parts() == 2) output_.push_back(result >> 4 * size_of(dtype_));
  }

  [[nodiscard]] std::int64_t index(std::size_t axis_from_end) const {
    auto rest = static_cast<std::int64_t>(position_);
    if (axis_from_end == 2) rest /= shape_[shape_.size() - 1];
    return rest % shape_[shape_.size() - axis_from_end];
  }

  void gather() {
    const std::int64_t d = index(1);
    const auto [time, height, width] = operation_.sections;
    std::size_t plane = 0;
    if (makes("chunked-sections")) {
      if (d >= time && d < time + height + width) plane = d < time + height ? 1 : 2;
    } else {
      const bool unbounded = makes("ignored-section-bounds");
      if (d % 3 == 1 && (unbounded || d < 3 * height)) plane = 1;
      if (d % 3 == 2 && (unbounded || d < 3 * width)) plane = 2;
    }
    for (std::size_t part = 0; part < parts(); ++part) {
      output_.push_back(inputs_[0][(plane * element_count(shape_) + position_) * parts() + part]);
    }
  }

  void eye() {
    const bool on_diagonal = index(1) - index(2) == operation_.offset;
    const std::uint64_t one = dtype_ <= DType::int64 ? 1 : encode(dtype_, 1);
    const std::uint64_t stale = makes("diagonal-only") ? 0x5A + position_ % 7 : 0;
    for (std::size_t part = 0; part < parts(); ++part) {
      const std::uint64_t other = inputs_.empty() ? stale : bits(0, part);
      output_.push_back(!on_diagonal ? other : part == 0 ? one : 0);
    }
  }

  const verify::Operation& operation_;
  const verify::Case& data_;
  const Names& mistakes_;
  DType dtype_;
  Shape shape_;
  std::vector<Parts> inputs_;
  Parts output_;
  std::size_t position_ = 0;
};

}  // namespace

Tensor run_device(const verify::Operation& operation, const verify::Case& data,
                  const Names& mistakes) {
  return Device(operation, data, mistakes).run();
}

}  // namespace exactops::testing
