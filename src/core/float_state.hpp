// F4: the caller's floating-point state changes no result, and no call changes that state.
#pragma once

#include <cstdint>

#if defined(__SSE2__) || defined(_M_X64)
#include <xmmintrin.h>
#else
#include <cfenv>
#endif

namespace exactops {

// While it lives, this thread rounds to nearest, keeps subnormals and traps nothing. Afterwards the
// modes and the exception flags are as they were.
class DefaultFloatState {
 public:
  DefaultFloatState(const DefaultFloatState&) = delete;
  DefaultFloatState& operator=(const DefaultFloatState&) = delete;

#if defined(__SSE2__) || defined(_M_X64)
  // <cfenv> would also save the x87 state, which takes longer than a small call.
  DefaultFloatState() : saved_(_mm_getcsr()) {
    if ((saved_ & ~exception_flags) != default_modes) _mm_setcsr(default_modes);
  }
  ~DefaultFloatState() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned exception_flags = 0x3F;
  static constexpr unsigned default_modes = 0x1F80;
  unsigned saved_;

#elif defined(__aarch64__)
  // <cfenv> would leave the alternative float16 format switched on.
  DefaultFloatState() {
    asm volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(modes_), "=r"(flags_) : : "memory");
    if (modes_ != 0) asm volatile("msr fpcr, xzr" : : : "memory");
  }
  ~DefaultFloatState() {
    if (modes_ != 0) asm volatile("msr fpcr, %0" : : "r"(modes_) : "memory");
    asm volatile("msr fpsr, %0" : : "r"(flags_) : "memory");
  }

 private:
  std::uint64_t modes_;
  std::uint64_t flags_;

#else
  DefaultFloatState() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatState() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_;
#endif
};

}  // namespace exactops
