// The backends avx3_fp16 and neon_fp16, for which Highway 1.0.3 has no target. Each is the backend
// of its name with one microkernel replaced.
#pragma once

#include <exactops/semantics/mul.hpp>

#include "backends/registry.hpp"

// The Highway target that the extension adds to, or 0.
#if !defined(EXACTOPS_ASSEMBLES_FP16)
#define EXACTOPS_FLOAT16_TARGET 0
#elif defined(__aarch64__)
#define EXACTOPS_FLOAT16_TARGET HWY_NEON
#define EXACTOPS_FLOAT16_NAMESPACE N_NEON
#else
#define EXACTOPS_FLOAT16_TARGET HWY_AVX3
#define EXACTOPS_FLOAT16_NAMESPACE N_AVX3
#endif

namespace exactops {

// Mul in float16 arithmetic. The product of two float16 values is exact in float32, so either way
// it is rounded once.
struct Float16Mul : detail::Mul {};

// Only for a processor that runs EXACTOPS_FLOAT16_TARGET.
bool has_float16_arithmetic();

// To be called once.
detail::NamedKernels with_float16_arithmetic(const detail::NamedKernels& base,
                                             Microkernel float16_mul);

}  // namespace exactops
