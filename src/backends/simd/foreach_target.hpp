// Compiles the file that HWY_TARGET_INCLUDE names once for each Highway target that is a backend.
// That file includes this one first.
#pragma once

#include <cfloat>

static_assert(FLT_EVAL_METHOD == 0 || FLT_EVAL_METHOD == 16,
              "F1 needs float arithmetic without excess precision");

#if defined(__arm__) || defined(_M_ARM)
// 32-bit NEON flushes subnormals, and its divide is an estimate.
#define HWY_COMPILE_ONLY_SCALAR
#elif defined(__riscv)
// Its vectors may be wider than rows/padded.cpp has room for.
#define HWY_COMPILE_ONLY_SCALAR
#else
// Even the targets that the compiler's flags make redundant are backends.
#define HWY_COMPILE_ALL_ATTAINABLE
#endif

// The fallback is then SCALAR on every compiler. EMU128 takes Clang minutes to compile.
#define HWY_BROKEN_EMU128 1

#if (defined(__x86_64__) || defined(__i386__)) && !defined(HWY_BASELINE_TARGETS) && \
    !defined(HWY_COMPILE_ONLY_STATIC)
// Highway always compiles its baseline, which would be SSE2, or whatever -march allows.
#define HWY_BASELINE_TARGETS HWY_SCALAR
#endif

#include <hwy/detect_targets.h>

// The targets that are worth their compile time. The others add no instruction that matters to our
// loops.
#if HWY_ARCH_X86
#define EXACTOPS_TARGETS (HWY_SSSE3 | HWY_AVX2 | HWY_AVX3)
#elif HWY_ARCH_ARM_A64
#define EXACTOPS_TARGETS (HWY_NEON | HWY_SVE | HWY_SVE_256 | HWY_SVE2_128)
#endif

#if defined(EXACTOPS_TARGETS) && HWY_TARGETS == HWY_ATTAINABLE_TARGETS
#undef HWY_TARGETS
#define HWY_TARGETS (HWY_ATTAINABLE_TARGETS & (EXACTOPS_TARGETS | HWY_SCALAR | HWY_STATIC_TARGET))
#endif

#include <hwy/foreach_target.h>
