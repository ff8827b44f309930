// F4: the host's floating-point state changes no result, traps nothing, and is left as it was.
#include <atomic>
#include <cfenv>
#include <vector>

#if defined(__SSE2__)
#include <xmmintrin.h>
#endif

#ifdef _OPENMP
#include <omp.h>
#endif

#include "support/scenario.hpp"

namespace exactops::test {
namespace {

// The modes and the exception flags.
std::uint64_t read_state() {
#if defined(__SSE2__)
  return _mm_getcsr();
#elif defined(__aarch64__)
  std::uint64_t modes = 0;
  asm volatile("mrs %0, fpcr" : "=r"(modes));
  return modes << 32 | static_cast<unsigned>(std::fetestexcept(FE_ALL_EXCEPT));
#else
  return magnitude(std::fegetround()) << 32 | magnitude(std::fetestexcept(FE_ALL_EXCEPT));
#endif
}

using Change = void (*)();

const std::vector<Change>& hostile_changes() {
  static const std::vector<Change> changes {
    [] { std::feraiseexcept(FE_DIVBYZERO); }, [] { std::fesetround(FE_UPWARD); },
        [] { std::fesetround(FE_DOWNWARD); }, [] { std::fesetround(FE_TOWARDZERO); },
#if defined(__SSE2__)
        [] { _mm_setcsr(_mm_getcsr() | 0x8000U); },   // flush to zero
        [] { _mm_setcsr(_mm_getcsr() | 0x0040U); },   // denormals are zero
        [] { _mm_setcsr(_mm_getcsr() & ~0x1F80U); },  // every trap
#elif defined(__aarch64__)
        // Flush to zero, default NaN, and the alternative float16.
        [] {
          asm volatile("msr fpcr, %0" : : "r"(std::uint64_t{0x07080000}));
        },
#elif defined(__GLIBC__)
        [] { feenableexcept(FE_ALL_EXCEPT); },
#endif
  };
  return changes;
}

// OpenMP keeps its workers between regions, so these are the threads that the library will get.
template <class Action>
void on_each_worker([[maybe_unused]] int threads, [[maybe_unused]] Action action) {
#ifdef _OPENMP
#pragma omp parallel num_threads(threads)
  if (omp_get_thread_num() != 0) action();
#endif
}

void expect_no_effect(const Scenario& scenario, const Options& options) {
  static thread_local std::uint64_t state = 0;
  const Expectation expectation(scenario);
  for (const Change change : hostile_changes()) {
    Tensor memory = expectation.fresh_memory();
    std::atomic<int> changed = 0;
    const auto prepare = [&] {
      std::fesetenv(FE_DFL_ENV);
      change();
      state = read_state();
    };
    const auto inspect = [&] {
      if (read_state() != state) ++changed;
    };
    const auto reset = [] { std::fesetenv(FE_DFL_ENV); };
    // The caller's steps are outside the regions, since LLVM's runtime undoes a change inside one.
    on_each_worker(options.threads, prepare);
    prepare();
    scenario.run(bytes_of(memory), options);
    inspect();
    on_each_worker(options.threads, inspect);
    reset();
    on_each_worker(options.threads, reset);
    ASSERT_TRUE(expectation.is_met_by(memory, options));
    ASSERT_EQ(changed, 0) << scenario.describe();
  }
}

TEST(FloatState, F4_OnOneThread) {
  for (const DTypePath& path : all_paths()) {
    for (const Backend& backend : backends()) {
      Scenario scenario(path, {7, 101});
      expect_no_effect(scenario, {backend, 1});
      // Through the loop engine, too.
      scenario.out.strides = {1, 7};
      expect_no_effect(scenario, {backend, 1});
    }
  }
}

TEST(FloatState, F4_InOpenMpWorkers) {
  for (const DTypePath& path : all_paths()) {
    if (path.element != nullptr) expect_no_effect(Scenario(path, threaded_shape), {{}, 2});
  }
}

}  // namespace
}  // namespace exactops::test
