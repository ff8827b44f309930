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

#include <hwy/foreach_target.h>
