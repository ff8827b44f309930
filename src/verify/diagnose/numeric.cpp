#include "verify/diagnose/numeric.hpp"

#include <algorithm>
#include <tuple>

#include "verify/diagnose/approximate_divide.hpp"
#include "verify/diagnose/thresholds.hpp"

namespace exactops::verify {
namespace {

// The causes for which a replay is evidence. Two have models that accept a range of values, and
// need other evidence: diagonal.cpp and approximate_divide.cpp weigh that.
CauseSet modelled_causes(const Evidence& evidence) {
  CauseSet causes;
  for (const Cause& cause : all_causes()) {
    if (cause.variants.empty() || cause.id == "diagonal-only") continue;
    if (cause.id == "approximate-divide" && !suggests_approximate_divide(evidence)) continue;
    causes.push_back(&cause);
  }
  return causes;
}

class WholeSearch {
 public:
  WholeSearch(const Evidence& evidence, const Tally& mismatches, bool samples_matches)
      : evidence_(evidence), mismatches_(mismatches), samples_matches_(samples_matches) {}

  bool reproduces(Faults faults) {
    return gives_all(counterexamples_, faults) && gives_all(mismatches_.sample, faults) &&
           gives_all(evidence_.background, faults) && gives_whole_output(faults);
  }

 private:
  bool gives_all(const std::vector<Sample>& samples, Faults faults) {
    const auto refuting = std::find_if(samples.begin(), samples.end(), [&](const Sample& sample) {
      return !evidence_.gives(sample, faults);
    });
    if (refuting == samples.end()) return true;
    if (&samples != &counterexamples_) counterexamples_.push_back(*refuting);
    return false;
  }

  [[nodiscard]] std::optional<Sample> find_counterexample(const ChunkReader& reader,
                                                          Faults faults) const {
    if (samples_matches_) {
      for (const std::int32_t i : reader.places_unlike_expected(reader.actual())) {
        if (const Sample sample = reader.sample(i); !evidence_.gives(sample, faults)) return sample;
      }
      return std::nullopt;
    }
    for (std::int64_t i = 0; i < reader.size(); ++i) {
      if (const Sample sample = reader.sample(i); !evidence_.gives(sample, faults)) return sample;
    }
    return std::nullopt;
  }

  bool gives_whole_output(Faults faults) {
    const std::size_t known = counterexamples_.size();
    scan(
        "finding the cause", evidence_.comparison, evidence_.workers,
        [&](const ChunkReader& reader) { return find_counterexample(reader, faults); },
        [&](const std::optional<Sample>& sample) {
          if (sample) counterexamples_.push_back(*sample);
          return !sample;
        });
    return counterexamples_.size() == known;
  }

  const Evidence& evidence_;
  const Tally& mismatches_;
  bool samples_matches_;
  // What refuted one candidate is likely to refute its relatives at once.
  std::vector<Sample> counterexamples_;
};

// The faults that could change any of the samples' results, beside those in `active`.
Faults relevant_faults(const Evidence& evidence, const std::vector<Sample>& samples,
                       Faults active) {
  FaultSwitches switches{active, every_fault};
  for (const Sample& sample : samples) (*evidence.comparison.faults)(sample, switches);
  return switches.asked - active;
}

bool is_better(const NumericGuess& a, const NumericGuess& b) {
  return a.explained != b.explained ? a.explained > b.explained : a.refuted < b.refuted;
}

NumericGuess weigh(const Evidence& evidence, NumericGuess guess) {
  for (const Sample& sample : evidence.wrong_samples) {
    if (!evidence.gives(sample, guess.faults)) continue;
    ++guess.explained;
    guess.explained_nonzero += sample.actual != 0 ? 1U : 0U;
  }
  for (Sample sample : evidence.background) {
    if (guess.explained == 0 || evidence.is_wrong(sample)) continue;
    sample.actual = (*evidence.comparison.faults)(sample, guess.faults);
    guess.refuted += evidence.is_wrong(sample) ? 1U : 0U;
  }
  return guess;
}

// An order that gives little credit for zeros. They may be an unwritten part, which a variant that
// flushes too much would seem to explain.
bool is_safer(const NumericGuess& a, const NumericGuess& b) {
  return std::tuple(b.explained_nonzero, a.refuted, a.explained) <
         std::tuple(a.explained_nonzero, b.refuted, b.explained);
}

// The best variant of each cause added to `base`, and the safest if that is another.
std::vector<NumericGuess> extend(const Evidence& evidence, const NumericGuess& base,
                                 const CauseSet& candidates) {
  const Faults relevant = relevant_faults(evidence, evidence.wrong_samples, base.faults);
  std::vector<NumericGuess> guesses;
  for (const Cause* cause : candidates) {
    CauseSet causes = base.causes;
    causes.push_back(cause);
    std::vector<NumericGuess> variants;
    for (const Faults variant : cause->variants) {
      if (!variant.intersects(relevant)) continue;
      NumericGuess guess = weigh(evidence, {causes, base.faults | variant});
      if (guess.explained > base.explained) variants.push_back(std::move(guess));
    }
    if (variants.empty()) continue;
    const auto best = std::min_element(variants.begin(), variants.end(), is_better);
    const auto safest = std::min_element(variants.begin(), variants.end(), is_safer);
    guesses.push_back(*best);
    if (safest->explained != best->explained) guesses.push_back(*safest);
  }
  std::stable_sort(guesses.begin(), guesses.end(), is_better);
  return guesses;
}

}  // namespace

bool only_loses_nans(const Evidence& evidence, const Tally& tally) {
  const ElementType& type = evidence.comparison.type;
  return type.is_float() &&
         std::all_of(tally.sample.begin(), tally.sample.end(), [&](const Sample& sample) {
           return type.any_part(sample.actual, [](Bits part) { return part == 0; }) &&
                  type.any_part(sample.expected,
                                [&](Bits part) { return type.format.is_nan(part); });
         });
}

bool is_thin(std::int64_t elements, const Distance& worst) {
  return elements <
         (worst.is_within(1) ? threshold::enough_elements : threshold::enough_large_errors);
}

std::optional<Diagnosis> find_whole_numeric(const Evidence& evidence, const Tally& mismatches,
                                            bool passed) {
  const CauseSet candidates = modelled_causes(evidence);
  const bool samples_matches =
      passed && evidence.comparison.elements > threshold::largest_passing_output_replayed;
  WholeSearch search(evidence, mismatches, samples_matches);
  const auto reproduces = [&](const Cause* cause, Faults others) {
    return std::any_of(cause->variants.begin(), cause->variants.end(),
                       [&](Faults variant) { return search.reproduces(variant | others); });
  };
  std::vector<CauseSet> sets;
  for (const Cause* cause : candidates) {
    if (reproduces(cause, {})) sets.push_back({cause});
  }
  const bool needs_two = sets.empty();
  for (auto first = candidates.begin(); needs_two && first != candidates.end(); ++first) {
    for (auto second = first + 1; second != candidates.end(); ++second) {
      if (std::any_of((*first)->variants.begin(), (*first)->variants.end(),
                      [&](Faults variant) { return reproduces(*second, variant); })) {
        sets.push_back({*first, *second});
      }
    }
  }
  if (sets.empty()) return std::nullopt;

  // Zeros in place of NaNs are weak evidence of a saturating cast. If each had a zero operand, the
  // shortcut is the likelier.
  const auto lacks_saturation = [](const CauseSet& set) {
    return std::ranges::count(set, "saturating-cast", &Cause::id) == 0;
  };
  const bool may_be_either =
      !std::ranges::all_of(sets, lacks_saturation) && only_loses_nans(evidence, mismatches);
  if (may_be_either) std::ranges::stable_partition(sets, lacks_saturation);

  Diagnosis diagnosis{{}, true, {sets.begin() + 1, sets.end()}, {}};
  diagnosis.samples_matches = samples_matches;
  const bool is_weak = is_thin(mismatches.count, mismatches.worst_distance) || may_be_either;
  for (const Cause* cause : sets[0]) {
    diagnosis.findings.push_back({cause, mismatches.count, "", is_weak});
  }
  return diagnosis;
}

std::optional<Diagnosis> find_changed_zeros_or_nans(const Evidence& evidence) {
  const Comparison& comparison = evidence.comparison;
  const Tally& wrong = evidence.wrong;
  if (!comparison.faults || !wrong.worst_distance.is_within(0)) return std::nullopt;
  const Cause* const zeros = &find_cause("lost-zero-sign");
  const Cause* const nans = &find_cause("quieted-nan");
  for (const CauseSet& causes : {CauseSet{zeros}, CauseSet{nans}, CauseSet{zeros, nans}}) {
    const Comparator allowing(comparison, {}, causes);
    // Under the rule `bits`, a NaN may be wrong that `exact` accepts.
    const auto is_given = [&](const Sample& sample) {
      return !allowing.matches(sample.expected, sample.actual) && allowing.accepts(sample);
    };
    if (!std::ranges::all_of(evidence.wrong_samples, is_given) ||
        !passes(comparison, allowing, evidence.workers)) {
      continue;
    }
    Diagnosis diagnosis;
    for (const Cause* cause : causes) {
      diagnosis.findings.push_back({cause, wrong.count, "Other such values came out right.",
                                    wrong.count < threshold::enough_large_errors});
    }
    return diagnosis;
  }
  return std::nullopt;
}

std::vector<NumericGuess> guess_numeric(const Evidence& evidence, const CauseSet& allowed) {
  if (!evidence.comparison.faults) return {};
  CauseSet candidates = modelled_causes(evidence);
  for (const Cause* cause : allowed) std::erase(candidates, cause);
  std::vector<NumericGuess> guesses = extend(evidence, {}, candidates);
  if (guesses.empty() || guesses[0].explained == evidence.wrong_samples.size()) return guesses;
  std::erase(candidates, guesses[0].causes[0]);
  std::vector<NumericGuess> pairs = extend(evidence, guesses[0], candidates);
  // Two causes have more ways to fit by chance, so a pair must hold on the whole output.
  if (!pairs.empty() && pairs[0].refuted == 0) {
    std::sort(pairs[0].causes.begin(), pairs[0].causes.end());
    guesses.insert(guesses.begin(), pairs[0]);
  }
  return guesses;
}

}  // namespace exactops::verify
