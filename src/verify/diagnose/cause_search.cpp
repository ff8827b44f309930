#include "verify/diagnose/cause_search.hpp"

#include <algorithm>
#include <optional>

namespace exactops::verify {
namespace {

class CauseSearch {
 public:
  CauseSearch(const Comparison& comparison, const FaultModel& model, const Comparator& comparator,
              const std::vector<Sample>& sample, const Workers& workers)
      : comparison_(comparison),
        model_(model),
        comparator_(comparator),
        sample_(sample),
        workers_(workers) {}

  bool explains(const CauseSet& causes) {
    const std::vector<Faults> variants = combine_variants(causes);
    return std::any_of(variants.begin(), variants.end(), [&](const Faults& faults) {
      return gives_all(counterexamples_, faults) && gives_all(sample_, faults) &&
             gives_whole_output(faults);
    });
  }

  [[nodiscard]] std::size_t count_explained(const Cause& cause) const {
    std::ptrdiff_t most = 0;
    for (const Faults& faults : combine_variants({&cause})) {
      most = std::max(most, std::count_if(sample_.begin(), sample_.end(),
                                          [&](const Sample& item) { return gives(item, faults); }));
    }
    return static_cast<std::size_t>(most);
  }

 private:
  [[nodiscard]] bool gives(const Sample& item, const Faults& faults) const {
    return comparator_.matches(model_(item, faults), item.actual);
  }

  [[nodiscard]] bool gives_all(const std::vector<Sample>& items, const Faults& faults) const {
    return std::all_of(items.begin(), items.end(),
                       [&](const Sample& item) { return gives(item, faults); });
  }

  bool gives_whole_output(const Faults& faults) {
    const auto find_counterexample = [&](const ChunkReader& reader) -> std::optional<Sample> {
      for (std::int64_t i = 0; i < reader.size(); ++i) {
        if (const Sample item = reader.item(i); !gives(item, faults)) return item;
      }
      return std::nullopt;
    };
    const std::size_t known = counterexamples_.size();
    scan("finding the cause", comparison_, workers_, find_counterexample,
         [&](const std::optional<Sample>& item) {
           if (item) counterexamples_.push_back(*item);
           return !item;
         });
    return counterexamples_.size() == known;
  }

  const Comparison& comparison_;
  const FaultModel& model_;
  const Comparator& comparator_;
  const std::vector<Sample>& sample_;
  const Workers& workers_;
  // What refuted one candidate in a full run is likely to refute its relatives without one.
  std::vector<Sample> counterexamples_;
};

}  // namespace

Diagnosis diagnose(const Comparison& comparison, const FaultModel& model,
                   const Comparator& comparator, const std::vector<Sample>& sample,
                   const Workers& workers) {
  CauseSet candidates;
  for (const Cause& cause : all_causes()) {
    if (cause.applies(model)) candidates.push_back(&cause);
  }
  CauseSearch search(comparison, model, comparator, sample, workers);
  Diagnosis diagnosis;
  const auto try_set = [&](const CauseSet& causes) {
    if (search.explains(causes)) diagnosis.sets.push_back(causes);
  };

  for (const Cause* cause : candidates) try_set({cause});
  if (!diagnosis.sets.empty()) return diagnosis;

  for (auto first = candidates.begin(); first != candidates.end(); ++first) {
    for (auto second = first + 1; second != candidates.end(); ++second) try_set({*first, *second});
  }
  if (!diagnosis.sets.empty()) return diagnosis;

  diagnosis.sampled = sample.size();
  for (const Cause* cause : candidates) {
    // A cause that gives fewer than a tenth of them is chance.
    const std::size_t explained = search.count_explained(*cause);
    if (explained > std::max(diagnosis.explained, sample.size() / 10)) {
      diagnosis.nearest = cause;
      diagnosis.explained = explained;
    }
  }
  return diagnosis;
}

}  // namespace exactops::verify
