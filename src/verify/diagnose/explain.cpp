#include "verify/diagnose/explain.hpp"

#include <algorithm>
#include <utility>

#include "verify/diagnose/arithmetic.hpp"

namespace exactops::verify {
namespace {

// Each further cause in an explanation is another way to fit by chance.
constexpr std::size_t most_causes = 3;
// Of the explanations that are not complete yet, only this many are carried on.
constexpr std::size_t most_partial_explanations = 3;

struct Partial {
  std::vector<Evidence> evidence;
  Unexplained rest;
};

class Search {
 public:
  Search(const WrongOutput& output, const CauseSet& candidates, Certainty certainty)
      : output_(output), candidates_(candidates), certainty_(certainty) {}

  std::vector<Explanation> run() {
    for (std::vector<Evidence>& set : reproduce_output(output_, candidates_)) add({std::move(set)});
    std::vector<Partial> partials{{{}, output_.wrong}};
    std::optional<Explanation> incomplete;
    for (std::size_t size = 1; size <= most_causes && !is_done(); ++size) {
      std::vector<Partial> longer;
      for (Partial& partial : partials) extend(partial, longer);
      for (const Partial& partial : longer) {
        if (size == 1 && partial.evidence[0].stands_alone) incomplete = {partial.evidence, false};
      }
      std::ranges::stable_sort(longer, {},
                               [](const Partial& each) { return each.rest.elements.count(); });
      longer.resize(std::min(longer.size(), most_partial_explanations));
      partials = std::move(longer);
    }
    if (found_.empty() && incomplete) return {*incomplete};
    std::ranges::stable_partition(found_, &Explanation::is_shown);
    return found_;
  }

 private:
  [[nodiscard]] bool is_done() const {
    return certainty_ == Certainty::known ? !found_.empty()
                                          : std::ranges::any_of(found_, &Explanation::is_shown);
  }

  void add(Explanation explanation) {
    std::ranges::sort(explanation.evidence, {}, &Evidence::cause);
    if (std::ranges::count(found_, explanation.causes(), &Explanation::causes) != 0) return;
    found_.push_back(std::move(explanation));
  }

  // Tries each candidate on the elements that `partial` leaves.
  void extend(Partial& partial, std::vector<Partial>& longer) {
    partial.rest.is_cause_known = certainty_ == Certainty::known;
    for (const Cause* cause : candidates_) {
      if (std::ranges::count(partial.evidence, cause, &Evidence::cause) != 0) continue;
      // A cause of position is slow to fit, and has more ways to fit by chance than the others.
      if (cause->kind == Cause::Kind::position &&
          std::ranges::any_of(found_, &Explanation::is_shown))
        continue;
      const std::optional<Prediction> prediction = cause->predict(*cause, output_, partial.rest);
      if (!prediction) continue;
      const bool may_combine = certainty_ == Certainty::known || prediction->evidence.is_shown();
      std::vector<Evidence> evidence = partial.evidence;
      evidence.push_back(prediction->evidence);
      if (prediction->evidence.elements == partial.rest.elements.count()) {
        if (may_combine || evidence.size() == 1) add({std::move(evidence)});
      } else if (may_combine) {
        ElementSet rest = partial.rest.elements.without(prediction->explained.value());
        const Faults faults = partial.rest.faults | prediction->faults;
        longer.push_back({std::move(evidence), output_.sampled(std::move(rest), faults)});
      }
    }
  }

  const WrongOutput& output_;
  const CauseSet& candidates_;
  Certainty certainty_;
  std::vector<Explanation> found_;
};

}  // namespace

bool Explanation::is_shown() const { return std::ranges::all_of(evidence, &Evidence::is_shown); }

CauseSet Explanation::causes() const {
  CauseSet causes;
  for (const Evidence& each : evidence) causes.push_back(each.cause);
  return causes;
}

std::vector<Explanation> explain(const WrongOutput& output, const CauseSet& candidates,
                                 Certainty certainty) {
  return Search(output, candidates, certainty).run();
}

}  // namespace exactops::verify
