// The SIMD backends: a table of microkernels for each Highway target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/simd/targets.cpp"
#include "backends/simd/foreach_target.hpp"

#include <concepts>
#include <type_traits>

#include <hwy/highway.h>

#include "backends/kernels.hpp"
#include "backends/registry.hpp"
#include "backends/simd/divider.hpp"
#include "backends/simd/float16_arithmetic.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

// The files in ops/ instantiate these. The linker names any dtype path that they leave out.
template <class Op, class... In>
void elementwise(const Block& block);
template <class Op, class T, class... Others>
void sparing_divider(const Block& block);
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

constexpr Kernels dividing_kernels = make_kernels<VectorMicrokernels>();

#if EXACTOPS_SPARES_DIVIDER
template <class Op, class T, class... Others>
constexpr void spare_divider(Kernels& kernels, int percent_of_time) {
  constexpr std::size_t dtype = index_of(detail::dtype_of<T>());
  Path& path = kernels.elementwise[elementwise_index<Op>][dtype][dtype];
  path.loop = &sparing_divider<Op, T, Others...>;
  path.element_cost = static_cast<std::int16_t>(path.element_cost * percent_of_time / 100);
}

template <class... T>
constexpr Kernels make_sparing_kernels() {
  // As measured with AVX-512. A call that is quicker must be larger before threads pay.
  constexpr int inv_percent = 60;
  constexpr int atan_grad_percent = 80;
  Kernels kernels = dividing_kernels;
  (spare_divider<detail::Inv, T>(kernels, inv_percent), ...);
  (spare_divider<detail::AtanGrad, T, T>(kernels, atan_grad_percent), ...);
  return kernels;
}

constexpr Kernels sparing_kernels = make_sparing_kernels<float, float16, bfloat16>();

TargetKernels target_kernels() { return {&dividing_kernels, &sparing_kernels}; }
#else
TargetKernels target_kernels() { return {&dividing_kernels, nullptr}; }
#endif

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE

#include <algorithm>
#include <string_view>

#include "core/text.hpp"

namespace exactops {
namespace {

HWY_EXPORT(target_kernels);

TargetKernels kernels_of(std::int64_t target) {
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
    const auto add = [&](const Kernels* kernels, std::string_view suffix) {
      detail::NamedKernels& backend = found[count++];
      backend = {{}, kernels, target == fallback ? 4 : 1};
      const std::string_view name = target == fallback ? "portable" : hwy::TargetName(target);
      std::copy(suffix.begin(), suffix.end(),
                std::transform(name.begin(), name.end(), backend.name.begin(), to_lower));
    };
    // The target's own name goes to the table that suits this processor. The other is a backend
    // too, so that every machine tests both.
    const auto [dividing, sparing] = kernels_of(target);
    const bool spares = sparing != nullptr && has_slow_divider();
    if (sparing != nullptr) add(spares ? dividing : sparing, spares ? "_div" : "_rcp");
    add(spares ? sparing : dividing, "");
#if (HWY_TARGETS & EXACTOPS_FLOAT16_TARGET) != 0
    if (target == EXACTOPS_FLOAT16_TARGET && has_float16_arithmetic()) {
      found[count] = with_float16_arithmetic(
          found[count - 1], &EXACTOPS_FLOAT16_NAMESPACE::elementwise<Float16Mul, float16, float16>);
      ++count;
    }
#endif
  }
  return count;
}

}  // namespace exactops

#endif
