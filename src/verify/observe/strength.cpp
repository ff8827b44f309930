#include "verify/observe/strength.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "core/float_state.hpp"
#include "verify/base/significance.hpp"
#include "verify/base/views.hpp"
#include "verify/base/wording.hpp"
#include "verify/cases/domain.hpp"
#include "verify/observe/case_log.hpp"

namespace exactops::verify {
namespace {

using Specs = std::vector<const CaseSpec*>;

constexpr std::array<std::string_view, 3> useless_kernels{"writes only zeros", "writes only NaN",
                                                          "writes nothing"};

bool has_results(const CaseSpec* spec) {
  return std::ranges::any_of(spec->output_types(),
                             [](const TensorType& type) { return count_of(type) != 0; });
}

// The first dtype, layout or shape that the caller named, and of which the kernel took no case.
std::string find_declined_entry(const Specs& taken, const Specs& declined,
                                const SweepOptions& options) {
  const auto is_untested = [&](const CaseSpec* spec, auto feature) {
    return std::ranges::none_of(taken, [&](const CaseSpec* other) {
      // A kernel may well return early on an empty tensor, before it looks at anything else.
      return std::invoke(feature, other) == std::invoke(feature, spec) && has_results(other);
    });
  };
  std::set<std::string> tested;
  for (const CaseSpec* spec : declined) {
    std::string dtypes = "the dtype " + spec->dtypes_text();
    if (!options.dtypes.empty() && tested.insert(dtypes).second &&
        is_untested(spec, &CaseSpec::dtypes)) {
      return dtypes;
    }
    std::string layout = fmt::format("the layout {}", name_of(spec->layout));
    const bool is_named = std::ranges::any_of(options.layouts, [&](const std::string& name) {
      return name_key(name) == name_key(name_of(spec->layout));
    });
    if (is_named && tested.insert(layout).second && is_untested(spec, &CaseSpec::layout)) {
      return layout;
    }
    std::string shape = "the shape " + join(spec->shapes, bracketed, " with ");
    if (!options.shapes.empty() && tested.insert(shape).second &&
        is_untested(spec, &CaseSpec::shapes)) {
      return shape;
    }
  }
  return "";
}

// The options that select the cases that the kernel took. Those that would rule out none of the
// declined cases keep their defaults.
SweepOptions describe_taken(const Specs& taken, const Specs& declined, const SweepOptions& given) {
  const auto distinct = [&](auto feature) {
    std::vector<decltype(feature(*taken[0]))> values;
    for (const CaseSpec* spec : taken) {
      if (std::ranges::count(values, feature(*spec)) == 0) values.push_back(feature(*spec));
    }
    const auto is_left_out = [&](const CaseSpec* spec) {
      return std::ranges::count(values, feature(*spec)) == 0;
    };
    if (std::ranges::none_of(declined, is_left_out)) values.clear();
    return values;
  };
  const auto output = [](const CaseSpec& spec) { return spec.output_types()[0].shape; };
  const auto row_length = [&](const CaseSpec* spec) {
    return output(*spec).empty() ? 1 : output(*spec).back();
  };
  SweepOptions options;
  for (const auto& dtypes : distinct([](const CaseSpec& spec) { return spec.dtypes; })) {
    options.dtypes.emplace_back(dtypes);
  }
  options.layouts =
      distinct([](const CaseSpec& spec) { return std::string(name_of(spec.layout)); });
  if (!given.shapes.empty()) {
    options.shapes = distinct([](const CaseSpec& spec) { return spec.shapes; });
    return options;
  }
  std::int64_t most_elements = 0;
  std::int64_t multiple = 0;
  for (const CaseSpec* spec : taken) {
    most_elements = std::max(most_elements, spec->most_elements());
    multiple = std::gcd(multiple, row_length(spec));
  }
  // A size is the reason only for a declined case that is otherwise like one that was taken.
  const auto is_larger = [&](const CaseSpec* spec) {
    const auto is_alike = [&](const CaseSpec* other) {
      return other->dtypes == spec->dtypes && other->layout == spec->layout &&
             other->broadcasts() == spec->broadcasts() &&
             output(*other).size() == output(*spec).size();
    };
    return spec->most_elements() > most_elements && row_length(spec) % multiple == 0 &&
           std::ranges::any_of(taken, is_alike);
  };
  if (multiple != 0 && std::ranges::any_of(declined, is_larger)) {
    options.max_elements = most_elements;
  }
  // A signature has `dims` in place of the remaining options.
  if (taken[0]->signature->has_dimensions) return options;
  options.ranks =
      distinct([&](const CaseSpec& spec) { return static_cast<int>(output(spec).size()); });
  std::ranges::sort(options.ranks);
  if (multiple != given.multiple_of) options.multiple_of = multiple;
  if (distinct([](const CaseSpec& spec) { return spec.broadcasts(); }) == std::vector{false}) {
    options.operands = {"equal"};
  }
  return options;
}

std::optional<NoPass> find_too_much_declined(const CaseLog& log, const Specs& declined,
                                             const SweepOptions& options) {
  Specs taken;
  for (const Observation& seen : log.observations) {
    if (seen.elements != 0) taken.push_back(&seen.spec);
  }
  if (taken.empty()) {
    return NoPass{fmt::format("no result was checked, because the kernel declined every case{}",
                              log.observations.empty() ? "" : " that has any")};
  }
  const std::size_t all = declined.size() + log.observations.size();
  std::string reason = find_declined_entry(taken, declined, options);
  if (!reason.empty()) {
    reason = fmt::format("the kernel declined every case of {}, which was asked for", reason);
  } else if (is_nearly_all(declined.size(), all)) {
    reason = "the kernel declined nine in ten of the cases, or more";
  } else {
    return std::nullopt;
  }
  return NoPass{reason, describe_taken(taken, declined, options)};
}

}  // namespace

void Strength::add(const Observation& seen, const std::vector<Comparison>& comparisons,
                   const CheckOptions& options) {
  if (seen.failed()) return;
  auto& outputs = tried_[seen.spec.dtypes_text()];
  for (const Comparison& each : comparisons)
    try_useless_kernels(each, options, outputs[each.output_name]);
  for (const OutputCheck& output : seen.outputs) {
    const BoundFigures& figures = output.score.bound;
    if (figures.elements == 0) continue;
    outputs[output.name].bounded_cases += 1;
    outputs[output.name].untested_cases +=
        static_cast<double>(figures.untested) / static_cast<double>(figures.elements);
  }
}

void Strength::try_useless_kernels(const Comparison& comparison, const CheckOptions& options,
                                   Tried& tried) {
  if (comparison.elements == 0 || tried.has_failed.all()) return;
  tried.has_elements = true;
  const DefaultFloatState float_state;
  const ElementType& type = comparison.type;
  const auto fails = [&](const ConstView& output) {
    Comparison other = comparison;
    other.actual = output;
    return !passes(other, comparator_for(other, options), Workers(options.options.threads, {}));
  };
  const auto fails_if_all = [&](Bits part) {
    Bits element = 0;
    type.store(&element, 0, type.parts == 1 ? part : part | part << type.part_bits);
    return fails(repeated(&element, type_of(comparison.actual)));
  };
  auto& has_failed = tried.has_failed;
  has_failed[0] = has_failed[0] || fails_if_all(0);
  has_failed[1] = has_failed[1] || !type.is_float() || fails_if_all(type.format.quiet_nan());
  // An output whose earlier contents are not known has usually held zeros.
  has_failed[2] =
      has_failed[2] || (comparison.prefill ? fails(*comparison.prefill) : has_failed[0]);
}

std::string Strength::weakness(const std::string& dtypes) const {
  if (!tried_.contains(dtypes)) return "";
  const auto& outputs = tried_.at(dtypes);
  for (const auto& [name, tried] : outputs) {
    const std::string subject = outputs.size() == 1 ? "output" : name;
    if (!tried.has_elements) return fmt::format("the {} is empty", subject);
    if (2 * tried.untested_cases > tried.bounded_cases) {
      return fmt::format(
          "most of {} is untested: its bounds are so wide that they accept nearly "
          "anything",
          outputs.size() == 1 ? "the output" : name);
    }
    for (std::size_t i = 0; i < useless_kernels.size(); ++i) {
      if (tried.has_failed[i]) continue;
      return fmt::format("a kernel that {}{} would pass too", useless_kernels[i],
                         outputs.size() == 1 ? "" : " to " + name);
    }
  }
  return "";
}

std::optional<NoPass> find_no_pass(const CaseLog& log, const SweepOptions* sweep) {
  Specs declined;
  std::set<std::string> partly_declined;
  for (const auto& [fingerprint, alike] : log.declined) {
    for (const CaseSpec& spec : alike.cases) {
      declined.push_back(&spec);
      partly_declined.insert(spec.dtypes_text());
    }
  }
  if (!declined.empty()) {
    if (auto no_pass = find_too_much_declined(log, declined, *sweep)) return no_pass;
  }
  // The dtypes that were tested. One of which the kernel took only empty cases was declined.
  std::set<std::string> entries;
  for (const Observation& seen : log.observations) {
    const std::string dtypes = seen.spec.dtypes_text();
    if (seen.elements != 0 || !partly_declined.contains(dtypes)) entries.insert(dtypes);
  }
  for (const std::string& dtypes : entries) {
    const std::string weakness = log.strength.weakness(dtypes);
    if (weakness.empty()) continue;
    return NoPass{fmt::format("the data proves nothing{}, since {}",
                              entries.size() == 1 ? "" : " for " + dtypes, weakness)};
  }
  return std::nullopt;
}

}  // namespace exactops::verify
