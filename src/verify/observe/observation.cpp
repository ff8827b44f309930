#include "verify/observe/observation.hpp"

#include <algorithm>
#include <utility>

#include "core/float_state.hpp"
#include "verify/base/wording.hpp"
#include "verify/compare/untouched.hpp"

namespace exactops::verify {
namespace {

std::vector<OutputCheck::AllowedValue> find_allowed_values(const Comparison& comparison,
                                                           const Comparator& comparator,
                                                           const CauseSet& allowed,
                                                           const Sample& rejected) {
  // More would bury the right value among them.
  constexpr std::size_t most_values = 2;
  std::vector<OutputCheck::AllowedValue> values;
  for (const Cause* cause : allowed) {
    for (const Faults variant : cause->variants) {
      Sample other = rejected;
      if (variant.intersects(faults_that_skip_elements) && comparison.prefill) {
        other.actual = comparison.prefill_at(rejected.index);
      }
      other.actual = (*comparison.faults)(other, variant);
      if (values.size() < most_values && !comparator.matches(other.expected, other.actual) &&
          comparator.accepts(other) &&
          std::ranges::count(values, other.actual, &OutputCheck::AllowedValue::value) == 0) {
        values.push_back({cause, other.actual});
      }
    }
  }
  return values;
}

OutputCheck check_output(const Comparison& comparison, const CheckOptions& options) {
  const Comparator comparator = comparator_for(comparison, options);
  const auto statistics = std::make_shared<Statistics>(gather_statistics(
      comparison, comparator, Workers(options.options.threads, options.progress)));
  const CauseSet allowed = parse_allowed(options.allow);
  OutputCheck check{.name = comparison.output_name,
                    .type = type_of(comparison.actual),
                    .tolerance = comparator.tolerance().text +
                                 (allowed.empty() ? "" : ", allowing ") + join(ids_of(allowed)),
                    .ignores_tolerance = comparator.is_ignored(),
                    .passed = statistics->passed,
                    .mismatches = statistics->mismatches.count,
                    .histogram = statistics->mismatches.histogram,
                    .score = statistics->score,
                    .statistics = statistics,
                    .figures = comparator.explain(statistics->score)};
  for (std::size_t k = 0; k < comparison.operands.size(); ++k) {
    check.operands.push_back(
        {comparison.signature->operand_name(k), comparison.operands[k].dtype()});
  }
  for (const Tally* tally : {&statistics->mismatches, &statistics->rejected}) {
    if (!comparator.bound() || tally->count == 0) continue;
    for (const Sample& sample : {*tally->first, *tally->worst})
      check.bounds[sample.index] = comparator.bound()->deciding_bound(sample);
  }
  if (!check.passed && comparison.faults) {
    check.allowed_values =
        find_allowed_values(comparison, comparator, allowed, *statistics->rejected.first);
  }
  return check;
}

void find_damage_in_place(const Comparison& comparison, std::vector<Damage>& damage) {
  if (!comparison.signature->has_dimensions) return;
  const std::string changes = describe_changed_untouched(comparison);
  if (!changes.empty()) damage.push_back({&find_cause("input-modified"), changes});
}

}  // namespace

std::string OutputCheck::pattern(const Tally& tally) const {
  return describe_pattern(tally.positions, tally.count, count_of(type), columns());
}

std::vector<std::string> OutputCheck::shared_traits() const {
  return passed ? wrong().traits.describe(wrong().count) : statistics->profile.describe_values();
}

BoundFigures Observation::bound_figures() const {
  BoundFigures figures;
  for (const OutputCheck& output : outputs) figures.merge(output.score.bound);
  return figures;
}

const OutputCheck* Observation::wrong_output() const {
  const auto found = std::ranges::find(outputs, false, &OutputCheck::passed);
  return found == outputs.end() ? nullptr : &*found;
}

Observation observe(std::string id, CaseSpec spec, const std::vector<Comparison>& comparisons,
                    const CheckOptions& options, std::vector<Damage> damage) {
  const DefaultFloatState float_state;
  Observation seen{.id = std::move(id), .spec = std::move(spec), .damage = std::move(damage)};
  std::string failure;
  for (const Comparison& comparison : comparisons) {
    const OutputCheck& check = seen.outputs.emplace_back(check_output(comparison, options));
    seen.elements = std::max(seen.elements, comparison.elements);
    find_damage_in_place(comparison, seen.damage);
    if (!check.passed) failure += fmt::format("{} {} ", check.name, check.wrong().digest);
    if (!check.passed || check.score.beyond_own_limit == 0) continue;
    seen.warnings.push_back(fmt::format(
        "Do not trust this pass. cann-mixed limits only the element with the largest absolute "
        "error, and that hides {} far beyond the same limit. Check with ulp:N too.",
        counted(check.score.beyond_own_limit, "other element")));
  }
  for (const Damage& each : seen.damage) failure += each.detail;
  if (!failure.empty()) seen.fingerprint = std::hash<std::string>()(failure) | 1;
  return seen;
}

CaseSpec case_of(const Comparison& comparison) {
  CaseSpec spec{.signature = comparison.signature, .dtypes = {}, .shapes = {}};
  for (const ConstView& tensor :
       comparison.inputs.empty() ? std::vector{comparison.actual} : comparison.inputs) {
    spec.dtypes.push_back(tensor.dtype());
    spec.shapes.push_back(tensor.shape());
  }
  return spec;
}

Observation observe_no_output(std::string id, CaseSpec spec, Ending ending) {
  Observation seen{.id = std::move(id), .spec = std::move(spec), .ending = std::move(ending)};
  for (const TensorType& type : seen.spec.output_types()) {
    seen.elements = std::max(seen.elements, count_of(type));
  }
  if (!seen.is_declined()) seen.fingerprint = fingerprint_of_message(seen.ending.message);
  return seen;
}

std::size_t fingerprint_of_message(std::string_view message) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto is_letter = [](char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; };
  // Punctuation goes too, so that shapes of different ranks count as alike. A number at the end of
  // a word, as in float16, is part of the word.
  std::string words;
  bool is_in_number = false;
  bool is_in_word = false;
  for (const char c : message) {
    const bool is_text = is_letter(c) || static_cast<unsigned char>(c) > '\x7F';
    is_in_number = is_in_number ? is_text || is_digit(c) : is_digit(c) && !is_in_word;
    is_in_word = !is_in_number && (is_text || is_digit(c));
    if (is_in_word) words += c;
  }
  return std::hash<std::string>()(words) | 1;
}

}  // namespace exactops::verify
