#include "verify/report/extent.hpp"

#include <limits>

#include "verify/base/wording.hpp"
#include "verify/report/case_features.hpp"

namespace exactops::verify {
namespace {

// A rule such as "every multiple of 16 passes" is stated only if this many sizes fail, and this
// many larger multiples pass. Fewer would fit some rule by chance.
constexpr std::size_t failing_sizes_for_a_rule = 12;
constexpr std::size_t passing_sizes_for_a_rule = 4;
// An output up to this size may pass merely for lack of the values that fail.
constexpr std::int64_t few_values = 16;
// A rank is left out by chance unless the other ranks fail this many cases each.
constexpr std::size_t failures_for_each_rank = 4;
// Some ranks have very few cases, so a limit on the rank is stated only if this many lie beyond it.
constexpr std::ptrdiff_t spared_cases_for_a_rule = 6;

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
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  for (const Observation* seen : failing) {
    const std::int64_t size = measure(*seen);
    if (size == 0) continue;
    multiple = std::max(multiple, 2 * (size & -size));
    least = std::min(least, size);
  }
  std::set<std::int64_t> passed;
  for (const Observation* seen : passing) {
    const std::int64_t size = measure(*seen);
    if (size > least && size % multiple == 0) passed.insert(size);
  }
  const bool is_rule = sizes_of(failing).size() >= failing_sizes_for_a_rule &&
                       passed.size() >= passing_sizes_for_a_rule && multiple > 1;
  return is_rule ? multiple : 0;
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
  if (larger - good.begin() > 2 && (!by_values || bad[0] > few_values)) {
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
  const bool has_undiagnosed = diagnosis.not_diagnosed > std::ssize(finding.lookalikes);
  // Into the order in which they ran.
  std::sort(own.begin(), own.end());
  const Cases all = all_cases(log);
  const Cases failing = log.failures();
  // The cases that the lines so far have not cleared. A later line says nothing of the others.
  Cases in_doubt = all;
  std::vector<Line> lines;
  const auto add = [&](std::string_view label, Feature feature, bool only_beside_passes) {
    FeatureValues bad = distinct(own, feature);
    const FeatureValues tried = distinct(in_doubt, feature);
    FeatureValues good = without(tried, distinct(failing, feature));
    if (feature == rank_of) {
      std::sort(bad.begin(), bad.end());
      std::sort(good.begin(), good.end());
      // Only a limit on the rank says more than the sizes do.
      FeatureValues spared = without(tried, bad);
      std::sort(spared.begin(), spared.end());
      if (spared.empty() || bad.back() < "2") return;
      if (spared.front() < bad.back() && spared.back() > bad.front()) return;
      const auto is_spared = [&](const Observation* each) {
        return each->elements >= few_values && has_value(spared, rank_of(*each));
      };
      if (std::count_if(in_doubt.begin(), in_doubt.end(), is_spared) < spared_cases_for_a_rule)
        return;
    }
    std::erase_if(in_doubt,
                  [&](const Observation* each) { return has_value(good, feature(*each)); });
    const bool is_everywhere = bad.size() == tried.size();
    if (tried.size() == 1 || (is_everywhere && only_beside_passes)) return;
    lines.push_back(
        {label, fmt::format(
                    "fail: {}{}{}",
                    is_everywhere && bad.size() > 3 ? fmt::format("all {}", bad.size()) : join(bad),
                    good.empty() ? "" : "; pass: ", join(good))});
  };
  add("dtypes", dtypes_of, false);
  add("layouts", layout_of, false);
  // A few cases miss some value of any feature by chance.
  if (own.size() >= failures_for_each_rank * distinct(own, tensors_of).size() ||
      own.size() == failing.size())
    add("laid out", tensors_of, true);
  if (have_dimensions(own)) {
    if (all.size() > 1) lines.push_back({"sizes", "fail: " + describe_dimensions(own)});
    lines.insert(lines.begin(), {"fails", join(finding.conditions, std::identity(), ", and ")});
    return lines;
  }
  if (!own[0]->spec.signature->takes_row_data() &&
      (own.size() == failing.size() || !has_undiagnosed))
    add("operands", operands_of, true);
  const FeatureValues ranks = distinct(own, rank_of);
  const auto has_such_a_rank = [&](const Observation* each) {
    return has_value(ranks, rank_of(*each));
  };
  // The highest ranks have few cases, so it is telling enough if every one of them fails.
  const bool fills_its_ranks =
      ranks.size() > 1 && std::count_if(all.begin(), all.end(), has_such_a_rank) == std::ssize(own);
  if (!has_undiagnosed && (fills_its_ranks || own.size() >= failures_for_each_rank * ranks.size()))
    add("ranks", rank_of, true);
  std::erase_if(in_doubt, [](const Observation* seen) { return seen->failed(); });
  if (all.size() > 1) {
    lines.push_back(
        {"sizes", describe_sizes(own, failing, in_doubt, !diagnosis.is_unrepeatable())});
  }
  return lines;
}

}  // namespace exactops::verify
