#include <exactops/tensor.hpp>

#include <cstdlib>
#include <memory>
#include <new>
#include <utility>

#include "core/sizes.hpp"
#include "core/text.hpp"
#include "core/validate.hpp"

namespace exactops {
namespace {

constexpr std::size_t alignment = 64;

View empty_view(DType dtype) { return {nullptr, dtype, {0}}; }

}  // namespace

Tensor::Tensor(DType dtype, const Shape& shape) : view_(empty_view(dtype)) {
  const std::int64_t elements = validate_shape({"Tensor", "the tensor"}, dtype, shape);
  const auto bytes = static_cast<std::size_t>(elements * size_of(dtype));
  std::size_t space = bytes + alignment;
  // calloc, because fresh pages are zero already and it leaves them untouched.
  allocation_ = std::calloc(space, 1);
  if (allocation_ == nullptr) throw std::bad_alloc();
  void* data = allocation_;
  view_ = View(std::align(alignment, bytes, data, space), dtype, shape);
}

Tensor::Tensor(Tensor&& other) noexcept
    : allocation_(std::exchange(other.allocation_, nullptr)),
      view_(std::exchange(other.view_, empty_view(other.dtype()))) {}

Tensor& Tensor::operator=(Tensor&& other) noexcept {
  Tensor taken(std::move(other));
  std::swap(allocation_, taken.allocation_);
  std::swap(view_, taken.view_);
  return *this;
}

Tensor::~Tensor() { std::free(allocation_); }

std::size_t Tensor::count_as(DType requested) const {
  if (requested != dtype()) {
    refuse(ErrorCode::dtype,
           "Tensor::elements: the element type is that of {}; the tensor holds {}",
           name_of(requested), name_of(dtype()));
  }
  return static_cast<std::size_t>(count_elements(dtype(), shape()).value_or(0));
}

}  // namespace exactops
