#include "verify/report/extent.hpp"

#include <algorithm>
#include <cmath>

#include "verify/base/significance.hpp"
#include "verify/base/wording.hpp"
#include "verify/report/case_features.hpp"

namespace exactops::verify {
namespace {

// An output up to this size may pass merely for lack of the values that fail.
constexpr std::int64_t few_values = 16;

std::string operands_of(const Observation& seen) {
  const std::vector<Shape>& shapes = seen.spec.shapes;
  if (!seen.spec.broadcasts()) return "equal shapes";
  const bool has_scalar = std::any_of(
      shapes.begin(), shapes.end(), [](const Shape& shape) { return shape.element_count() == 1; });
  return has_scalar ? "a scalar" : "other broadcasts";
}

std::string rank_of(const Observation& seen) {
  return std::to_string(seen.spec.result_type().shape.size());
}

// The tensors that have the case's layout.
std::string tensors_of(const Observation& seen) {
  const CaseSpec& spec = seen.spec;
  if (!spec.target) return "all";
  const bool is_unnamed =
      spec.signature->is_output(*spec.target) && !spec.signature->has_dimensions;
  return is_unnamed ? "the output" : spec.signature->tensor(*spec.target).name;
}

using Measure = std::int64_t (*)(const Observation&);

std::int64_t elements_of(const Observation& seen) { return seen.elements; }

std::int64_t row_length_of(const Observation& seen) {
  const Shape shape = seen.spec.result_type().shape;
  return shape.empty() ? 1 : shape.back();
}

// The power of two whose multiples never fail, though larger and smaller sizes do, or else 0.
std::int64_t safe_multiple(const Cases& failing, const Cases& passing, Measure measure) {
  std::int64_t multiple = 1;
  std::set<std::int64_t> failed;
  for (const Observation* seen : failing) failed.insert(measure(*seen));
  failed.erase(0);
  if (failed.empty()) return 0;
  for (const std::int64_t size : failed) multiple = std::max(multiple, 2 * (size & -size));
  const std::int64_t least = *failed.begin();
  std::set<std::int64_t> passed;
  for (const Observation* seen : passing) {
    if (measure(*seen) > least) passed.insert(measure(*seen));
  }
  const auto others =
      std::ranges::count_if(passed, [&](auto size) { return size % multiple != 0; });
  const double bits = bits_of_shared_feature(std::ssize(failed), std::ssize(passed), others);
  return is_significant(bits, std::log2(2 * multiple)) ? multiple : 0;
}

// Whether failing is significantly linked to the feature. A smaller
// case than any of them may pass for its size alone, and so does not count.
bool goes_with_failing(Feature feature, const Cases& own, Cases others) {
  const std::int64_t least = std::max(sizes_of(own)[0], few_values);
  std::erase_if(others, [&](const Observation* x) { return x->failed() || x->elements < least; });
  const FeatureValues values = distinct(own, feature);
  const auto alike = std::ranges::count_if(
      others, [&](const Observation* each) { return has_value(values, feature(*each)); });
  return is_significant(bits_of_shared_feature(std::ssize(own), std::ssize(others), alike));
}

// Whether some case fails and another passes that differs from it only in its values.
bool depends_on_values(const Cases& failing, const Cases& passing) {
  const auto setting_of = [](const Observation* seen) {
    CaseSpec spec = seen->spec;
    spec.data = CaseData::hard;
    if (spec.layout == Layout::contiguous) spec.variant = 0;
    return spec.id();
  };
  std::set<std::string> settings;
  for (const Observation* seen : failing) settings.insert(setting_of(seen));
  return std::any_of(passing.begin(), passing.end(),
                     [&](const Observation* seen) { return settings.contains(setting_of(seen)); });
}

// `own` are the finding's cases, and `failing` all that fail.
std::string describe_sizes(const Cases& own, const Cases& failing, const Cases& passing,
                           bool is_repeatable) {
  const std::vector<std::int64_t> bad = sizes_of(failing);
  std::vector<std::int64_t> good = sizes_of(passing);
  std::erase_if(
      good, [&](std::int64_t size) { return std::binary_search(bad.begin(), bad.end(), size); });
  const std::vector<std::int64_t> shown = sizes_of(own);
  std::string text = shown.size() == 1
                         ? "fail: " + counted(shown[0], "element")
                         : fmt::format("fail: {} sizes from {} to {}", shown.size(),
                                       grouped(shown.front()), counted(shown.back(), "element"));
  if (!is_repeatable) return text;
  const auto larger = std::upper_bound(good.begin(), good.end(), bad[0]);
  std::vector<std::string> passes;
  const bool by_values = depends_on_values(own, passing);
  const double bits =
      bits_of_shared_feature(std::ssize(bad), std::ssize(good), good.end() - larger);
  if (is_significant(bits) && (!by_values || bad[0] > few_values)) {
    passes.push_back(fmt::format("all up to {}", grouped(*(larger - 1))));
  }
  if (const std::int64_t multiple = safe_multiple(failing, passing, elements_of)) {
    passes.push_back(fmt::format("every multiple of {}", grouped(multiple)));
  } else if (const std::int64_t row = safe_multiple(failing, passing, row_length_of)) {
    passes.push_back(fmt::format("all whose rows are a multiple of {}", grouped(row)));
  } else if (by_values) {
    passes.emplace_back("some of the same shapes, on other values");
  }
  return passes.empty()
             ? text
             : fmt::format("{}; pass: {}", text, join(passes, std::identity(), ", and "));
}

}  // namespace

std::vector<Line> describe_extent(const CaseLog& log, const Diagnosis& diagnosis,
                                  const Finding& finding) {
  Cases own = finding.lookalikes;
  for (const CaseDiagnosis* each : finding.cases) own.push_back(each->observation);
  // Into the order in which they ran.
  std::sort(own.begin(), own.end());
  const Cases all = all_cases(log);
  const Cases failing = log.failures();
  // The cases that the lines so far have not cleared. Later lines consider only these.
  Cases in_doubt = all;
  std::vector<Line> lines;
  const auto add = [&](std::string_view label, Feature feature) {
    FeatureValues bad = distinct(own, feature);
    const FeatureValues tried = distinct(in_doubt, feature);
    FeatureValues good = without(tried, distinct(failing, feature));
    if (feature == rank_of) {
      std::ranges::sort(bad);
      std::ranges::sort(good);
      // Only a limit on the rank says more than the sizes do.
      if (good.empty() || bad.back() < "2" || (good[0] < bad.back() && good.back() > bad[0]))
        return;
    }
    std::erase_if(in_doubt, [&](const Observation* x) { return has_value(good, feature(*x)); });
    if (tried.size() == 1) return;
    const bool are_many = bad.size() == tried.size() && bad.size() > 3;
    lines.push_back({label, fmt::format("fail: {}{}{}",
                                        are_many ? fmt::format("all {}", bad.size()) : join(bad),
                                        good.empty() ? "" : "; pass: ", join(good))});
  };
  const auto add_if_telling = [&](std::string_view label, Feature feature) {
    if (goes_with_failing(feature, own, in_doubt)) add(label, feature);
  };
  add("dtypes", dtypes_of);
  add("layouts", layout_of);
  add_if_telling("laid out", tensors_of);
  if (have_dimensions(own)) {
    if (all.size() > 1) lines.push_back({"sizes", "fail: " + describe_dimensions(own)});
    lines.insert(lines.begin(), {"fails", join(finding.conditions, std::identity(), ", and ")});
    return lines;
  }
  if (!own[0]->spec.signature->takes_row_data()) add_if_telling("operands", operands_of);
  add_if_telling("ranks", rank_of);
  std::erase_if(in_doubt, [](const Observation* seen) { return seen->failed(); });
  if (all.size() > 1) {
    lines.push_back(
        {"sizes", describe_sizes(own, failing, in_doubt, !diagnosis.is_unrepeatable())});
  }
  return lines;
}

}  // namespace exactops::verify
