// The backend for processors with AVX512-FP16, for which Highway 1.0.3 has no target. It is the
// best AVX-512 backend with one microkernel replaced.
#pragma once

#include <hwy/detect_targets.h>

#include <exactops/semantics/mul.hpp>

#include "backends/registry.hpp"

#if defined(EXACTOPS_CAN_ASSEMBLE_FP16) && (HWY_TARGETS & HWY_AVX3) != 0
#define EXACTOPS_AVX3_FP16 1
#else
#define EXACTOPS_AVX3_FP16 0
#endif

namespace exactops {

// Mul in float16 arithmetic. The product of two float16 values is exact in float32, so both round
// once, and alike.
struct Float16Mul : detail::Mul {};

#if EXACTOPS_AVX3_FP16
// Only for a processor that runs Highway's AVX3.
bool runs_avx3_fp16();

// To be called once.
detail::NamedKernels make_avx3_fp16(const detail::NamedKernels& base);
#endif

}  // namespace exactops
