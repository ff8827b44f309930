// A tensor in an allocation with guards, and a copy of that allocation as the kernel got it.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include <exactops/tensor.hpp>
#include <exactops/view.hpp>

#include "core/tensor_type.hpp"
#include "verify/base/element.hpp"
#include "verify/base/wipe.hpp"
#include "verify/cases/layout.hpp"
#include "verify/run/guard.hpp"
#include "verify/run/kernel_runner.hpp"

namespace exactops::verify {

// The bytes that a kernel changed in a buffer, so that its output can be looked at again later.
struct Recording {
  struct Piece {
    std::size_t position;
    std::size_t size;
    WipedBytes bytes;
  };
  std::vector<Piece> pieces;

  [[nodiscard]] std::size_t size() const;
};

class GuardedBuffer {
 public:
  struct Plan {
    TensorType type;
    Placement placement;
    // The guard behind the tensor has room for this many more elements.
    std::int64_t overrun = 0;
    // Selects the bytes of the guards. Buffers with different numbers get different bytes.
    std::size_t guard_number = 0;
    // Most of the guards' elements near the tensor are NaN. It is contiguous, and of real floats.
    bool has_nan_guards = false;
    // The elements are dense, and too many to copy. They are filled with fill_repeating.
    bool is_huge = false;
  };

  GuardedBuffer(KernelRunner& runner, const Plan& plan);

  // One of these is called once, before the kernel runs.
  // Along an axis of stride 0, the first of the `contents` stand for all.
  void fill(const ConstView& contents);
  // The block is a vector, and is repeated until the tensor is full.
  void fill_repeating(Tensor block);

  [[nodiscard]] View view() const { return view_in(bytes()); }
  [[nodiscard]] std::span<std::byte> bytes() const { return {live_.get(), size_}; }
  [[nodiscard]] KernelCall::Storage storage() const;
  // The tensor and the buffer as the kernel got them. A huge tensor has no copy, so for it these
  // are the kernel's own.
  [[nodiscard]] ConstView original_view() const { return view_in(original_bytes()); }
  [[nodiscard]] std::span<std::byte> original_bytes() const {
    return plan_.is_huge ? bytes() : std::span(original_.get(), size_);
  }
  // True if the placement has a fence, and this system cannot notice a read of it.
  [[nodiscard]] bool has_blind_fence() const { return has_blind_fence_; }

  // Adds each kind of stray access. The kernel may write the elements of `output`,
  // which is null or a part of view().
  void find_damage(std::string_view name, const View* output, std::vector<Damage>& damage) const;

  [[nodiscard]] Recording record() const;
  void replay(const Recording& recording) const;

 private:
  using Range = ByteRange;

  void allocate(KernelRunner& runner);
  void choose_watched_ranges();
  void put_nans_in_guards();
  void keep_original();
  // With `distinct`, an axis of stride 0 gets length 1, so that each element occurs once.
  [[nodiscard]] View view_in(std::span<std::byte> buffer, bool distinct = false) const;
  // A new block of the buffer's size. Only its watched ranges may be used.
  [[nodiscard]] Block make_twin() const;
  [[nodiscard]] bool is_intact(const Range& range, const std::byte* expected) const;
  void find_writes(std::string_view name, const std::byte* expected,
                   std::vector<Damage>& damage) const;
  void check_repeated_elements(std::string_view name, std::vector<Damage>& damage) const;
  void check_fence(std::string_view name, std::vector<Damage>& damage) const;

  Plan plan_;
  // In bytes from the buffer's start: the end of the first guard, the lowest element, element
  // [0, ..., 0], and past the highest element.
  std::int64_t storage_ = 0;
  std::int64_t begin_ = 0;
  std::int64_t origin_ = 0;
  std::int64_t end_ = 0;
  std::size_t size_ = 0;
  // The parts that are filled, copied and checked. That is the whole buffer, unless the rows lie
  // far apart or the tensor is huge.
  std::vector<Range> watched_;
  bool is_sparse_ = false;
  Block live_;
  Block original_;
  std::span<std::byte> fence_;
  bool has_blind_fence_ = false;
  std::optional<Tensor> repeated_;
};

}  // namespace exactops::verify
