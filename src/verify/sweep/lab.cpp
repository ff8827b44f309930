#include "verify/sweep/lab.hpp"

#include <algorithm>

#include "verify/base/random.hpp"
#include "verify/diagnose/examination.hpp"
#include "verify/diagnose/thresholds.hpp"
#include "verify/operators/answers.hpp"

namespace exactops::verify {
namespace {

// All quiet NaNs count as one. Which operand's NaN a library passes on can depend on how its
// temporary tensors happen to be aligned, and that is no race.
std::size_t hash_values(const ConstView& output) {
  const WipedTensor dense = wiped_copy(output, output.shape());
  const ElementType type(output.dtype());
  const Bits quiet_nan = type.format.quiet_nan();
  std::uint64_t hash = 0;
  for (std::int64_t i = 0, count = dense->element_count(); i < count; ++i) {
    const Bits element = type.load(dense->data(), i);
    for (int index = 0; index < type.parts; ++index) {
      const Bits part = type.part(element, index);
      const bool is_quiet_nan = type.is_float() && type.format.magnitude(part) >= quiet_nan;
      hash = add_to_digest(hash, is_quiet_nan ? quiet_nan : part);
    }
  }
  return static_cast<std::size_t>(hash ^ hash >> 32);
}

Result judge(const Trial& trial, const Ending& ending, const CheckOptions& options) {
  if (ending.kind != Ending::Kind::returned) {
    return no_output(*trial.spec().signature, trial.spec().result_type(), options.accept,
                     ending.message);
  }
  std::vector<Finding> damage = trial.find_damage();
  const std::vector<Comparison> all = trial.comparisons();
  for (std::size_t k = 1; k < all.size(); ++k) {
    const Workers alone(1, {});
    Result later =
        Examination(all[k], options.accept, parse_allowed(options.allow), alone, {}).result;
    if (!later.passed)
      return no_output(*trial.spec().signature, type_of(all[k].actual), options.accept,
                       fmt::format("The output {} is wrong.", all[k].output_name));
  }
  Comparison compared = all[0];
  // A reference can replay a cause only on a whole case.
  if (trial.is_huge() && !options.allow.empty()) compared = compared.with_inputs(compared.inputs);
  const Workers workers(options.options.threads, {});
  return Examination(compared, options.accept, parse_allowed(options.allow), workers,
                     std::move(damage))
      .result;
}

}  // namespace

Lab::Lab(KernelRunner& runner, const SweepOptions& sweep_options, std::int64_t cases,
         std::function<void()> before_call)
    : options(sweep_options),
      check_options{options.accept, options.allow, options.options},
      runner_(runner),
      before_call_(std::move(before_call)) {
  set_budget_for(cases);
}

void Lab::set_budget_for(std::int64_t cases) {
  budget_ = std::max(threshold::least_extra_calls, cases / threshold::cases_per_extra_call);
}

Observation Lab::run_case(const CaseSpec& spec, const Variation& variation) {
  before_call_();
  running = spec.id();
  Observation seen;
  seen.trial = std::make_unique<Trial>(spec, options.options, runner_, variation);
  if (seen.trial->is_outside_domain()) {
    seen.how_it_ended.kind = Ending::Kind::declined;
    return seen;
  }
  seen.how_it_ended = seen.trial->call(runner_);
  seen.result = judge(*seen.trial, seen.how_it_ended, check_options);
  if (seen.result.passed || seen.ending() == Ending::Kind::declined) return seen;
  if (restarts_after_failure) runner_.restart();
  if (!seen.result.error.empty()) {
    seen.fingerprint = fingerprint_of_message(seen.result.error);
    return seen;
  }
  auto fingerprint = static_cast<std::size_t>(seen.result.rejected.count);
  if (!seen.trial->is_huge()) {
    seen.recording = seen.trial->output_buffer().record();
    fingerprint = hash_values(seen.trial->output());
  }
  for (const Finding& finding : seen.result.damage) {
    fingerprint ^= std::hash<std::string>()(finding.detail);
  }
  seen.fingerprint = fingerprint | 1;
  return seen;
}

std::optional<Observation> Lab::run(const CaseSpec& spec, const Variation& variation) {
  if (calls_left() <= 0) return std::nullopt;
  ++calls_;
  Observation seen = run_case(spec, variation);
  if (seen.ending() == Ending::Kind::declined) return std::nullopt;
  return seen;
}

bool Lab::revisit(const Outcome& outcome, const std::function<void(const Comparison&)>& look) {
  if (!outcome.recording) return false;
  before_call_();
  const Trial trial(outcome.spec, options.options, runner_);
  trial.output_buffer().replay(*outcome.recording);
  look(trial.comparisons()[0]);
  return true;
}

std::optional<CaseSpec> Lab::resized(
    const CaseSpec& spec,
    const std::function<std::int64_t(std::size_t, std::int64_t)>& resize) const {
  if (!options.shapes.empty() || !options.ids.empty() || spec.signature->has_dimensions)
    return std::nullopt;
  const Shape output = spec.result_type().shape;
  CaseSpec changed = spec;
  for (std::size_t back = 1; back <= output.size(); ++back) {
    const std::size_t axis = output.size() - back;
    // An axis of size 1 keeps it, in the output and in a broadcast input.
    for (Shape& shape : changed.shapes) {
      if (back <= shape.size() && shape[shape.size() - back] > 1)
        shape[shape.size() - back] = resize(axis, output[axis]);
    }
  }
  const std::int64_t limit =
      std::min(threshold::largest_experiment, options.max_elements.value_or(max_bytes));
  if (changed.shapes == spec.shapes || changed.most_elements() > limit) return std::nullopt;
  if (changed.result_type().shape.back() % options.multiple_of != 0) return std::nullopt;
  return changed.has_its_layout() ? std::optional(changed) : std::nullopt;
}

}  // namespace exactops::verify
