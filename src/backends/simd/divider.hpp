// Where the divider is slow, Inv and AtanGrad are faster with microkernels that spare it.
#pragma once

// Whether the current Highway target has those. They need a fused multiply-add. No processor that
// stops at SSSE3 has one, and none with SVE is known to have a slow divider.
#define EXACTOPS_SPARES_DIVIDER \
  (HWY_NATIVE_FMA && (HWY_TARGET & (HWY_AVX2 | HWY_AVX3 | HWY_NEON)) != 0)

namespace exactops {

struct Kernels;

// One Highway target's tables.
struct TargetKernels {
  const Kernels* dividing;
  const Kernels* sparing;  // or null
};

// False for any processor on which the gain is neither measured nor modelled.
bool has_slow_divider();

}  // namespace exactops
