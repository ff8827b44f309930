#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

#include <exactops/error.hpp>

namespace exactops {
namespace detail {

inline constexpr std::size_t max_rank = 16;  // T1

// One int64 for each dimension, held inline.
class DimensionList {
  using Axes = std::make_index_sequence<max_rank>;

#ifdef __GNUC__
#pragma GCC diagnostic push
// GCC 12 may see a vector's capacity but not its size, and warn of reads that never happen.
#pragma GCC diagnostic ignored "-Warray-bounds"
#endif
  // Each value is written once. GCC would clear the array with an instruction that is slow to
  // start. Clang can call this in a constant expression only if it comes before its callers.
  template <std::size_t... Axis>
  constexpr DimensionList(std::span<const std::int64_t> values,
                          std::index_sequence<Axis...> /*axes*/)
      : size_(values.size()), values_{(Axis < values.size() ? values[Axis] : 0)...} {
    if (values.size() > max_rank) refuse_rank(values.size());
  }
#ifdef __GNUC__
#pragma GCC diagnostic pop
#endif

 public:
  using value_type = std::int64_t;
  using iterator = std::int64_t*;
  using const_iterator = const std::int64_t*;

  constexpr DimensionList() = default;
  constexpr DimensionList(std::initializer_list<std::int64_t> values)
      : DimensionList({values.begin(), values.size()}, Axes()) {}
  template <class Range, class = std::enable_if_t<
                             std::convertible_to<const Range&, std::span<const std::int64_t>>>>
  constexpr DimensionList(const Range& values) : DimensionList(values, Axes()) {}

  [[nodiscard]] constexpr std::size_t size() const { return size_; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
  [[nodiscard]] constexpr std::int64_t* data() { return values_.data(); }
  [[nodiscard]] constexpr const std::int64_t* data() const { return values_.data(); }
  [[nodiscard]] constexpr iterator begin() { return data(); }
  [[nodiscard]] constexpr const_iterator begin() const { return data(); }
  [[nodiscard]] constexpr iterator end() { return data() + size_; }
  [[nodiscard]] constexpr const_iterator end() const { return data() + size_; }
  constexpr std::int64_t& operator[](std::size_t axis) { return values_[axis]; }
  constexpr const std::int64_t& operator[](std::size_t axis) const { return values_[axis]; }
  // The last dimension's value. The list must not be empty.
  [[nodiscard]] constexpr std::int64_t& back() { return values_[size_ - 1]; }
  [[nodiscard]] constexpr const std::int64_t& back() const { return values_[size_ - 1]; }

  // The product of the sizes, which is 1 at rank 0. It wraps for a shape too large for any tensor.
  [[nodiscard]] constexpr std::int64_t element_count() const {
    std::uint64_t count = 1;
    for (const std::int64_t size : *this) count *= static_cast<std::uint64_t>(size);
    return static_cast<std::int64_t>(count);
  }

  friend constexpr bool operator==(const DimensionList& a, const DimensionList& b) {
    if (a.size_ != b.size_) return false;
    // std::equal would call memcmp, which costs a small operator call a tenth of its time.
    for (std::size_t axis = 0; axis < a.size_; ++axis) {
      if (a[axis] != b[axis]) return false;
    }
    return true;
  }

 private:
  [[noreturn]] static void refuse_rank(std::size_t rank) {
    throw Error(ErrorCode::shape, "a shape or stride list has rank " + std::to_string(rank) +
                                      "; ranks 0 to 16 are accepted");
  }

  std::size_t size_ = 0;
  std::array<std::int64_t, max_rank> values_{};
};

}  // namespace detail

using Shape = detail::DimensionList;
// In elements. A stride may be negative, or zero in an input (T2).
using Strides = detail::DimensionList;

}  // namespace exactops
