#include "support/reference.hpp"

#include <algorithm>
#include <cstring>

#include "core/descriptions.hpp"
#include "verify/base/element.hpp"

namespace exactops::test {
namespace {

template <class T>
T read(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

struct KernelRuleProduct {
  double operator()(double a, double b) const { return semantics::mul(a, b, Float64Rule::kernel); }
};

template <class Definition, class A, class... B>
DTypePath elementwise_path(Operator op, Float64Rule rule = Float64Rule::ieee) {
  using Out = std::invoke_result_t<Definition, A, B...>;
  return {op,
          {detail::dtype_of<A>(), detail::dtype_of<B>()...},
          detail::dtype_of<Out>(),
          rule,
          [](const std::byte* a, [[maybe_unused]] const std::byte* b, std::byte* out) {
            const Out result = Definition()(read<A>(a), read<B>(b)...);
            std::memcpy(out, &result, sizeof(Out));
          }};
}

template <class D>
void add_paths(std::vector<DTypePath>& paths, Operator op) {
  if constexpr (detail::Elementwise<D>) {
    for_each_path<D>([&]<class... In>(In...) { paths.push_back(elementwise_path<D, In...>(op)); });
  } else {
    const std::size_t inputs = D::shape_rule == detail::ShapeRule::matrices ? 0 : 1;
    for (const DType dtype : all_dtypes) paths.push_back({op, std::vector(inputs, dtype), dtype});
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
    int op = 0;
    for_each_description([&]<class D>(D) { add_paths<D>(found, static_cast<Operator>(op++)); });
    found.push_back(
        elementwise_path<KernelRuleProduct, double, double>(Operator::mul, Float64Rule::kernel));
    return found;
  }();
  return paths;
}

const DTypePath& path_of(Operator op, DType dtype) {
  return *std::find_if(all_paths().begin(), all_paths().end(), [&](const DTypePath& each) {
    return each.op == op && each.result == dtype &&
           std::all_of(each.inputs.begin(), each.inputs.end(),
                       [&](DType in) { return in == dtype; });
  });
}

void run_reference(const DTypePath& path, const Operation& operation,
                   const std::vector<ConstView>& inputs, const View& out) {
  const Shape& shape = out.shape();
  const std::size_t rank = shape.size();
  const verify::ElementType type(out.dtype());
  Shape index = shape;
  std::fill(index.begin(), index.end(), 0);
  for (std::int64_t left = out.shape().element_count(); left > 0; --left) {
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
