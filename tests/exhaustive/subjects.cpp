#include "subjects.hpp"

#include <exactops/backend.hpp>
#include <exactops/operators.hpp>

namespace exhaustive {
namespace {

namespace eo = exactops;

template <class Short>
void narrow_directly(Block& block) {
  for (std::size_t i = 0; i < block_cases; ++i) {
    block.actual.set(i, Short(block.a.get<float>(i)).bits());
  }
}

template <class Short>
void widen_directly(Block& block) {
  for (std::size_t i = 0; i < block_cases; ++i) {
    block.actual.set(i, static_cast<float>(Short::from_bits(block.a.get<std::uint16_t>(i))));
  }
}

void call_operator(const Space& space, eo::Backend backend, Block& block) {
  const eo::Shape shape{static_cast<std::int64_t>(block.size)};
  const eo::ConstView a(block.a.bytes.data(), space.input.dtype, shape);
  const eo::ConstView b(block.b.bytes.data(), space.input.dtype, shape);
  const eo::View out(block.actual.bytes.data(), space.output.dtype, shape);
  const bool kernel_rule = space.operation == Operation::mul_kernel_rule;
  const eo::Options options{
      .backend = backend, .float64 = kernel_rule ? eo::Float64Rule::kernel : eo::Float64Rule::ieee};
  switch (space.operation) {
    case Operation::inv: return eo::inv(a, out, options);
    case Operation::atan_grad: return eo::atan_grad(a, b, out, options);
    case Operation::widen: {
      const float one = 1;
      return eo::mul(a, eo::ConstView(&one, eo::DType::float32, {1}), out, options);
    }
    default: return eo::mul(a, b, out, options);
  }
}

}  // namespace

std::vector<Subject> subjects_of(const Space& space) {
  const bool half = space.input.format == binary16 || space.output.format == binary16;
  if (space.operation == Operation::narrow) {
    return {{"definition", half ? narrow_directly<eo::float16> : narrow_directly<eo::bfloat16>}};
  }
  std::vector<Subject> subjects;
  if (space.operation == Operation::widen) {
    subjects.push_back(
        {"definition", half ? widen_directly<eo::float16> : widen_directly<eo::bfloat16>});
  }
  for (const eo::Backend backend : eo::backends()) {
    subjects.push_back({std::string(backend.name()),
                        [space, backend](Block& block) { call_operator(space, backend, block); }});
  }
  return subjects;
}

}  // namespace exhaustive
