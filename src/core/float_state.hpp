// F4: the caller's floating-point state changes no result, and no call changes that state.
#pragma once

#include <cstdint>

#if defined(__SSE2__) || defined(_M_X64)
#include <xmmintrin.h>
#else
#include <cfenv>
#endif

namespace exactops {

// What a NaN result is, where the processor offers the choice. Arm's default NaN is F3's, and its
// SIMD backends depend on that mode.
enum class Nans { propagated, canonical };

// While it lives, this thread rounds to nearest, keeps subnormals and traps nothing. Afterwards the
// modes and the exception flags are as they were.
class DefaultFloatState {
 public:
  DefaultFloatState(const DefaultFloatState&) = delete;
  DefaultFloatState& operator=(const DefaultFloatState&) = delete;

#if defined(__SSE2__) || defined(_M_X64)
  // <cfenv> would also save the x87 state, which takes longer than a small call.
  explicit DefaultFloatState(Nans /*nans*/ = Nans::propagated) : saved_(_mm_getcsr()) {
    if ((saved_ & ~exception_flags) != default_modes) _mm_setcsr(default_modes);
  }
  ~DefaultFloatState() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned exception_flags = 0x3F;
  static constexpr unsigned default_modes = 0x1F80;
  unsigned saved_;

#elif defined(__aarch64__)
  // <cfenv> would leave the alternative float16 format switched on.
  explicit DefaultFloatState(Nans nans = Nans::propagated)
      : wanted_(nans == Nans::canonical ? default_nan_mode : 0) {
    asm volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(modes_), "=r"(flags_) : : "memory");
    if (modes_ != wanted_) asm volatile("msr fpcr, %0" : : "r"(wanted_) : "memory");
  }
  ~DefaultFloatState() {
    if (modes_ != wanted_) asm volatile("msr fpcr, %0" : : "r"(modes_) : "memory");
    asm volatile("msr fpsr, %0" : : "r"(flags_) : "memory");
  }

 private:
  static constexpr std::uint64_t default_nan_mode = 1U << 25U;
  std::uint64_t wanted_;
  std::uint64_t modes_;
  std::uint64_t flags_;

#else
  explicit DefaultFloatState(Nans /*nans*/ = Nans::propagated) {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatState() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_;
#endif
};

}  // namespace exactops
