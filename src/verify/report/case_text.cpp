#include "verify/report/case_text.hpp"

#include <algorithm>

#include "verify/base/wording.hpp"
#include "verify/report/bounds.hpp"
#include "verify/report/page.hpp"

namespace exactops::verify {
namespace {

std::string show(std::string_view name, const ElementType& type, Bits bits) {
  return fmt::format("{} {} ({})", name, type.decimal(bits), type.hex(bits));
}

// The lines on one output.
class OutputText {
 public:
  OutputText(const CaseResult& result, std::size_t index, Page& page)
      : page_(page),
        output_(result.observation().outputs[index]),
        wrong_(output_.wrong()),
        type_(output_.type.dtype),
        elements_(count_of(output_.type)) {
    has_ulps_ = type_.is_float() && !result.observation().spec.signature->copies_bits;
    for (const Evidence& evidence : result.diagnosis.evidence) {
      if (evidence.output != index || evidence.elements == 0) continue;
      has_ulps_ &= evidence.cause->kind == Cause::Kind::arithmetic;
    }
  }

  // With `describes`, it also says what the wrong values are like, for lack of a cause.
  void write(bool describes) {
    add_counts();
    page_.say("bounds", describe_bounds(output_.score.bound));
    if (wrong_.count == 0) return;
    if (has_ulps_ && wrong_.count > 1) add_histogram();
    add_example("first", *wrong_.first);
    for (const OutputCheck::AllowedValue& allowed : output_.allowed_values) {
      page_.say("", fmt::format("{} would pass as {}", show("actual", type_, allowed.value),
                                allowed.cause->id));
    }
    if (has_ulps_ && wrong_.worst->index != wrong_.first->index)
      add_example("worst", *wrong_.worst);
    page_.say("pattern", output_.pattern(wrong_));
    const auto say_all = [&](std::string_view label, const std::vector<std::string>& phrases) {
      page_.say(label, join(phrases, std::identity(), "; "));
    };
    say_all("values", output_.shared_traits());
    if (output_.passed) return;
    if (describes && wrong_.count > 1) {
      say_all("errors", output_.statistics->profile.describe_errors());
      say_all("operands", output_.statistics->profile.describe_operands());
    }
    add_maps();
  }

 private:
  [[nodiscard]] std::string share(const Tally& tally, std::string_view verb) const {
    const double percent = 100 * static_cast<double>(tally.count) / static_cast<double>(elements_);
    const bool has_finite_pair = has_ulps_ && tally.max_ulp != 0;
    return fmt::format(
        "{} of {} elements {} ({:.3g}%){}", tally.count, elements_, verb, percent,
        has_finite_pair ? fmt::format(", finite ones by at most {} ULP", tally.max_ulp) : "");
  }

  void add_counts() {
    const Tally& all = output_.statistics->mismatches;
    if (all.count == 0) return page_.say("counts", fmt::format("all {} elements match", elements_));
    if (wrong_.count != all.count) {
      page_.say("rejected", share(wrong_, "fail the tolerance") + ". Only these are shown below.");
    }
    page_.say("counts",
              share(all, "differ") + (output_.figures.empty() ? "" : "; ") + output_.figures);
  }

  void add_histogram() {
    constexpr double bar_width = 40;
    std::string_view label = "ULP";
    for (std::size_t i = 0; i < histogram_labels.size(); ++i) {
      const std::int64_t count = wrong_.histogram[i];
      if (count == 0) continue;
      const double part = static_cast<double>(count) / static_cast<double>(wrong_.count);
      page_.say(std::exchange(label, ""),
                fmt::format("{:<8}{:>{}} {}", histogram_labels[i], count,
                            std::to_string(wrong_.count).size(),
                            std::string(1 + static_cast<std::size_t>(part * bar_width), '#')));
    }
  }

  void add_example(std::string_view label, const Sample& sample) {
    std::vector<std::string> inputs{
        fmt::format("at {}", bracketed(unravel(sample.index, output_.type.shape)))};
    for (std::size_t k = 0; k < output_.operands.size(); ++k) {
      inputs.back() += k == 0 ? ":" : ",";
      const OutputCheck::Operand& operand = output_.operands[k];
      inputs.push_back(show(operand.name, ElementType(operand.dtype), sample.inputs[k]));
    }
    page_.say_unbroken(label, inputs);
    page_.say_unbroken("", {show("expected", type_, sample.expected) + ",",
                            show("actual", type_, sample.actual) + ";",
                            fmt::format("element {}, byte {}", grouped(sample.index),
                                        grouped(sample.index * size_of(type_.dtype)))});
    const auto bound = output_.bounds.find(sample.index);
    if (bound == output_.bounds.end()) return;
    const auto [centre, radius] = bound->second;
    page_.say("", radius == 0 ? "with a bound of 0, since no rounding error can change this result"
                              : fmt::format("the bound is {:.3g} around {:.10g}, before rounding",
                                            radius, centre));
  }

  // A line for each axis, with a character for each cell: '.' if no element is wrong, 'x' if some
  // are, and '#' if most are. A line that is the same all along says nothing.
  void add_maps() {
    std::string_view label = "map";
    const std::vector<HeatMap::Axis>& axes = output_.statistics->map.axes;
    for (std::size_t k = 0; k < axes.size(); ++k) {
      const HeatMap::Axis& axis = axes[k];
      std::string map;
      while (map.size() < axis.cells()) {
        const std::int64_t wrong = axis.counts[map.size()];
        const std::int64_t all = axis.length_of(map.size()) * (elements_ / axis.size);
        map += wrong == 0 ? '.' : 4 * wrong >= 3 * all ? '#' : 'x';
      }
      if (map.size() < 4 || map.find_first_not_of(map[0]) == std::string::npos) continue;
      const std::string name = output_.type.shape.size() == 1 ? "elements"
                               : k + 1 == axes.size()         ? "columns"
                               : k + 2 == axes.size()         ? "rows"
                                                              : fmt::format("along axis {}", k);
      page_.say(std::exchange(label, ""), fmt::format("|{}| {} {}", map, grouped(axis.size), name));
    }
    if (label.empty()) page_.say("", "(# is mostly wrong, x partly wrong, and . right)");
  }

  Page& page_;
  const OutputCheck& output_;
  const Tally& wrong_;
  ElementType type_;
  std::int64_t elements_;
  // False where a distance in ULP means nothing: for integers, copies and data in the wrong place.
  bool has_ulps_;
};

void add_outputs(const CaseResult& result, bool describes, Page& page) {
  const Observation& seen = result.observation();
  for (std::size_t k = 0; k < seen.outputs.size(); ++k) {
    const OutputCheck& output = seen.outputs[k];
    if (seen.outputs.size() > 1) {
      page.say("output", fmt::format("{}, {}{}", output.name, describe(output.type),
                                     output.passed && seen.failed() ? ": passes" : ""));
      if (output.passed && seen.failed()) continue;
    }
    OutputText(result, k, page).write(describes);
  }
}

// What the first line of a report that is no pass ends with.
std::string why_failed(const CaseResult& result) {
  const Observation& seen = result.observation();
  if (result.no_pass) return result.no_pass->reason;
  if (!seen.has_output()) return "no output";
  const std::vector<std::string> ids = ids_of(result.diagnosis.causes());
  if (!ids.empty()) return listed(ids, "and");
  const bool lacks_cause = result.diagnosis.has_unnamed_fault && seen.spec.signature->has_operator;
  return counted(result.main_output()->wrong().count, "wrong element") +
         (lacks_cause ? ", no known cause" : "");
}

std::string headline(const CaseResult& result) {
  const Observation& seen = result.observation();
  std::string text = seen.spec.signature->name;
  if (const OutputCheck* const main = result.main_output()) {
    std::vector<const OutputCheck*> outputs;
    for (const OutputCheck& output : seen.outputs) outputs.push_back(&output);
    text += fmt::format(", {}, under {}", describe(main->type), describe_tolerance(outputs));
  }
  return result.passed() ? text : fmt::format("{}: {}", text, why_failed(result));
}

}  // namespace

std::string to_text(const CaseResult& result, Caller caller) {
  const Observation& seen = result.observation();
  Page page;
  // This line is never wrapped, since a test runner's summary shows no other.
  page.say_in_one_line(result.passed() ? "PASSED" : "FAILED", headline(result));
  page.say("error", seen.ending.message);
  add_outputs(result, result.diagnosis.has_unnamed_fault, page);
  for (const Remark& remark : remarks_on_causes(result)) page.say(remark.label, remark.text);
  for (const std::string& warning : seen.warnings) page.say("warning", warning);
  const auto spell = [&](const Remedy& remedy) { return "with " + spell_remedy(remedy, caller); };
  page.say("passes", join(result.remedies, spell, ", or "));
  for (const Remedy& remedy : result.remedies) page.say("", remedy.remark);
  return page.text;
}

std::string show_wrong_elements(const CaseResult& result) {
  Page page;
  add_outputs(result, false, page);
  return page.text;
}

}  // namespace exactops::verify
