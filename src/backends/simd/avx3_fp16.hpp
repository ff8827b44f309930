// The backend for processors with AVX512-FP16, for which Highway 1.0.3 has no target. It is the
// best AVX-512 backend with one microkernel replaced.
#pragma once

#include <exactops/semantics/mul.hpp>

#include "backends/registry.hpp"

namespace exactops {

// Mul in float16 arithmetic. The product of two float16 values is exact in float32, so either way
// it is rounded once.
struct Float16Mul : detail::Mul {};

// Only for a processor that runs Highway's AVX3.
bool runs_avx3_fp16();

// To be called once.
detail::NamedKernels make_avx3_fp16(const detail::NamedKernels& base, Microkernel float16_mul);

}  // namespace exactops
