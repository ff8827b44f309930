#include <algorithm>
#include <array>
#include <functional>
#include <span>

#include <exactops/operators.hpp>

#include "arguments.hpp"
#include "arrays.hpp"
#include "core/inference.hpp"
#include "core/inspection.hpp"
#include "gil.hpp"
#include "verify/operators/operations.hpp"
#include "work.hpp"

namespace exactops::python {
namespace {

// A smaller call takes less time than handing over the GIL would.
constexpr std::int64_t unlocked_elements = 1 << 13;

// A larger call is made in slices, between which Ctrl-C can stop it.
constexpr std::int64_t slice_elements = 1 << 26;

using Call = std::function<void(const ConstView& first, const ConstView& last, const View& out)>;

// Axes count from the end, as in broadcasting. A tensor that is broadcast along one stays whole.
View slice(const ConstView& whole, std::size_t from_end, std::int64_t start, std::int64_t size) {
  auto* data = static_cast<std::byte*>(const_cast<void*>(whole.data()));
  Shape shape = whole.shape();
  if (from_end <= shape.size() && shape[shape.size() - from_end] > 1) {
    const std::size_t axis = shape.size() - from_end;
    data += start * whole.strides()[axis] * size_of(whole.dtype());
    shape[axis] = size;
  }
  return {data, whole.dtype(), shape, whole.strides()};
}

// The last `whole_axes` of `out` are never cut, since results depend on the position along them.
void call_in_slices(const Call& call, const ConstView& first, const ConstView& last,
                    const View& out, std::size_t whole_axes, LongWork& work) {
  const Shape& shape = out.shape();
  std::size_t from_end = shape.size();
  while (from_end > whole_axes && shape[shape.size() - from_end] == 1) --from_end;
  if (out.element_count() <= slice_elements || from_end == whole_axes) {
    work.check_signals();
    return call(first, last, out);
  }
  const std::int64_t size = shape[shape.size() - from_end];
  for (const auto& [start, count] :
       {std::pair{std::int64_t{0}, size / 2}, std::pair{size / 2, size - size / 2}}) {
    call_in_slices(call, slice(first, from_end, start, count), slice(last, from_end, start, count),
                   slice(out, from_end, start, count), whole_axes, work);
  }
}

// Slices give the whole call's result only if it would be accepted, and if no slice overwrites what
// a later one reads.
bool can_slice(std::span<const Operand> inputs, const Output& out, const TensorType& result) {
  const View& written = out.view();
  if (type_of(written) != result || !inspect(written).contiguous) return false;
  return std::all_of(inputs.begin(), inputs.end(), [&](const Operand& input) {
    const ConstView& read = input.view();
    const bool is_in_place =
        read.data() == written.data() && type_of(read) == result && inspect(read).contiguous;
    return is_in_place || are_disjoint(inspect(read).addresses, inspect(written).addresses);
  });
}

// Makes call(first input, last input, out). Without inputs, `out` stands in for them.
template <class Function>
void run(std::span<const Operand> inputs, const Output& out, const TensorType& result,
         std::size_t whole_axes, const Function& call) {
  const ConstView& first = inputs.empty() ? out.view() : inputs.front().view();
  const ConstView& last = inputs.empty() ? out.view() : inputs.back().view();
  const std::int64_t elements = count_of(result);
  if (elements < unlocked_elements) return call(first, last, out.view());
  if (elements > slice_elements && can_slice(inputs, out, result)) {
    LongWork work;
    return call_in_slices(call, first, last, out.view(), whole_axes, work);
  }
  const WithoutGil released;
  call(first, last, out.view());
}

template <detail::Description D, class Function, class... Tensors>
nb::object apply(nb::handle out, const Function& call, Tensors... tensors) {
  std::size_t index = 0;
  const std::array inputs{Operand(tensors, D::operands[index++])...};
  const TensorType result =
      infer_result(type_rule_of<D>, type_of(inputs.front().view()), type_of(inputs.back().view()));
  Output output(out, result, inputs.front().api());
  run(inputs, output, result, detail::Elementwise<D> ? 0 : 1, call);
  return output.finish(std::array{tensors...}.front());
}

nb::object apply_mul(nb::handle a, nb::handle b, nb::handle out, nb::handle backend,
                     nb::handle threads, nb::handle float64) {
  const Options options = to_options(backend, threads, float64);
  const auto call = [&](const ConstView& first, const ConstView& last, const View& result) {
    mul(first, last, result, options);
  };
  return apply<detail::Mul>(out, call, a, b);
}

nb::object apply_inv(nb::handle x, nb::handle out, nb::handle backend, nb::handle threads) {
  const Options options = to_options(backend, threads);
  const auto call = [&](const ConstView& first, const ConstView&, const View& result) {
    inv(first, result, options);
  };
  return apply<detail::Inv>(out, call, x);
}

nb::object apply_atan_grad(nb::handle y, nb::handle dy, nb::handle out, nb::handle backend,
                           nb::handle threads) {
  const Options options = to_options(backend, threads);
  const auto call = [&](const ConstView& first, const ConstView& last, const View& result) {
    atan_grad(first, last, result, options);
  };
  return apply<detail::AtanGrad>(out, call, y, dy);
}

nb::object apply_interleaved_mrope(nb::handle x, nb::handle sections, nb::handle out,
                                   nb::handle backend, nb::handle threads) {
  const Options options = to_options(backend, threads);
  const Sections parsed = to_sections(sections);
  const auto call = [&](const ConstView& first, const ConstView&, const View& result) {
    interleaved_mrope(first, parsed, result, options);
  };
  return apply<detail::InterleavedMrope>(out, call, x);
}

using EyeFunction = void (*)(const View&, std::int64_t, const Options&);

nb::object write_eye(EyeFunction function, Output& output, const TensorType& type,
                     nb::handle offset, const Options& options) {
  const std::int64_t diagonal = to_integer(offset, "offset");
  run({}, output, type, 2, [&](const ConstView&, const ConstView&, const View& result) {
    function(result, diagonal, options);
  });
  return output.finish({});
}

nb::object apply_eye(nb::handle shape, nb::handle dtype, nb::handle offset, nb::handle out,
                     nb::handle backend, nb::handle threads) {
  const TensorType requested{to_dtype(dtype), to_shape(shape)};
  const TensorType type = infer_result(type_rule_of<detail::Eye>, requested, requested);
  Output output(out, type);
  verify::require_type("eye: out", type_of(output.view()), type);
  return write_eye(eye, output, type, offset, to_options(backend, threads));
}

nb::object apply_eye_diagonal(nb::handle out, nb::handle offset, nb::handle backend,
                              nb::handle threads) {
  if (out.is_none()) refuse_value("out", out, "eye_diagonal needs a tensor to write into");
  Output output(out, {});
  const TensorType given = type_of(output.view());
  const TensorType type = infer_result(type_rule_of<detail::EyeDiagonal>, given, given);
  return write_eye(eye_diagonal, output, type, offset, to_options(backend, threads));
}

// Every parameter is positional, and takes None too.
template <class... Handles>
void define(nb::module_& module, const char* name, nb::object (*function)(Handles...)) {
  module.def(name, function, (static_cast<void>(sizeof(Handles)), nb::arg().none())...);
}

}  // namespace

void bind_operators(nb::module_& module) {
  define(module, "mul", apply_mul);
  define(module, "inv", apply_inv);
  define(module, "atan_grad", apply_atan_grad);
  define(module, "interleaved_mrope", apply_interleaved_mrope);
  define(module, "eye", apply_eye);
  define(module, "eye_diagonal", apply_eye_diagonal);
}

}  // namespace exactops::python
