// Kernels as people write them for an accelerator: cores, tiles, 32-byte blocks, double buffers.
// Each bug is a line or two that a name switches on.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include <exactops/verify/sweep.hpp>

#include "../arithmetic.hpp"

namespace exactops::testing {

using Operands = std::array<double, 3>;

// An elementwise operator on float32 that the library does not define.
struct OtherOperator {
  std::string name;
  Names inputs;
  double (*formula)(const Operands&);
};

struct Build {
  [[nodiscard]] bool has(std::string_view bug) const {
    return std::find(bugs.begin(), bugs.end(), bug) != bugs.end();
  }

  Names bugs{};
  std::int64_t cores = 8;
  std::int64_t tile = 256;
  // If set, it stands in for the case's operator.
  const OtherOperator* other = nullptr;
};

// A tensor's memory, at any offset from its first element.
class Memory {
 public:
  explicit Memory(const ConstView& view)
      : block(32 / size_of(view.dtype())),
        origin_(static_cast<std::byte*>(const_cast<void*>(view.data()))),
        size_(size_of(view.dtype())),
        is_complex_(view.dtype() == DType::complex32 || view.dtype() == DType::complex64) {}

  [[nodiscard]] std::uint64_t load(std::int64_t offset) const {
    std::uint64_t bits = 0;
    for (std::int64_t i = 0; i < size_; ++i) {
      bits |= std::to_integer<std::uint64_t>(origin_[offset * size_ + i]) << shift_of(i);
    }
    return bits;
  }

  // A load whose value is thrown away.
  void touch(std::int64_t offset) const {
    [[maybe_unused]] const std::byte unused =
        static_cast<volatile std::byte*>(origin_)[offset * size_];
  }

  void store(std::int64_t offset, std::uint64_t bits) const {
    for (std::int64_t i = 0; i < size_; ++i) {
      origin_[offset * size_ + i] = static_cast<std::byte>(bits >> shift_of(i));
    }
  }

  // Elements from the 32-byte boundary below the first one.
  [[nodiscard]] std::int64_t misalignment() const {
    return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(origin_) % 32) / size_;
  }

  // Elements in 32 bytes.
  std::int64_t block;

 private:
  [[nodiscard]] std::int64_t shift_of(std::int64_t byte) const {
    const std::int64_t part = is_complex_ ? size_ / 2 : size_;
    return 8 * (std::endian::native == std::endian::big ? byte ^ (part - 1) : byte);
  }

  std::byte* origin_;
  std::int64_t size_;
  bool is_complex_;
};

inline std::int64_t round_up(std::int64_t count, std::int64_t unit) {
  return (count + unit - 1) / unit * unit;
}

inline Strides dense_strides(const Shape& shape) {
  return ConstView(nullptr, DType::int8, shape).strides();
}

// Of a row-major position. The axes of `strides` are the last of `shape`'s.
inline std::int64_t offset_of(std::int64_t position, const Shape& shape, const Strides& strides) {
  std::int64_t offset = 0;
  for (std::size_t back = 1; back <= shape.size() && position != 0; ++back) {
    offset += position % shape[shape.size() - back] * strides[strides.size() - back];
    position /= shape[shape.size() - back];
  }
  return offset;
}

void run_elementwise(const verify::SweepCase& given, const Build& build);
void run_gather(const verify::SweepCase& given, const Build& build);
void run_eye(const verify::SweepCase& given, const Build& build);

inline void run_kernel(const verify::SweepCase& given, const Build& build) {
  if (given.inputs.empty()) return run_eye(given, build);
  (given.operation.op == verify::Operator::interleaved_mrope ? run_gather : run_elementwise)(given,
                                                                                             build);
}

}  // namespace exactops::testing
