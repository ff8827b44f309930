// One case's tensors in guarded buffers, ready for one call of the kernel.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include <exactops/verify/check.hpp>

#include "verify/diagnose/result.hpp"
#include "verify/operators/answers.hpp"
#include "verify/sweep/case_spec.hpp"
#include "verify/sweep/guarded_buffer.hpp"

namespace exactops::verify {

// What an experiment changes about a case. By default, nothing.
struct Variation {
  bool has_other_prefill = false;
  bool has_other_input_guards = false;
  // An input with a value here has it in every element, and in its guards.
  std::array<std::optional<Bits>, max_inputs> constants{};
  // The tensors that are misaligned are so by much more.
  bool has_large_offset = false;
};

// How one of a case's tensors lies in its buffer.
Placement placement_of(const CaseSpec& spec, std::size_t tensor, const TensorType& type,
                       bool has_large_offset);

class Trial {
 public:
  Trial(CaseSpec spec, const Options& options, KernelRunner& runner,
        const Variation& variation = {});

  // Calls the kernel, and gives the verdict with no diagnosis.
  Result run(KernelRunner& runner, const CheckOptions& options);
  [[nodiscard]] const Ending& ending() const { return ending_; }

  // The output as it is now, beside what it should be. It is valid as long as this trial.
  [[nodiscard]] Comparison comparison() const;

  [[nodiscard]] View output() const { return output_in(output_buffer().view()); }
  [[nodiscard]] const CaseSpec& spec() const { return spec_; }
  [[nodiscard]] const GuardedBuffer& input_buffer(std::size_t k) const;
  [[nodiscard]] const GuardedBuffer& output_buffer() const;
  [[nodiscard]] bool is_huge() const { return is_huge_; }
  [[nodiscard]] bool has_blind_fence() const;

 private:
  GuardedBuffer& add_buffer(KernelRunner& runner, const TensorType& type, std::size_t tensor,
                            const Variation& variation);
  void add_inputs(std::vector<Tensor>& inputs, KernelRunner& runner, const Variation& variation);
  void add_huge_tensors(KernelRunner& runner);
  [[nodiscard]] View output_in(const ConstView& tensor) const;
  [[nodiscard]] std::vector<Finding> find_damage() const;

  CaseSpec spec_;
  Options options_;
  TensorType type_;
  bool is_huge_;
  // The inputs', and then the output's if it has its own. Aliased inputs have one between them.
  std::vector<GuardedBuffer> buffers_;
  std::vector<ConstView> original_inputs_;
  // The case's model, for these inputs.
  ModelPtr model_;
  // The expected output, if the prefill needed it. Hard data is slow to compute a second time.
  WipedTensor golden_;
  // What every element of a huge output held before.
  std::optional<Tensor> marker_;
  Ending ending_;
};

}  // namespace exactops::verify
