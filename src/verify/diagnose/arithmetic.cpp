#include "verify/diagnose/arithmetic.hpp"

#include <algorithm>
#include <tuple>

#include "verify/base/random.hpp"
#include "verify/base/views.hpp"
#include "verify/base/wording.hpp"
#include "verify/diagnose/runs.hpp"
#include "verify/observe/kernel_caller.hpp"

namespace exactops::verify {
namespace {

// Counts one wrong element that a fault model gave. Any small error in a step moves much the same
// few results by 1 ULP, so all that the model got right about such an element is its side.
void add_hit(Significance& significance, const Comparison& comparison, const Sample& sample) {
  if (significance.is_ample()) return;
  const Distance apart = distance(comparison.type, sample.expected, sample.actual);
  const double bits = apart.ulps == 1 ? 1 : 3;
  // In a reduction, many results may be one constant, as the scales of rows of zeros are.
  if (comparison.signature->takes_row_data() && apart.ulps != 0)
    return significance.add_once(element_at(comparison.golden->wide, sample.index), bits);
  const bool may_be_honest = apart.ulps != 0 && is_rounding_error(comparison.type, apart);
  if (!comparison.signature->is_reference || !may_be_honest) return significance.add(bits);
  // An honest kernel differs from a user's reference on a few operands, which a faulty cast may fit
  // by chance. Those are no more evidence when they recur.
  significance.add_once(Random(sample.expected, sample.actual).next(), bits);
}

class OutputReplay {
 public:
  explicit OutputReplay(const WrongOutput& output) : output_(output) {}

  bool reproduces(Faults faults) {
    return gives_all(counterexamples_, faults) && gives_all(output_.wrong.sample, faults) &&
           gives_all(output_.background, faults) && gives_every_element(faults);
  }

 private:
  bool gives_all(const std::vector<Sample>& samples, Faults faults) {
    const auto refuting = std::ranges::find_if_not(
        samples, [&](const Sample& sample) { return output_.gives(sample, faults); });
    if (refuting == samples.end()) return true;
    if (&samples != &counterexamples_) counterexamples_.push_back(*refuting);
    return false;
  }

  bool gives_every_element(Faults faults) {
    const auto find_counterexample = [&](const ChunkReader& reader) -> std::optional<Sample> {
      for (std::int64_t i = 0; i < reader.size(); ++i) {
        if (const Sample sample = reader.sample(i); !output_.gives(sample, faults)) return sample;
      }
      return std::nullopt;
    };
    const std::size_t known = counterexamples_.size();
    scan("finding the cause", output_.comparison, output_.workers, find_counterexample,
         [&](const std::optional<Sample>& sample) {
           if (sample) counterexamples_.push_back(*sample);
           return !sample;
         });
    return counterexamples_.size() == known;
  }

  const WrongOutput& output_;
  // What refuted one set of faults is likely to refute its relatives at once.
  std::vector<Sample> counterexamples_;
};

// Whether the tolerance accepts the kernel's result, and would have rejected that of these faults.
bool contradicts(const WrongOutput& output, Sample sample, Faults faults) {
  if (output.wrong.elements.contains(sample.index)) return false;
  sample.actual = (*output.comparison.faults)(sample, faults);
  return !output.accepts(sample);
}

// The variant of the cause that fits the samples best, together with the faults already found.
std::optional<Faults> best_variant(const Cause& cause, const WrongOutput& output,
                                   const Unexplained& unexplained) {
  std::optional<Faults> best;
  std::tuple<bool, bool, std::ptrdiff_t, std::ptrdiff_t> best_fit;
  for (const Faults variant : cause.variants) {
    const Faults faults = unexplained.faults | variant;
    const auto hits = std::ranges::count_if(
        unexplained.sample, [&](const Sample& each) { return output.gives(each, faults); });
    // A pass over a large output is slow. Of up to three causes that explain it together, one has a
    // third of the elements, and the others get their turn on what it leaves.
    const bool is_large = output.comparison.elements > largest_control;
    if (hits == 0 || (is_large && 3 * hits < std::ssize(unexplained.sample))) continue;
    const auto misses = std::ranges::count_if(
        output.background, [&](const Sample& each) { return contradicts(output, each, faults); });
    // A cause that acts on a part of the output is tried once it accounts for much of what is left.
    if (misses != 0 && hits * significant_count < std::ssize(unexplained.sample)) continue;
    const std::tuple fit(hits == std::ssize(unexplained.sample), misses == 0, hits, -misses);
    if (best && fit <= best_fit) continue;
    best = faults;
    best_fit = fit;
  }
  return best;
}

}  // namespace

std::vector<std::vector<Evidence>> reproduce_output(const WrongOutput& output,
                                                    const CauseSet& candidates) {
  if (!output.comparison.faults) return {};
  CauseSet causes = candidates;
  std::erase_if(causes, [](const Cause* cause) {
    return cause->predict != predict_by_fault_model && cause->predict != predict_by_value;
  });
  OutputReplay replay(output);
  const auto reproduces = [&](const Cause* cause, Faults others) {
    return std::ranges::any_of(cause->variants,
                               [&](Faults variant) { return replay.reproduces(variant | others); });
  };
  Significance significance;
  for (const Sample& sample : output.wrong.sample) add_hit(significance, output.comparison, sample);
  const auto evidence_for = [&](const Cause* cause) {
    Evidence evidence = Evidence::fitted(*cause, significance, output.wrong.elements.count(), "");
    evidence.reproduces_output = true;
    return evidence;
  };

  std::vector<std::vector<Evidence>> sets;
  for (const Cause* cause : causes) {
    if (reproduces(cause, {})) sets.push_back({evidence_for(cause)});
  }
  if (!sets.empty()) return sets;
  for (auto first = causes.begin(); first != causes.end(); ++first) {
    for (auto second = first + 1; second != causes.end(); ++second) {
      const auto completes = [&](Faults variant) { return reproduces(*second, variant); };
      if (std::ranges::any_of((*first)->variants, completes)) {
        sets.push_back({evidence_for(*first), evidence_for(*second)});
      }
    }
  }
  return sets;
}

std::optional<Prediction> predict_by_fault_model(const Cause& cause, const WrongOutput& output,
                                                 const Unexplained& unexplained) {
  const Comparison& comparison = output.comparison;
  const auto faults = comparison.faults ? best_variant(cause, output, unexplained) : std::nullopt;
  if (!faults) return std::nullopt;
  ElementSet explained(comparison.elements);
  Significance significance;
  Region region;
  output.for_each_chunk([&](const ChunkReader& reader) {
    for (std::int64_t i = 0; i < reader.size(); ++i) {
      const Sample sample = reader.sample(i);
      if (unexplained.elements.contains(sample.index) && output.gives(sample, *faults)) {
        explained.insert(sample.index);
        region.hit(sample.index);
        add_hit(significance, comparison, sample);
      } else if (contradicts(output, sample, *faults)) {
        region.miss(sample.index);
      }
    }
    return true;
  });
  region.finish(comparison.elements);
  if (region.misses() == 0) {
    return {{Evidence::fitted(cause, significance, region.hits(), ""), explained, *faults}};
  }
  // Hits that are scattered among the misses come from a fault that only resembles this one.
  const double bits = region.bits();
  if (bits < significance.bits()) significance = Significance(bits);
  const std::string detail = fmt::format("It shows only in {}.", region.describe(comparison));
  return {{Evidence::fitted(cause, significance, region.hits(), detail), explained,
           unexplained.faults}};
}

std::optional<Prediction> predict_by_value(const Cause& cause, const WrongOutput& output,
                                           const Unexplained& unexplained) {
  const Comparison& comparison = output.comparison;
  if (!comparison.faults) return std::nullopt;
  const auto is_given = [&](const Sample& sample) {
    return std::ranges::any_of(cause.variants,
                               [&](Faults variant) { return output.gives(sample, variant); });
  };
  if (!std::ranges::all_of(unexplained.sample, is_given)) return std::nullopt;
  const bool gives_all = all_differences(comparison, [&](const Sample& sample) {
    return !unexplained.elements.contains(sample.index) || is_given(sample);
  });
  if (!gives_all) return std::nullopt;
  Significance significance;
  for (const Sample& sample : unexplained.sample) add_hit(significance, comparison, sample);
  Evidence evidence = Evidence::fitted(cause, significance, unexplained.elements.count(), "");
  evidence.stands_alone = true;
  return {{evidence}};
}

}  // namespace exactops::verify
