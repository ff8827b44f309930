// The definitions in device code. nvcc needs --expt-relaxed-constexpr to call them there.
#include <complex>
#include <cstdint>

#include <exactops/semantics/atan_grad.hpp>
#include <exactops/semantics/eye.hpp>
#include <exactops/semantics/interleaved_mrope.hpp>
#include <exactops/semantics/inv.hpp>
#include <exactops/semantics/mul.hpp>

namespace eo = exactops;
namespace sem = exactops::semantics;

template <class A, class B, class Result>
__global__ void mul(const A* a, const B* b, Result* out) {
  out[threadIdx.x] = sem::mul(a[threadIdx.x], b[threadIdx.x]);
}

template <class T>
__global__ void inv(const T* x, T* out) {
  out[threadIdx.x] = sem::inv(x[threadIdx.x]);
}

template <class T>
__global__ void atan_grad(const T* y, const T* dy, T* out) {
  out[threadIdx.x] = sem::atan_grad(y[threadIdx.x], dy[threadIdx.x]);
}

__global__ void mul_by_rule(const double* a, const double* b, eo::Float64Rule rule, double* out) {
  out[threadIdx.x] = sem::mul(a[threadIdx.x], b[threadIdx.x], rule);
}

__global__ void planes(eo::Sections sections, int* out) {
  out[threadIdx.x] = sem::mrope_plane(threadIdx.x, sections);
}

__global__ void diagonal(std::int64_t offset, bool* out) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = sem::on_diagonal(blockIdx.x, threadIdx.x, offset);
}

template __global__ void mul(const eo::boolean*, const eo::boolean*, eo::boolean*);
template __global__ void mul(const std::int8_t*, const std::int8_t*, std::int8_t*);
template __global__ void mul(const std::uint8_t*, const std::uint8_t*, std::uint8_t*);
template __global__ void mul(const std::int16_t*, const std::int16_t*, std::int16_t*);
template __global__ void mul(const std::int32_t*, const std::int32_t*, std::int32_t*);
template __global__ void mul(const std::int64_t*, const std::int64_t*, std::int64_t*);
template __global__ void mul(const eo::float16*, const eo::float16*, eo::float16*);
template __global__ void mul(const eo::bfloat16*, const eo::bfloat16*, eo::bfloat16*);
template __global__ void mul(const float*, const float*, float*);
template __global__ void mul(const double*, const double*, double*);
template __global__ void mul(const eo::complex32*, const eo::complex32*, eo::complex32*);
template __global__ void mul(const eo::complex64*, const eo::complex64*, eo::complex64*);
template __global__ void mul(const eo::float16*, const eo::bfloat16*, float*);
template __global__ void inv(const std::int32_t*, std::int32_t*);
template __global__ void inv(const eo::float16*, eo::float16*);
template __global__ void inv(const eo::bfloat16*, eo::bfloat16*);
template __global__ void inv(const float*, float*);
template __global__ void atan_grad(const eo::float16*, const eo::float16*, eo::float16*);
template __global__ void atan_grad(const eo::bfloat16*, const eo::bfloat16*, eo::bfloat16*);
template __global__ void atan_grad(const float*, const float*, float*);
