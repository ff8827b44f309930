// Compiles Mul's microkernels for floats. The operators share two units, because reading Highway's
// headers takes as long as compiling one operator. Two can still be compiled side by side.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/simd/float_products.cpp"
#include "backends/simd/foreach_target.hpp"

#include "backends/simd/ops/mul_complex-inl.hpp"
#include "backends/simd/ops/mul_float-inl.hpp"
#include "backends/simd/ops/mul_float64-inl.hpp"
