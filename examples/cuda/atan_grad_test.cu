// Sweeps a CUDA kernel under GoogleTest.
#include <cstdint>

#include <gtest/gtest.h>

#include "device_case.hpp"

namespace eo = exactops;

// Written with operators, y * y + 1 would be fused, and the sweep would say so.
__global__ void atan_grad(const float* y, const float* dy, float* out, std::int64_t count) {
  const std::int64_t step = std::int64_t{gridDim.x} * blockDim.x;
  for (std::int64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += step) {
    out[i] = __fdiv_rn(dy[i], __fadd_rn(__fmul_rn(y[i], y[i]), 1.0F));
  }
}

TEST(AtanGrad, Conforms) {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) GTEST_SKIP() << "no CUDA device";

  const auto kernel = [](const eo::verify::SweepCase& c) {
    const DeviceCase device(c);
    atan_grad<<<128, 256>>>(device.input<float>(0), device.input<float>(1), device.output<float>(),
                            c.output.element_count());
    device.copy_back();
  };
  eo::verify::SweepOptions options;
  options.dtypes = {eo::DType::float32};
  options.layouts = {"contiguous", "offset", "in-place"};
  const auto report = eo::verify::sweep({eo::verify::Operator::atan_grad}, kernel, options);
  EXPECT_TRUE(report.passed) << report.text;
}
