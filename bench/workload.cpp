#include "workload.hpp"

#include <algorithm>

#include <exactops/verify/check.hpp>

#include "verify/generate/values.hpp"
#include "verify/operators/operations.hpp"

namespace exactops::bench {
namespace {

using verify::Bits;

Bits special_part(const verify::FloatFormat& format, Values values, Bits ordinary) {
  switch (values) {
    case Values::zeros: return ordinary & format.sign_bit;
    case Values::nans: return ordinary | format.infinity | 1;
    case Values::infinities: return (ordinary & format.sign_bit) | format.infinity;
    case Values::subnormals: return (ordinary & ~format.infinity) | 1;
    default: return ordinary;
  }
}

// A third of the elements are special, at random, so that no branch can predict them.
void fill(Tensor& buffer, Values values, std::uint64_t seed) {
  const verify::ElementType type(buffer.dtype());
  const std::int64_t elements = buffer.shape()[0];
  const std::int64_t period = std::min<std::int64_t>(elements, 100003);
  verify::Random random(seed, 0);
  for (std::int64_t i = 0; i < period; ++i) {
    const Bits bits = verify::draw_pair(type, type, verify::Data::ordinary, random)[0];
    type.store(buffer.data(), i,
               random.between(0, 2) == 0 ? special_part(type.format, values, bits) : bits);
  }
  auto* const bytes = static_cast<std::byte*>(buffer.data());
  const std::int64_t size = size_of(type.dtype);
  for (std::int64_t i = period; i < elements; i += period) {
    std::copy_n(bytes, std::min(period, elements - i) * size, bytes + i * size);
  }
}

}  // namespace

Workload::Workload(const Case& of) : description(of) {
  const auto allocate = [&](const Layout& layout) {
    std::int64_t below = 0;
    std::int64_t span = 1;
    for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
      const std::int64_t reach = (layout.shape[axis] - 1) * layout.strides[axis];
      below += std::max<std::int64_t>(-reach, 0);
      span += std::abs(reach);
    }
    Tensor& buffer = buffers_.emplace_back(layout.dtype, Shape{span});
    fill(buffer, of.values, buffers_.size());
    views_.emplace_back(static_cast<std::byte*>(buffer.data()) + below * size_of(layout.dtype),
                        layout.dtype, layout.shape, layout.strides);
  };
  std::for_each(of.inputs.begin(), of.inputs.end(), allocate);
  if (of.in_place) {
    views_.emplace_back(input(0).data(), of.out.dtype, of.out.shape, of.out.strides);
  } else {
    allocate(of.out);
  }
}

Runner Workload::runner(Backend backend, int threads) const {
  const Options options{backend, threads, description.rule};
  const View& a = views_.front();
  const View& b = views_[std::min<std::size_t>(1, inputs())];
  const View& to = out();
  const verify::Operation operation = description.operation;
  switch (operation.op) {
    case Operator::mul: return [&, options] { mul(a, b, to, options); };
    case Operator::inv: return [&, options] { inv(a, to, options); };
    case Operator::atan_grad: return [&, options] { atan_grad(a, b, to, options); };
    case Operator::eye: return [&, options] { eye(to, 0, options); };
    case Operator::eye_diagonal: return [&, options] { eye_diagonal(to, 0, options); };
    default:
      return [&, options, operation] { interleaved_mrope(a, operation.sections, to, options); };
  }
}

Runner Workload::complete(const Runner& call) const {
  if (!description.reads_output) return call;
  return
      [call, data = static_cast<const volatile char*>(out().data()), bytes = out().byte_count()] {
        call();
        // One load for each cache line.
        for (std::int64_t at = 0; at < bytes; at += 64) static_cast<void>(+data[at]);
      };
}

double Workload::share_differing(const Runner& other) const {
  const auto result_of = [&](const Runner& run) {
    run();
    Tensor result(out().dtype(), out().shape());
    exactops::copy(out(), result);
    return result;
  };
  const Tensor theirs = result_of(other);
  const Tensor ours = result_of(runner(Backend(), 1));
  return static_cast<double>(verify::compare(ours, theirs, {.accept = "bits"}).mismatches) /
         static_cast<double>(elements());
}

std::int64_t Workload::elements() const { return out().shape().element_count(); }

std::int64_t Workload::bytes() const {
  std::int64_t total = 0;
  for (const View& view : views_) total += view.shape().element_count() * size_of(view.dtype());
  return total;
}

}  // namespace exactops::bench
