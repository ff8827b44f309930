#include <exactops/operators.hpp>

#include "core/text.hpp"
#include "loop/direct.hpp"
#include "ops/call.hpp"

namespace exactops {
namespace {

const Path* lookup(const Kernels& kernels, DType a, DType b) {
  if (!is_known(a) || !is_known(b)) return nullptr;
  const Path& path = kernels.path<detail::Mul>(a, b);
  return path.loop != nullptr ? &path : nullptr;
}

const Path& find_mul_path(const Kernels& kernels, DType a, DType b, Float64Rule rule) {
  const Path* path = lookup(kernels, a, b);
  if (path == nullptr) {
    refuse(ErrorCode::dtype,
           "mul: a has dtype {} and b has dtype {}; accepted are the same dtype twice, or any two "
           "of float16, bfloat16 and float32",
           name_of(a), name_of(b));
  }
  return a == DType::float64 && rule == Float64Rule::ieee ? kernels.ieee_mul : *path;
}

// Returns the output's shape.
Shape validate_inputs(const ConstView& a, const ConstView& b) {
  validate_input({"mul", "a"}, a);
  validate_input({"mul", "b"}, b);
  const std::optional<Shape> shape = broadcast_shape(a.shape(), b.shape());
  if (!shape) {
    refuse(ErrorCode::shape,
           "mul: a has shape {} and b has shape {}, which do not broadcast; from the last axis "
           "back, each two sizes must be equal or one of them 1",
           bracketed(a.shape()), bracketed(b.shape()));
  }
  return *shape;
}

}  // namespace

std::optional<Shape> broadcast_shape(const Shape& a, const Shape& b) {
  const bool a_is_longer = a.size() >= b.size();
  const Shape& shorter = a_is_longer ? b : a;
  Shape shape = a_is_longer ? a : b;
  const std::size_t skipped = shape.size() - shorter.size();
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::int64_t other = axis < skipped ? 1 : shorter[axis - skipped];
    if (shape[axis] == 1) shape[axis] = other;
    if (shape[axis] < 0 || (other != 1 && other != shape[axis])) return std::nullopt;
  }
  return shape;
}

std::optional<DType> mul_result_type(DType a, DType b) {
  const Path* path = lookup(scalar_kernels(), a, b);
  return path != nullptr ? std::optional(path->result) : std::nullopt;
}

void mul(const ConstView& a, const ConstView& b, const View& out, const Options& options) {
  const Context context = make_context("mul", options);
  const Path& path = find_mul_path(context.kernels, a.dtype(), b.dtype(), options.float64);
  if (run_directly(path, context, out, a, b) || run_broadcast_directly(path, context, out, a, b))
    return;
  run_elementwise("mul", path, context, validate_inputs(a, b), out, a, b);
}

Tensor mul(const ConstView& a, const ConstView& b, const Options& options) {
  const Context context = make_context("mul", options);
  const Path& path = find_mul_path(context.kernels, a.dtype(), b.dtype(), options.float64);
  const Shape shape = validate_inputs(a, b);
  validate_shape({"mul", "the result"}, path.result, shape);
  Tensor out(path.result, shape);
  mul(a, b, out, options);
  return out;
}

}  // namespace exactops
