// Eigen, with an array expression along the longest run that the layout has.
#include <complex>
#include <string>

#include <Eigen/Core>

#include "core/dtypes.hpp"
#include "workload.hpp"

namespace exactops::bench {
namespace {

using Eigen::Dynamic;
template <class T>
using Array = Eigen::Array<T, Dynamic, 1>;
template <class T>
using Run = Eigen::Map<Array<T>>;
template <class T>
using StridedRun = Eigen::Map<Array<T>, 0, Eigen::InnerStride<>>;
template <class T>
using Rows =
    Eigen::Map<Eigen::Matrix<T, Dynamic, Dynamic, Eigen::RowMajor>, 0, Eigen::OuterStride<>>;

// Returns make(T{}) for Eigen's scalar type of a dtype.
template <class Make>
std::vector<Runner> with_float_type(DType dtype, Make make) {
  if (dtype == DType::float16) return make(Eigen::half());
  if (dtype == DType::bfloat16) return make(Eigen::bfloat16());
  return make(float());
}

template <class Make>
std::vector<Runner> with_type(DType dtype, Make make) {
  switch (dtype) {
    // NOLINTNEXTLINE(bugprone-branch-clone): the types differ
    case DType::boolean: return make(bool());
    case DType::int8:
    case DType::uint8: return make(std::uint8_t());
    case DType::int16: return make(std::int16_t());
    case DType::int32: return make(std::int32_t());
    case DType::int64: return make(std::int64_t());
    case DType::float64: return make(double());
    case DType::complex32: return {};
    case DType::complex64: return make(std::complex<float>());
    default: return with_float_type(dtype, make);
  }
}

template <class T>
Run<T> whole(const Workload& workload, const View& view) {
  return {static_cast<T*>(view.data()), workload.elements()};
}

// A Mul's dimensions, innermost first and merged where the layouts allow, as a user would by hand.
struct Axis {
  std::int64_t size = 1;
  std::array<std::int64_t, 2> stride{};
};

std::array<Axis, 3> merged_axes(const Workload& workload) {
  std::array<Axis, 3> axes;
  std::size_t count = 0;
  const Shape& shape = workload.out().shape();
  for (std::size_t back = 1; back <= shape.size(); ++back) {
    Axis axis{shape[shape.size() - back]};
    if (axis.size == 1) continue;
    bool merges = count > 0;
    for (std::size_t i = 0; i < 2; ++i) {
      const View& input = workload.input(i);
      const std::size_t rank = input.shape().size();
      if (back <= rank && input.shape()[rank - back] != 1)
        axis.stride[i] = input.strides()[rank - back];
      merges = merges && axis.stride[i] == axes[count - 1].stride[i] * axes[count - 1].size;
    }
    if (merges) {
      axes[count - 1].size *= axis.size;
    } else {
      axes.at(count++) = axis;
    }
  }
  return axes;
}

template <class Out, class A, class B>
std::vector<Runner> multiply(const Workload& workload) {
  const std::array<Axis, 3> axes = merged_axes(workload);
  const std::int64_t n = axes[0].size;
  const auto each_run = [&](auto product) -> std::vector<Runner> {
    return {[=, out = static_cast<Out*>(workload.out().data()),
             a = static_cast<A*>(workload.input(0).data()),
             b = static_cast<B*>(workload.input(1).data())] {
      const Axis rows = axes[1];
      const Axis planes = axes[2];
      for (std::int64_t p = 0; p < planes.size; ++p) {
        for (std::int64_t r = 0; r < rows.size; ++r) {
          Run<Out>(out + (p * rows.size + r) * n, n) =
              product(a + p * planes.stride[0] + r * rows.stride[0],
                      b + p * planes.stride[1] + r * rows.stride[1]);
        }
      }
    }};
  };
  const auto run = [n](auto* data) { return Run<std::remove_pointer_t<decltype(data)>>(data, n); };
  const auto [a_step, b_step] = axes[0].stride;
  if (a_step == 1 && b_step == 1) {
    return each_run(
        [=](A* a, B* b) { return run(a).template cast<Out>() * run(b).template cast<Out>(); });
  }
  if constexpr (detail::OneOf<Out, float, Eigen::half, Eigen::bfloat16>) {
    if (b_step == 0)
      return each_run([=](A* a, B* b) { return run(a).template cast<Out>() * Out(*b); });
    if constexpr (std::is_same_v<A, B>) {
      if (workload.out().shape().size() == 1 && workload.out().strides()[0] != 1) {
        const auto strided = [n](const View& view) {
          return StridedRun<Out>(static_cast<Out*>(view.data()), n,
                                 Eigen::InnerStride<>(view.strides()[0]));
        };
        return {[out = strided(workload.out()), a = strided(workload.input(0)),
                 b = strided(workload.input(1))]() mutable { out = a * b; }};
      }
      if (a_step == 0) return each_run([=](A* a, B* b) { return *a * run(b); });
      if (b_step == -1)
        return each_run([=](A* a, B* b) { return run(a) * run(b - (n - 1)).reverse(); });
      return each_run([=, step = b_step](A* a, B* b) {
        return run(a) * StridedRun<B>(b, n, Eigen::InnerStride<>(step));
      });
    }
  }
  return {};
}

template <class T>
std::vector<Runner> gather(const Workload& workload) {
  const View& x = workload.input(0);
  const Sections sections = workload.description.operation.sections;
  const std::int64_t columns = x.shape().back();
  const std::int64_t tokens = workload.elements() / columns;
  const bool transposed = x.strides().back() != 1 || workload.description.in_place;
  const auto matrix = [&](const View& view, std::int64_t plane) {
    T* const data = static_cast<T*>(view.data()) + plane * x.strides()[0];
    return transposed ? Rows<T>(data, columns, tokens, tokens)
                      : Rows<T>(data, tokens, columns, *(view.strides().end() - 2));
  };
  if (transposed && !workload.description.in_place) {
    return {[=, out = Rows<T>(static_cast<T*>(workload.out().data()), tokens, columns, columns),
             planes = std::array{matrix(x, 0), matrix(x, 1), matrix(x, 2)}]() mutable {
      for (std::int64_t d = 0; d < columns; ++d) {
        const auto plane = static_cast<std::size_t>(semantics::mrope_plane(d, sections));
        out.col(d) = planes[plane].row(d).transpose();
      }
    }};
  }
  const auto of_plane = [&](std::int64_t plane) {
    return Eigen::seqN(
        plane, std::min(sections[static_cast<std::size_t>(plane)], (columns - plane + 2) / 3), 3);
  };
  return {[=, out = matrix(workload.out(), 0), time = matrix(x, 0), height = matrix(x, 1),
           width = matrix(x, 2), h = of_plane(1), w = of_plane(2)]() mutable {
    if (transposed) {
      for (std::int64_t i = 0; i < h.size(); ++i) out.row(h[i]) = height.row(h[i]);
      for (std::int64_t i = 0; i < w.size(); ++i) out.row(w[i]) = width.row(w[i]);
      return;
    }
    for (std::int64_t s = 0; s < tokens; ++s) {
      out.row(s) = time.row(s);
      out.row(s)(h) = height.row(s)(h);
      out.row(s)(w) = width.row(s)(w);
    }
  }};
}

template <class T>
std::vector<Runner> identity(const Workload& workload) {
  const std::int64_t columns = workload.out().shape().back();
  const std::int64_t rows = *(workload.out().shape().end() - 2);
  return {[=, data = static_cast<T*>(workload.out().data()), elements = workload.elements(),
           whole = workload.description.operation.op == Operator::eye] {
    for (std::int64_t at = 0; at < elements; at += rows * columns) {
      Eigen::Map<Eigen::Matrix<T, Dynamic, Dynamic, Eigen::RowMajor>> matrix(data + at, rows,
                                                                             columns);
      if (whole) {
        matrix.setIdentity();
      } else {
        matrix.diagonal().setOnes();
      }
    }
  }};
}

template <class T>
std::vector<Runner> divide(const Workload& workload) {
  auto out = whole<T>(workload, workload.out());
  const auto a = whole<T>(workload, workload.input(0));
  if (workload.inputs() == 1) return {[=]() mutable { out = a.inverse(); }};
  const auto b = whole<T>(workload, workload.input(1));
  return {[=]() mutable { out = b / (a.square() + T(1)); },
          [=]() mutable {
            out = (b.template cast<float>() / (a.template cast<float>().square() + 1.0F))
                      .template cast<T>();
          }};
}

std::vector<Runner> formulations(const Workload& workload) {
  const DType dtype = workload.out().dtype();
  switch (workload.description.operation.op) {
    case Operator::mul:
      if (workload.input(0).dtype() == workload.input(1).dtype()) {
        return with_type(dtype, [&]<class T>(T) { return multiply<T, T, T>(workload); });
      }
      return with_float_type(workload.input(0).dtype(), [&]<class A>(A) {
        return with_float_type(workload.input(1).dtype(), [&]<class B>(B) -> std::vector<Runner> {
          if constexpr (std::is_same_v<A, B>)
            return {};
          else
            return multiply<float, A, B>(workload);
        });
      });
    case Operator::inv:
    case Operator::atan_grad:
      if (dtype != DType::int32)
        return with_float_type(dtype, [&]<class T>(T) { return divide<T>(workload); });
      return {[out = whole<int>(workload, workload.out()),
               x = whole<int>(workload, workload.input(0))]() mutable {
        out = (x.abs() == 1).select(x, 0);
      }};
    case Operator::interleaved_mrope:
      if (size_of(dtype) == 1) return gather<std::uint8_t>(workload);
      if (size_of(dtype) == 2) return gather<std::int16_t>(workload);
      return size_of(dtype) == 4 ? gather<float>(workload) : gather<double>(workload);
    default: return with_type(dtype, [&]<class T>(T) { return identity<T>(workload); });
  }
}

[[maybe_unused]] const bool registered = [] {
  const std::string version = std::to_string(EIGEN_WORLD_VERSION) + "." +
                              std::to_string(EIGEN_MAJOR_VERSION) + "." +
                              std::to_string(EIGEN_MINOR_VERSION);
  peers().push_back({"eigen", version, formulations});
  return true;
}();

}  // namespace
}  // namespace exactops::bench
