// A tensor in an allocation with guards, and a copy of that allocation as the kernel got it.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include <exactops/view.hpp>

#include "verify/diagnose/diagnosis.hpp"
#include "verify/sweep/layout.hpp"

namespace exactops::verify {

class GuardedBuffer {
 public:
  // Along an axis of stride 0, the first of the `contents` stand for all. The guard behind the
  // tensor has room for `overrun` more elements. Each `tensor` number has its own guard bytes.
  GuardedBuffer(const ConstView& contents, const Placement& placement, std::int64_t overrun,
                std::size_t tensor);

  [[nodiscard]] View view() const { return view_in(bytes()); }
  [[nodiscard]] std::span<std::byte> bytes() const { return {start_, size_}; }
  [[nodiscard]] ConstView original_view() const { return view_in(original_bytes()); }
  [[nodiscard]] std::span<std::byte> original_bytes() const { return {start_ + size_, size_}; }

  // Adds what has changed, apart from the elements of `output`, which may be a part of view().
  void find_damage(std::string_view name, const View* output, std::vector<Finding>& damage) const;

 private:
  // Each element once, if `distinct`.
  [[nodiscard]] View view_in(std::span<std::byte> buffer, bool distinct = false) const;

  DType dtype_;
  Shape shape_;
  Strides strides_;
  // In bytes from the buffer's start: the lowest element, element [0, ..., 0], and past the
  // highest.
  std::int64_t begin_ = 0;
  std::int64_t origin_ = 0;
  std::int64_t end_ = 0;
  std::size_t size_ = 0;
  std::unique_ptr<std::byte[]> allocation_;
  std::byte* start_ = nullptr;
};

}  // namespace exactops::verify
