#include "backends/simd/divider.hpp"

#include <array>
#include <cstdint>

#if defined(__x86_64__) && __has_include(<cpuid.h>)
#include <cpuid.h>
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace exactops {

bool has_slow_divider() {
#ifdef signature_INTEL_ebx
  // Intel's takes as long as ten multiplications. AMD's is so fast that an estimate can lose.
  std::array<unsigned, 4> vendor{};
  auto& [eax, ebx, ecx, edx] = vendor;
  return __get_cpuid(0, &eax, &ebx, &ecx, &edx) != 0 && ebx == signature_INTEL_ebx &&
         ecx == signature_INTEL_ecx && edx == signature_INTEL_edx;
#elif defined(__aarch64__) && defined(__linux__)
  // With this bit, Linux lets a program read the core's implementer and part number.
  constexpr unsigned long cpuid = 1U << 11U;
  if ((getauxval(AT_HWCAP) & cpuid) == 0) return false;
  std::uint64_t id = 0;
  asm volatile("mrs %0, midr_el1" : "=r"(id));
  constexpr std::uint64_t implementer_and_part = 0xFF00FFF0;
  constexpr std::uint64_t kunpeng_920 = 0x4800D010;
  return (id & implementer_and_part) == kunpeng_920;
#else
  return false;
#endif
}

}  // namespace exactops
