#include "support/reference.hpp"

#include <algorithm>
#include <cstring>

#include "core/definitions.hpp"
#include "verify/element.hpp"

namespace exactops::test {
namespace {

template <class T>
T read(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

template <class Definition, class A, class... B>
void add_if_defined(std::vector<DTypePath>& paths, Operator op,
                    Float64Rule rule = Float64Rule::kernel) {
  if constexpr (std::is_invocable_v<Definition, A, B...>) {
    using Out = std::invoke_result_t<Definition, A, B...>;
    paths.push_back({op,
                     {detail::dtype_of<A>(), detail::dtype_of<B>()...},
                     detail::dtype_of<Out>(),
                     rule,
                     [](const std::byte* a, [[maybe_unused]] const std::byte* b, std::byte* out) {
                       const Out result = Definition()(read<A>(a), read<B>(b)...);
                       std::memcpy(out, &result, sizeof(Out));
                     }});
  }
}

// Axes are matched from the last, and one of size 1 is broadcast.
const std::byte* element_at(const ConstView& view, const Shape& index, std::int64_t plane = 0) {
  const std::size_t rank = view.shape().size();
  std::int64_t offset = plane == 0 ? 0 : plane * view.strides()[0];
  for (std::size_t back = 1; back <= std::min(rank, index.size()); ++back) {
    if (view.shape()[rank - back] != 1)
      offset += index[index.size() - back] * view.strides()[rank - back];
  }
  return static_cast<const std::byte*>(view.data()) + offset * size_of(view.dtype());
}

verify::Bits one_of(DType dtype) {
  switch (dtype) {
    case DType::float16:
    case DType::complex32: return 0x3C00;
    case DType::bfloat16: return 0x3F80;
    case DType::float32:
    case DType::complex64: return 0x3F800000;
    case DType::float64: return 0x3FF0000000000000;
    default: return 1;
  }
}

}  // namespace

const std::vector<DTypePath>& all_paths() {
  static const std::vector<DTypePath> paths = [] {
    std::vector<DTypePath> found;
    add_if_defined<IeeeMul, double, double>(found, Operator::mul, Float64Rule::ieee);
    for_each_element_type([&]<class A>(A) {
      constexpr DType dtype = detail::dtype_of<A>();
      for_each_element_type([&]<class B>(B) { add_if_defined<Mul, A, B>(found, Operator::mul); });
      add_if_defined<Inv, A>(found, Operator::inv);
      add_if_defined<AtanGrad, A, A>(found, Operator::atan_grad);
      found.push_back({Operator::eye, {}, dtype});
      found.push_back({Operator::eye_diagonal, {}, dtype});
      found.push_back({Operator::interleaved_mrope, {dtype}, dtype});
    });
    return found;
  }();
  return paths;
}

void run_reference(const DTypePath& path, const Operation& operation,
                   const std::vector<ConstView>& inputs, const View& out) {
  const Shape& shape = out.shape();
  const std::size_t rank = shape.size();
  const verify::ElementType type(out.dtype());
  Shape index = shape;
  std::fill(index.begin(), index.end(), 0);
  for (std::int64_t left = count_of(type_of(out)); left > 0; --left) {
    auto* const target = const_cast<std::byte*>(element_at(out, index));
    if (path.element != nullptr) {
      path.element(element_at(inputs.front(), index), element_at(inputs.back(), index), target);
    } else if (path.op == Operator::interleaved_mrope) {
      const int plane = semantics::mrope_plane(index[rank - 1], operation.sections);
      type.store(target, 0, type.load(element_at(inputs[0], index, plane), 0));
    } else if (semantics::on_diagonal(index[rank - 2], index[rank - 1], operation.offset)) {
      type.store(target, 0, one_of(out.dtype()));
    } else if (path.op == Operator::eye) {
      type.store(target, 0, 0);
    }
    for (std::size_t axis = rank; axis-- > 0;) {
      if (++index[axis] < shape[axis]) break;
      index[axis] = 0;
    }
  }
}

void run_library(const Operation& operation, const std::vector<ConstView>& inputs, const View& out,
                 const Options& options) {
  // Without an input, `apply` would clear the output first.
  if (operation.op == Operator::eye_diagonal) return eye_diagonal(out, operation.offset, options);
  verify::apply(operation, inputs, out, options);
}

}  // namespace exactops::test
