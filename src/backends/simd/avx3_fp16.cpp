#include "backends/simd/avx3_fp16.hpp"

#if EXACTOPS_AVX3_FP16

#include <cpuid.h>

namespace exactops {

namespace N_AVX3 {
// ops/mul_float.cpp instantiates this.
template <class Op, class... In>
void elementwise(const Block& block);
}  // namespace N_AVX3

bool runs_avx3_fp16() {
  std::array<unsigned, 4> features{};
  auto& [eax, ebx, ecx, edx] = features;
  return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (edx & 1U << 23U) != 0;
}

detail::NamedKernels make_avx3_fp16(const detail::NamedKernels& base) {
  static Kernels kernels = *base.kernels;
  constexpr std::size_t dtype = index_of(DType::float16);
  Path& path = kernels.elementwise[elementwise_index<detail::Mul>][dtype][dtype];
  path.loop = &N_AVX3::elementwise<Float16Mul, float16, float16>;
  path.element_cost = 0;
  return {{"avx3_fp16"}, &kernels, base.cost};
}

}  // namespace exactops

#endif
