// One case's tensors in guarded buffers, ready for one call of the kernel.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "verify/cases/case_spec.hpp"
#include "verify/compare/comparison.hpp"
#include "verify/run/guarded_buffer.hpp"
#include "verify/signature/answers.hpp"

namespace exactops::verify {

// From this size on, a case on ordinary data is made in place and never copied.
inline constexpr std::int64_t huge_elements = std::int64_t{1} << 27;

// What an experiment changes about a case. By default, nothing.
struct Variation {
  bool has_other_prefill = false;
  bool has_other_input_guards = false;
  // The tensors that are misaligned are so by much more.
  bool has_large_offset = false;
  // Changes the values of the case's contiguous inputs, once they are otherwise ready.
  std::function<void(std::vector<Tensor>&)> change_inputs{};
  // In place of the case's own, for the kernel and the reference. They do not change the inputs.
  std::optional<std::vector<Scalar>> scalars{};
};

class Trial {
 public:
  // A user's reference is called here. Throws Error if it misbehaves.
  Trial(CaseSpec spec, const Options& options, KernelRunner& runner,
        const Variation& variation = {});

  // True if the case must be dropped without a call, because an expected output has a NaN.
  [[nodiscard]] bool is_outside_domain() const { return is_outside_domain_; }

  [[nodiscard]] Ending call(KernelRunner& runner) const;

  // What the kernel changed outside the outputs' elements. For a huge case, call this once, and
  // before comparisons(), because it restores the inputs.
  [[nodiscard]] std::vector<Damage> find_damage() const;
  // Each output as it is now, beside what it should be. They are valid as long as this trial. Those
  // of a huge case have no golden, so a reference's faults can be modelled only after with_inputs.
  [[nodiscard]] std::vector<Comparison> comparisons() const;

  // What the kernel wrote, one for each output. Another trial of the same case can replay it.
  [[nodiscard]] std::vector<Recording> record() const;
  void replay(const std::vector<Recording>& recordings) const;

  [[nodiscard]] const CaseSpec& spec() const { return spec_; }
  [[nodiscard]] View output(std::size_t k = 0) const {
    return output_in(output_buffer(k).view(), k);
  }
  [[nodiscard]] const GuardedBuffer& input_buffer(std::size_t k) const {
    return buffers_[input_buffers_[k]];
  }
  [[nodiscard]] const GuardedBuffer& output_buffer(std::size_t k = 0) const {
    return buffers_[output_buffers_[k]];
  }
  // A huge case's tensors are too large to copy, so it cannot be recorded.
  [[nodiscard]] bool is_huge() const { return is_huge_; }
  [[nodiscard]] bool has_blind_fence() const;

 private:
  GuardedBuffer& add_buffer(KernelRunner& runner, const TensorType& type, std::size_t tensor,
                            const Variation& variation);
  void add_inputs(std::vector<Tensor>& inputs, KernelRunner& runner, const Variation& variation);
  void add_output(std::size_t k, const std::vector<Tensor>& inputs, KernelRunner& runner,
                  const Variation& variation);
  void add_huge_tensors(KernelRunner& runner);
  [[nodiscard]] View output_in(const ConstView& tensor, std::size_t k) const;

  CaseSpec spec_;
  Options options_;
  std::vector<Scalar> scalars_;
  std::vector<TensorType> types_;
  bool is_huge_;
  bool is_outside_domain_ = false;
  // Aliased inputs have one between them, and an output that is in place has its input's.
  std::vector<GuardedBuffer> buffers_;
  // Indices into `buffers_`.
  std::vector<std::size_t> input_buffers_;
  std::vector<std::size_t> output_buffers_;
  std::vector<ConstView> original_inputs_;
  // One for each output. It is null if the output is computed a chunk at a time.
  std::vector<GoldenPtr> goldens_;
  // The output of one of the library's operators, if the prefill needed it. Hard data is slow to
  // compute a second time.
  WipedTensor computed_;
  // What every element of a huge output held before.
  std::optional<Tensor> marker_;
};

}  // namespace exactops::verify
