#include "backends/simd/avx3_fp16.hpp"

#ifdef EXACTOPS_ASSEMBLES_FP16

#include <cpuid.h>

namespace exactops {

bool runs_avx3_fp16() {
  // Older compilers have no name for it.
  constexpr unsigned avx512_fp16 = 1U << 23U;
  std::array<unsigned, 4> features{};
  auto& [eax, ebx, ecx, edx] = features;
  return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (edx & avx512_fp16) != 0;
}

detail::NamedKernels make_avx3_fp16(const detail::NamedKernels& base, Microkernel float16_mul) {
  static Kernels kernels = *base.kernels;
  constexpr std::size_t dtype = index_of(DType::float16);
  Path& path = kernels.elementwise[elementwise_index<detail::Mul>][dtype][dtype];
  path.loop = float16_mul;
  path.element_cost = 0;
  return {{"avx3_fp16"}, &kernels, base.cost};
}

}  // namespace exactops

#endif
