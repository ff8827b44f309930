#include "verify/diagnosis.hpp"

#include <algorithm>
#include <optional>

namespace exactops::verify {
namespace {

class Detective {
 public:
  Detective(const Subject& subject, const Model& model, const Judge& judge,
            const std::vector<Item>& sample, const Workers& workers)
      : subject_(subject), model_(model), judge_(judge), sample_(sample), workers_(workers) {}

  bool explains(const CauseSet& causes) {
    const std::vector<Faults> forms = combine_forms(causes);
    return std::any_of(forms.begin(), forms.end(), [&](const Faults& faults) {
      return gives_all(counterexamples_, faults) && gives_all(sample_, faults) &&
             gives_whole_output(faults);
    });
  }

  [[nodiscard]] std::size_t count_explained(const Cause& cause) const {
    std::ptrdiff_t most = 0;
    for (const Faults& faults : combine_forms({&cause})) {
      most = std::max(most, std::count_if(sample_.begin(), sample_.end(),
                                          [&](const Item& item) { return gives(item, faults); }));
    }
    return static_cast<std::size_t>(most);
  }

 private:
  [[nodiscard]] bool gives(const Item& item, const Faults& faults) const {
    return judge_.matches(model_(item, faults), item.actual);
  }

  [[nodiscard]] bool gives_all(const std::vector<Item>& items, const Faults& faults) const {
    return std::all_of(items.begin(), items.end(),
                       [&](const Item& item) { return gives(item, faults); });
  }

  bool gives_whole_output(const Faults& faults) {
    const auto find_counterexample = [&](const Window& window) -> std::optional<Item> {
      for (std::int64_t i = 0; i < window.size(); ++i) {
        if (const Item item = window.item(i); !gives(item, faults)) return item;
      }
      return std::nullopt;
    };
    const std::size_t known = counterexamples_.size();
    scan("finding the cause", subject_, workers_, find_counterexample,
         [&](const std::optional<Item>& item) {
           if (item) counterexamples_.push_back(*item);
           return !item;
         });
    return counterexamples_.size() == known;
  }

  const Subject& subject_;
  const Model& model_;
  const Judge& judge_;
  const std::vector<Item>& sample_;
  const Workers& workers_;
  // What refuted one candidate in a full run is likely to refute its relatives without one.
  std::vector<Item> counterexamples_;
};

}  // namespace

Diagnosis diagnose(const Subject& subject, const Model& model, const Judge& judge,
                   const std::vector<Item>& sample, const Workers& workers) {
  CauseSet candidates;
  for (const Cause& cause : all_causes()) {
    if (cause.applies(model)) candidates.push_back(&cause);
  }
  Detective detective(subject, model, judge, sample, workers);
  Diagnosis diagnosis;
  const auto try_set = [&](const CauseSet& causes) {
    if (detective.explains(causes)) diagnosis.sets.push_back(causes);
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
    const std::size_t explained = detective.count_explained(*cause);
    if (explained > std::max(diagnosis.explained, sample.size() / 10)) {
      diagnosis.nearest = cause;
      diagnosis.explained = explained;
    }
  }
  return diagnosis;
}

}  // namespace exactops::verify
