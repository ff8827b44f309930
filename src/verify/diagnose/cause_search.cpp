#include "verify/diagnose/cause_search.hpp"

#include <algorithm>

#include "verify/diagnose/approximate_divide.hpp"
#include "verify/diagnose/diagonal.hpp"
#include "verify/diagnose/numeric.hpp"
#include "verify/diagnose/partition.hpp"
#include "verify/diagnose/thresholds.hpp"
#include "verify/diagnose/wrong_strides.hpp"
#include "verify/operators/blind_spots.hpp"

namespace exactops::verify {
namespace {

CauseSet causes_of(const Diagnosis& diagnosis) {
  CauseSet causes;
  for (const Finding& finding : diagnosis.findings) causes.push_back(finding.cause);
  return causes;
}

// Tries the simplest explanations first.
class CauseSearch {
 public:
  CauseSearch(const Evidence& evidence, const CauseSet& allowed)
      : evidence_(evidence),
        comparison_(evidence.comparison),
        has_diagonal_(comparison_.signature->diagonal(comparison_.actual.shape()).has_value()),
        guesses_(guess_numeric(evidence, allowed)) {}

  std::optional<Diagnosis> find() {
    if (has_diagonal_) {
      if (const auto finding = find_diagonal_cause(evidence_)) return whole(*finding);
    }
    if (auto found = with_numeric({})) return found;
    // An output written with wrong strides has elements that look unwritten. Where its whole buffer
    // is known, the results can be found in the gaps, so strides are tried first.
    const bool sees_gaps = !comparison_.buffers.empty();
    if (sees_gaps) {
      if (auto found = find_strides()) return found;
    }
    // A flushed result looks like an element of a zeroed output, so the pair is tried first.
    if (auto found = with_numeric({.unwritten = true}, true)) return found;
    if (auto found = partition(evidence_, {.unwritten = true})) return found;
    if (!comparison_.signature->plane_names.empty()) {
      if (auto found = partition(evidence_, {.wrong_plane = true})) return found;
      if (auto found = partition(evidence_, {.unwritten = true, .wrong_plane = true})) return found;
    }
    if (!sees_gaps) {
      if (auto found = find_strides()) return found;
    }
    if (auto found = with_numeric({.unwritten = true})) return found;
    // An eye's zeros and ones fit any distance, and errors of rounding size are no evidence of one.
    if (has_diagonal_ || (comparison_.type.is_float() &&
                          evidence_.wrong.worst_distance.is_within(threshold::rounding_ulps)))
      return std::nullopt;
    for (const bool unwritten : {false, true}) {
      const Suspects suspects{.unwritten = unwritten, .misplaced = true};
      if (auto found = partition(evidence_, suspects)) return found;
      if (auto found = with_numeric(suspects, true)) return found;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Diagnosis::Nearest> nearest() const {
    const std::size_t sampled = evidence_.wrong_samples.size();
    if (only_loses_nans(evidence_, evidence_.wrong)) return std::nullopt;
    for (const NumericGuess& guess : guesses_) {
      // It gives nearly all that is wrong, and leaves alone nearly all that is right.
      const double refuted = static_cast<double>(guess.refuted) *
                             static_cast<double>(comparison_.elements) /
                             static_cast<double>(evidence_.background.size());
      if (guess.causes.size() == 1 && sampled >= threshold::nearest_sample &&
          threshold::nearest_explains.is_reached(guess.explained, sampled) &&
          refuted <=
              threshold::nearest_most_refuted_share * static_cast<double>(evidence_.wrong.count)) {
        return Diagnosis::Nearest{guess.causes[0], guess.explained, sampled};
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] CauseSet fitting_the_tail() const {
    const std::int64_t first = evidence_.wrong.positions.flat.low;
    CauseSet causes;
    if (comparison_.elements - first > threshold::longest_scalar_tail ||
        only_loses_nans(evidence_, evidence_.wrong))
      return causes;
    for (const NumericGuess& guess : guesses_) {
      bool fits = guess.causes.size() == 1 &&
                  std::count(causes.begin(), causes.end(), guess.causes[0]) == 0;
      for (std::int64_t position = first; fits && position < comparison_.elements; ++position) {
        fits = evidence_.gives(comparison_.sample_at(position), guess.faults);
      }
      if (fits) causes.push_back(guess.causes[0]);
    }
    return causes;
  }

  [[nodiscard]] CauseSet fitting_the_mismatches() const {
    CauseSet causes;
    for (const NumericGuess& guess : guesses_) {
      if (guess.causes.size() == 1 && guess.explained == evidence_.wrong_samples.size())
        causes.push_back(guess.causes[0]);
    }
    return causes;
  }

 private:
  static Diagnosis whole(const Finding& finding) { return {{finding}, true, {}, {}}; }

  // Adds each numeric guess in turn to the suspects. The first that is confirmed is the diagnosis,
  // and any others are its alternatives.
  std::optional<Diagnosis> with_numeric(Suspects suspects, bool only_unrefuted = false) {
    std::optional<Diagnosis> found;
    std::vector<CauseSet> confirmed;
    int passes_left = threshold::most_guesses_tried;
    for (const NumericGuess& guess : guesses_) {
      if ((only_unrefuted && guess.refuted != 0) ||
          (found && guess.causes.size() != confirmed[0].size()))
        continue;
      if (std::count(confirmed.begin(), confirmed.end(), guess.causes) != 0) continue;
      if (passes_left-- == 0) break;
      suspects.numeric = &guess;
      const std::optional<Diagnosis> next = partition(evidence_, suspects);
      if (!next) continue;
      if (found) found->alternatives.push_back(causes_of(*next));
      if (!found) found = next;
      confirmed.push_back(guess.causes);
    }
    return found;
  }

  std::optional<Diagnosis> find_strides() {
    const std::optional<StridesFinding> strides = find_wrong_strides(evidence_);
    if (!strides) return std::nullopt;
    Diagnosis diagnosis = whole(strides->finding);
    if (strides->moves_whole_rows && !has_diagonal_) {
      if (const auto rows = partition(evidence_, {.misplaced = true})) {
        diagnosis.alternatives.push_back(causes_of(*rows));
      }
    }
    return diagnosis;
  }

  const Evidence& evidence_;
  const Comparison& comparison_;
  bool has_diagonal_;
  std::vector<NumericGuess> guesses_;
};

Diagnosis find_causes(const Evidence& evidence, const Statistics& statistics,
                      const CauseSet& allowed) {
  const Comparison& comparison = evidence.comparison;
  if (comparison.faults) {
    if (auto whole = find_whole_numeric(evidence, statistics.mismatches, statistics.passed)) {
      for (Finding& finding : whole->findings) {
        finding.detail =
            doubt_about(*comparison.signature, finding.cause->id, comparison.columns());
      }
      return *whole;
    }
  }
  // In an output that passes, an allowed cause is still worth naming.
  CauseSearch search(evidence, statistics.passed ? CauseSet() : allowed);
  if (auto found = search.find()) return *found;
  if (auto found = find_changed_zeros_or_nans(evidence)) return *found;
  Diagnosis diagnosis;
  diagnosis.nearest = search.nearest();
  diagnosis.fit_the_tail = search.fitting_the_tail();
  diagnosis.fit_the_mismatches = search.fitting_the_mismatches();
  return diagnosis;
}

}  // namespace

Diagnosis diagnose(const Evidence& evidence, const Statistics& statistics,
                   const CauseSet& allowed) {
  Diagnosis diagnosis = find_causes(evidence, statistics, allowed);
  for (Finding& finding : diagnosis.findings) {
    if (finding.cause->id != "approximate-divide") continue;
    finding.detail += (finding.detail.empty() ? "" : " ") + describe_approximate_divide(evidence);
  }
  return diagnosis;
}

}  // namespace exactops::verify
