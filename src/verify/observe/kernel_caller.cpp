#include "verify/observe/kernel_caller.hpp"

#include <algorithm>
#include <utility>

#include "core/float_state.hpp"
#include "verify/cases/domain.hpp"

namespace exactops::verify {
namespace {

std::int64_t count_changes(const Comparison& before, const Comparison& after,
                           const CheckOptions& options) {
  const Comparator comparator = comparator_for(before, options);
  ChunkReader first(before);
  ChunkReader second(after);
  const ElementType& type = before.type;
  std::int64_t changed = 0;
  for (std::int64_t chunk = 0; chunk < before.chunks.count(); ++chunk) {
    first.move_to(chunk);
    second.move_to(chunk);
    const std::byte* const first_prefill = first.fetch_prefill();
    const std::byte* const second_prefill = second.fetch_prefill();
    for (std::int64_t i = 0; i < first.size(); ++i) {
      const Bits one = type.load(first.actual(), i);
      const Bits other = type.load(second.actual(), i);
      const bool is_unwritten =
          one == type.load(first_prefill, i) && other == type.load(second_prefill, i);
      if (type.same_value(one, other) || is_unwritten) continue;
      changed +=
          comparator.accepts(first.sample(i)) && comparator.accepts(second.sample(i)) ? 0 : 1;
    }
  }
  return changed;
}

}  // namespace

KernelCaller::KernelCaller(KernelRunner& runner, const SweepOptions& sweep_options,
                           const CaseLog& own_log, std::function<void()> before_call)
    : options(sweep_options),
      check_options{options.accept, options.allow, options.options},
      log(own_log),
      runner_(runner),
      before_call_(std::move(before_call)) {}

void KernelCaller::set_budget_for(std::int64_t cases) {
  // With row data there are more experiments, and some of them bisect an axis.
  const bool has_row_data =
      !log.observations.empty() && log.observations[0].spec.signature->takes_row_data();
  budget_ = std::max<std::int64_t>(has_row_data ? 250 : 40, cases / 4);
}

std::optional<Observation> KernelCaller::call(const CaseSpec& spec, const Variation& variation,
                                              const Inspect& inspect) {
  before_call_();
  running = spec.id();
  Trial trial(spec, options.options, runner_, variation);
  if (trial.is_outside_domain()) return std::nullopt;
  has_blind_fence |= trial.has_blind_fence();
  Ending ending = trial.call(runner_);
  std::optional<Observation> seen;
  if (ending.kind == Ending::Kind::returned) {
    // This comes first, because it restores an input that is too large to have a copy.
    std::vector<Damage> damage = trial.find_damage();
    const DefaultFloatState float_state;
    std::vector<Comparison> comparisons = trial.comparisons();
    // A user's reference can replay an allowed cause only on a whole case.
    if (trial.is_huge() && !options.allow.empty()) {
      comparisons[0] = comparisons[0].with_inputs(comparisons[0].inputs);
    }
    seen = observe(running, spec, comparisons, check_options, std::move(damage));
    if (seen->failed() && !trial.is_huge()) seen->recordings = trial.record();
    if (inspect) inspect(*seen, comparisons);
  } else {
    seen = observe_no_output(running, spec, std::move(ending));
  }
  sizes_called_.insert(seen->elements);
  if (seen->failed() && restarts_after_failure) runner_.restart();
  return seen;
}

std::optional<Observation> KernelCaller::call_again(const CaseSpec& spec,
                                                    const Variation& variation,
                                                    const Inspect& inspect) {
  if (calls_left() <= 0) return std::nullopt;
  ++calls_;
  std::optional<Observation> seen = call(spec, variation, inspect);
  if (seen && seen->is_declined()) return std::nullopt;
  return seen;
}

std::optional<bool> KernelCaller::fails_again(const CaseSpec& spec) {
  const std::optional<Observation> seen = call_again(spec);
  return seen ? std::optional(seen->failed()) : std::nullopt;
}

std::optional<std::int64_t> KernelCaller::count_changed_results(const Observation& failed,
                                                                const Variation& variation) {
  std::optional<std::int64_t> changed;
  if (failed.recordings.empty()) return changed;
  call_again(failed.spec, variation, [&](const Observation&, const std::vector<Comparison>& after) {
    revisit(failed, [&](const std::vector<Comparison>& before) {
      changed = 0;
      for (std::size_t k = 0; k < before.size(); ++k) {
        *changed += count_changes(before[k], after[k], check_options);
      }
    });
  });
  return changed;
}

bool KernelCaller::revisit(const Observation& failed,
                           const std::function<void(const std::vector<Comparison>&)>& look) {
  if (failed.recordings.empty()) return false;
  before_call_();
  const DefaultFloatState float_state;
  const Trial trial(failed.spec, options.options, runner_);
  trial.replay(failed.recordings);
  look(trial.comparisons());
  return true;
}

std::optional<CaseSpec> KernelCaller::resized(const CaseSpec& spec,
                                              const std::vector<std::int64_t>& sizes) const {
  if (!options.shapes.empty() || !options.ids.empty()) return std::nullopt;
  std::optional<CaseSpec> changed = spec.resized(sizes);
  const bool may_run = changed && changed->most_elements() <= largest_experiment &&
                       Domain(*spec.signature, options).objection_to_shapes(*changed).empty();
  return may_run ? changed : std::nullopt;
}

}  // namespace exactops::verify
