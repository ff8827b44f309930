// ignored-offset: a view was taken from the start of its storage, or of its whole buffer.
#include "verify/base/wording.hpp"
#include "verify/causes/causes.hpp"
#include "verify/diagnose/replay.hpp"

namespace exactops::verify {
namespace {

// The sweep aligns a tensor's storage as a device's allocator does.
Walk from_storage(const WalkedTensor& tensor) {
  Walk walk = tensor.right_walk;
  const auto address = reinterpret_cast<std::uintptr_t>(tensor.view.data());
  const auto excess = static_cast<std::int64_t>(address % buffer_alignment);
  if (tensor.is_in_buffer) walk.origin = -excess / info(tensor.type.dtype).size;
  return walk;
}

Walk from_buffer(const WalkedTensor& tensor) {
  Walk walk = tensor.right_walk;
  if (tensor.is_in_buffer) walk.origin = tensor.lowest;
  return walk;
}

}  // namespace

std::optional<Prediction> predict_ignored_offset(const Cause& cause, const WrongOutput& output,
                                                 const Unexplained& unexplained) {
  // A wrong origin moves the first element too, and every other.
  if (2 * unexplained.elements.count() < output.comparison.elements &&
      !unexplained.elements.contains(0)) {
    return std::nullopt;
  }
  Replay replay(output, unexplained);
  for (const auto misread : {from_storage, from_buffer}) {
    const std::optional<Significance> significance = replay.try_on_each(misread);
    if (!significance) continue;
    const std::string detail = replay.describe_misread([&](const WalkedTensor& tensor) {
      return fmt::format("from the start of its {}, {} before its first element",
                         misread == from_storage ? "storage" : "buffer",
                         counted(-tensor.walk().origin, "element"));
    });
    return {{replay.evidence_for(cause, *significance, detail)}};
  }
  return std::nullopt;
}

// A kernel that only aligns its address down loses a small offset too, but not a large one.
Evidence try_larger_offset(const Cause& cause, KernelCaller& caller, const Observation& failed) {
  Evidence evidence = Evidence::unknown();
  caller.call_again(failed.spec, {.has_large_offset = true},
                    [&](const Observation& seen, const std::vector<Comparison>& comparisons) {
                      evidence = Evidence::ruled_out();
                      for (std::size_t k = 0; k < seen.outputs.size(); ++k) {
                        if (seen.outputs[k].passed) continue;
                        const WrongOutput output(comparisons[k], caller.check_options, false);
                        if (predict_ignored_offset(cause, output, output.wrong))
                          evidence = Evidence::seen(cause, "");
                      }
                    });
  return evidence;
}

}  // namespace exactops::verify
