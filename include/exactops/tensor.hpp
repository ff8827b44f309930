#pragma once

#include <cstddef>
#include <span>

#include <exactops/dtype.hpp>
#include <exactops/export.hpp>
#include <exactops/shape.hpp>
#include <exactops/view.hpp>

namespace exactops {

// An owning row-major tensor, aligned to 64 bytes. One that has been moved from is empty.
class EXACTOPS_API Tensor {
 public:
  // All bits zero.
  Tensor(DType dtype, const Shape& shape);
  Tensor(Tensor&& other) noexcept;
  Tensor& operator=(Tensor&& other) noexcept;
  ~Tensor();

  [[nodiscard]] DType dtype() const { return view_.dtype(); }
  [[nodiscard]] const Shape& shape() const { return view_.shape(); }
  [[nodiscard]] std::int64_t element_count() const { return view_.element_count(); }
  [[nodiscard]] std::int64_t byte_count() const { return view_.byte_count(); }
  [[nodiscard]] void* data() { return view_.data(); }
  [[nodiscard]] const void* data() const { return view_.data(); }

  // Throws Error unless T is the dtype's element type.
  template <class T>
  [[nodiscard]] std::span<T> elements() {
    return {static_cast<T*>(data()), count_as(detail::dtype_of<T>())};
  }
  template <class T>
  [[nodiscard]] std::span<const T> elements() const {
    return {static_cast<const T*>(data()), count_as(detail::dtype_of<T>())};
  }

  // A template, so that it does not compete for the conversion to ConstView.
  template <detail::OneOf<View, const View> Target>
  operator Target() {
    return view_;
  }
  operator ConstView() const { return view_; }

 private:
  [[nodiscard]] std::size_t count_as(DType requested) const;

  void* allocation_ = nullptr;
  View view_;
};

}  // namespace exactops
