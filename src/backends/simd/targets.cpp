// The SIMD backends: a table of microkernels for each Highway target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/simd/targets.cpp"
#include "backends/simd/foreach_target.hpp"

#include <concepts>
#include <type_traits>

#include <hwy/highway.h>

#include "backends/kernels.hpp"
#include "backends/registry.hpp"
#include "backends/simd/float16_arithmetic.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

// The files in ops/ instantiate these. The linker names any dtype path that they leave out.
template <class Op, class... In>
void elementwise(const Block& block);
template <class Word>
void select_plane(const Block& block);
template <class Word>
void copy_block(const Block& block);

// A wrapping product has the same bits with or without a sign, so one microkernel serves both.
template <class Op, class T>
using SharedElement =
    std::conditional_t<std::same_as<Op, detail::Mul> && std::same_as<T, std::uint8_t>, std::int8_t,
                       T>;

struct VectorMicrokernels {
  template <class Op, class... In>
  static constexpr Microkernel compute = &elementwise<Op, SharedElement<Op, In>...>;
  template <class Word>
  static constexpr Microkernel select = &select_plane<Word>;
  template <class Word>
  static constexpr Microkernel copy = &copy_block<Word>;
};

const Kernels* target_kernels() {
  static constexpr Kernels kernels = make_kernels<VectorMicrokernels>();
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
  // Highway's global choice belongs to the host.
  hwy::ChosenTarget choice;
  choice.Update(target);
  const auto& table = HWY_DISPATCH_TABLE(target_kernels);
  return table[std::size(table) == 1 ? 0 : choice.GetIndex()]();
}

std::int64_t supported_targets() {
  const std::int64_t targets = hwy::SupportedTargets();
  // That call points the host's dispatch at every target, even those that the host has disabled.
  hwy::GetChosenTarget().Update(targets);
  return targets;
}

}  // namespace

std::size_t find_simd_backends(std::span<detail::NamedKernels> found) {
  constexpr std::int64_t fallback = HWY_TARGETS & (HWY_SCALAR | HWY_EMU128);
  const std::int64_t targets = (supported_targets() & HWY_TARGETS) | fallback;
  std::size_t count = 0;
  // Better targets have lower bits.
  for (std::int64_t target = HWY_SCALAR; target != 0; target >>= 1) {
    if ((targets & target) == 0) continue;
    detail::NamedKernels& backend = found[count];
    backend = {{}, kernels_of(target), target == fallback ? 4 : 1};
    const std::string_view name = target == fallback ? "portable" : hwy::TargetName(target);
    std::transform(name.begin(), name.end(), backend.name.begin(), to_lower);
    ++count;
#if (HWY_TARGETS & EXACTOPS_FLOAT16_TARGET) != 0
    if (target == EXACTOPS_FLOAT16_TARGET && has_float16_arithmetic()) {
      found[count++] = with_float16_arithmetic(
          backend, &EXACTOPS_FLOAT16_NAMESPACE::elementwise<Float16Mul, float16, float16>);
    }
#endif
  }
  return count;
}

}  // namespace exactops

#endif
