// Compiles the microkernels that float_products.cpp does not.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/simd/other_operators.cpp"
#include "backends/simd/foreach_target.hpp"

#include "backends/simd/ops/atan_grad-inl.hpp"
#include "backends/simd/ops/copy-inl.hpp"
#include "backends/simd/ops/interleaved_mrope-inl.hpp"
#include "backends/simd/ops/inv-inl.hpp"
#include "backends/simd/ops/mul_integer-inl.hpp"
