#include "backends/simd/float16_arithmetic.hpp"

#ifdef EXACTOPS_ASSEMBLES_FP16

#include <cstring>

#ifndef __aarch64__
#include <cpuid.h>
#elif defined(__linux__)
#include <sys/auxv.h>
#endif

namespace exactops {

bool has_float16_arithmetic() {
  // Older compilers and C libraries have no names for these bits.
#ifndef __aarch64__
  constexpr unsigned avx512_fp16 = 1U << 23U;
  std::array<unsigned, 4> features{};
  auto& [eax, ebx, ecx, edx] = features;
  return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (edx & avx512_fp16) != 0;
#elif defined(__linux__)
  constexpr unsigned long asimdhp = 1U << 10U;
  return (getauxval(AT_HWCAP) & asimdhp) != 0;
#elif defined(__ARM_FEATURE_FP16_VECTOR_ARITHMETIC)
  return true;
#else
  return false;
#endif
}

detail::NamedKernels with_float16_arithmetic(const detail::NamedKernels& base,
                                             Microkernel float16_mul) {
  static Kernels kernels = *base.kernels;
  constexpr std::size_t dtype = index_of(DType::float16);
  Path& path = kernels.elementwise[elementwise_index<detail::Mul>][dtype][dtype];
  path.loop = float16_mul;
  path.element_cost = 0;
  detail::NamedKernels backend{base.name, &kernels, base.cost};
  std::strcat(backend.name.data(), "_fp16");
  return backend;
}

}  // namespace exactops

#endif
