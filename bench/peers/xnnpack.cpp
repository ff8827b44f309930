// XNNPACK's Mul, for two dense tensors of float32 or float16. The operator is set up beforehand,
// outside the timing. It clamps each result, here to the infinities.
#include <limits>
#include <memory>

#include <xnnpack.h>

#include "workload.hpp"

namespace exactops::bench {
namespace {

bool is_dense(const View& view, DType dtype) {
  return view.dtype() == dtype && view.strides() == View(nullptr, dtype, view.shape()).strides();
}

std::vector<Runner> formulations(const Workload& workload) {
  if (workload.description.operation.op != Operator::mul) return {};
  const View& a = workload.input(0);
  const View& b = workload.input(1);
  const View& out = workload.out();
  const DType dtype = out.dtype();
  if (!is_dense(a, dtype) || !is_dense(b, dtype) || !is_dense(out, dtype)) return {};

  const auto prepare = [&]<class T>(T* to, auto create, auto set_up) -> std::vector<Runner> {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    xnn_operator_t made = nullptr;
    // It refuses float16 on a processor without the instructions for it.
    if (create(-infinity, infinity, 0, &made) != xnn_status_success) return {};
    const std::shared_ptr<xnn_operator> product(made, xnn_delete_operator);
    const std::vector<std::size_t> a_shape(a.shape().begin(), a.shape().end());
    const std::vector<std::size_t> b_shape(b.shape().begin(), b.shape().end());
    if (set_up(made, a_shape.size(), a_shape.data(), b_shape.size(), b_shape.data(),
               static_cast<const T*>(a.data()), static_cast<const T*>(b.data()), to,
               nullptr) != xnn_status_success) {
      return {};
    }
    return {[product] { xnn_run_operator(product.get(), nullptr); }};
  };
  if (dtype == DType::float32) {
    return prepare(static_cast<float*>(out.data()), xnn_create_multiply_nd_f32,
                   xnn_setup_multiply_nd_f32);
  }
  if (dtype != DType::float16) return {};
  return prepare(out.data(), xnn_create_multiply_nd_f16, xnn_setup_multiply_nd_f16);
}

[[maybe_unused]] const bool registered = [] {
  // Its releases have no version numbers.
  if (xnn_initialize(nullptr) == xnn_status_success) {
    peers().push_back({"xnnpack", "as installed", formulations});
  }
  return true;
}();

}  // namespace
}  // namespace exactops::bench
