// libtorch, through its _out forms. Views and constants are made beforehand, outside the timing.
#include <algorithm>

#include <ATen/Parallel.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/abs.h>
#include <ATen/ops/addcmul.h>
#include <ATen/ops/div.h>
#include <ATen/ops/eq.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/gather.h>
#include <ATen/ops/mul.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/reciprocal.h>
#include <ATen/ops/where.h>
#include <ATen/ops/zeros.h>
#include <c10/core/InferenceMode.h>
#include <torch/version.h>

#include "core/dtypes.hpp"
#include "workload.hpp"

namespace exactops::bench {
namespace {

at::Tensor wrap(const View& view) {
  constexpr std::array types{at::kBool,  at::kChar,   at::kByte,        at::kShort,
                             at::kInt,   at::kLong,   at::kHalf,        at::kBFloat16,
                             at::kFloat, at::kDouble, at::kComplexHalf, at::kComplexFloat};
  return at::from_blob(view.data(), {view.shape().data(), view.shape().size()},
                       {view.strides().data(), view.strides().size()},
                       at::TensorOptions(types[index_of(view.dtype())]));
}

std::vector<Runner> gathers(const at::Tensor& x, at::Tensor out, const Case& description) {
  const Sections& sections = description.operation.sections;
  const auto columns = [&](const at::Tensor& tensor, std::size_t plane) {
    return tensor.slice(-1, static_cast<std::int64_t>(plane), 3 * sections[plane], 3);
  };
  const Runner overwrite = [to_h = columns(out, 1), h = columns(x[1], 1), to_w = columns(out, 2),
                            w = columns(x[2], 2)] {
    to_h.copy_(h);
    to_w.copy_(w);
  };
  if (description.in_place) return {overwrite};

  const at::Tensor planes = at::zeros({out.size(-1)}, at::kLong);
  columns(planes, 1).fill_(1);
  columns(planes, 2).fill_(2);
  return {[=, time = x[0]] {
            out.copy_(time);
            overwrite();
          },
          [=, to = out.unsqueeze(0), index = planes.expand(out.unsqueeze(0).sizes())]() mutable {
            at::gather_out(to, x, 0, index);
          },
          [=, time = x[0], h = x[1], w = x[2], is_h = planes.eq(1), is_w = planes.eq(2)]() mutable {
            at::where_out(out, is_h, h, time);
            at::where_out(out, is_w, w, out);
          }};
}

std::vector<Runner> candidates(const Workload& workload) {
  at::Tensor out = wrap(workload.out());
  const at::Tensor a = wrap(workload.input(0));
  const at::Tensor b = wrap(workload.input(workload.inputs() == 2 ? 1 : 0));
  switch (workload.description.operation.op) {
    case Operator::mul: return {[=]() mutable { at::mul_out(out, a, b); }};
    case Operator::inv:
      if (a.is_floating_point()) return {[=]() mutable { at::reciprocal_out(out, a); }};
      return {[=]() mutable {
        at::abs_out(out, a);
        out.eq_(1).mul_(a);
      }};
    case Operator::atan_grad: {
      const at::Tensor one = at::ones({}, out.options());
      return {[=]() mutable { at::div_out(out, b, at::mul_out(out, a, a).add_(one)); },
              [=]() mutable { at::div_out(out, b, at::addcmul_out(out, one, a, a)); }};
    }
    case Operator::interleaved_mrope: return gathers(a, out, workload.description);
    case Operator::eye_diagonal:
      return {[diagonal = out.diagonal(0, -2, -1)] { diagonal.fill_(1); }};
    case Operator::eye: break;
  }
  std::vector<Runner> eyes{[=, diagonal = out.diagonal(0, -2, -1)] {
    out.zero_();
    diagonal.fill_(1);
  }};
  if (out.dim() == 2)
    eyes.emplace_back([=]() mutable { at::eye_out(out, out.size(0), out.size(1)); });
  return eyes;
}

std::vector<Runner> formulations(const Workload& workload) {
  // Without autograd's bookkeeping.
  static const c10::InferenceMode inference;
  for (std::size_t i = 0; i < workload.inputs(); ++i) {
    // libtorch has no negative strides, so it flips first.
    if (workload.input(i).strides()[0] >= 0) continue;
    const View& reversed = workload.input(i);
    auto* const lowest = static_cast<std::byte*>(reversed.data()) -
                         (workload.elements() - 1) * size_of(reversed.dtype());
    return {[out = wrap(workload.out()), other = wrap(workload.input(1 - i)),
             forward = wrap({lowest, reversed.dtype(), reversed.shape()})]() mutable {
      at::mul_out(out, other, forward.flip(0));
    }};
  }
  std::vector<Runner> working = candidates(workload);
  // Some are not implemented for every dtype.
  std::erase_if(working, [](const Runner& run) {
    try {
      run();
      return false;
    } catch (const c10::Error&) {
      return true;
    }
  });
  return working;
}

void set_threads(int threads) {
  if (at::get_num_threads() != threads) at::set_num_threads(threads);
}

[[maybe_unused]] const bool registered = [] {
  peers().push_back({"libtorch", TORCH_VERSION, formulations, set_threads});
  return true;
}();

}  // namespace
}  // namespace exactops::bench
