// The SIMD backends: Highway compiles this file once for each target.
#include <cfloat>

static_assert(FLT_EVAL_METHOD == 0 || FLT_EVAL_METHOD == 16,
              "F1 needs float arithmetic without excess precision");

#if defined(__arm__) || defined(_M_ARM)
// 32-bit NEON flushes subnormals, and its divide is an estimate.
#define HWY_COMPILE_ONLY_SCALAR
#elif defined(__riscv)
// Its vectors may be wider than padded_rows.cpp has room for.
#define HWY_COMPILE_ONLY_SCALAR
#else
// Even the targets that the compiler's flags make redundant are backends.
#define HWY_COMPILE_ALL_ATTAINABLE
#endif

// The fallback is then SCALAR on every compiler. EMU128 takes Clang minutes to compile.
#define HWY_BROKEN_EMU128 1

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/simd/simd.cpp"
#include <hwy/foreach_target.h>  // before highway.h

#include <hwy/highway.h>

#include "backends/kernels.hpp"
#include "backends/registry.hpp"
#include "backends/simd/copy-inl.hpp"
#include "backends/simd/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

struct VectorLoops {
  template <class Op, class Out, class... In>
  static void elementwise(const Block& block) {
    run_elementwise<Op, Out, In...>(block);
  }

  template <class Word>
  static void copy(const Block& block) {
    copy_block<Word>(block);
  }
};

const Kernels* target_kernels() {
  static constexpr Kernels kernels = make_kernels<VectorLoops>();
  return &kernels;
}

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE

#include <algorithm>
#include <string_view>

#include "core/text.hpp"

namespace exactops {
namespace {

HWY_EXPORT(target_kernels);

const Kernels* kernels_of(std::int64_t target) {
  // A choice of our own, so that Highway's global one is neither read nor changed.
  hwy::ChosenTarget choice;
  choice.Update(target);
  const auto& table = HWY_DISPATCH_TABLE(target_kernels);
  return table[std::size(table) == 1 ? 0 : choice.GetIndex()]();
}

}  // namespace

void finish_streaming() { hwy::FlushStream(); }

std::size_t find_simd_backends(std::span<detail::NamedKernels> found) {
  constexpr std::int64_t fallback = HWY_TARGETS & (HWY_SCALAR | HWY_EMU128);
  const std::int64_t targets = (hwy::SupportedTargets() & HWY_TARGETS) | fallback;
  std::size_t count = 0;
  // Better targets have lower bits.
  for (std::int64_t target = HWY_SCALAR; target != 0; target >>= 1) {
    if ((targets & target) == 0) continue;
    detail::NamedKernels& backend = found[count++];
    backend = {{}, kernels_of(target), target == fallback ? 4 : 1};
    const std::string_view name = target == fallback ? "portable" : hwy::TargetName(target);
    std::transform(name.begin(), name.end(), backend.name.begin(), to_lower);
  }
  return count;
}

}  // namespace exactops

#endif
