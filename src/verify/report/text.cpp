#include "verify/report/text.hpp"

#include <algorithm>

#include "verify/base/wording.hpp"
#include "verify/report/advice.hpp"
#include "verify/report/page.hpp"

namespace exactops::verify {
namespace {

std::string show(std::string_view name, const ElementType& type, Bits bits) {
  return fmt::format("{} {} ({})", name, type.decimal(bits), type.hex(bits));
}

// True if a cause moved data or left it out. The distance between unrelated values says nothing.
bool has_fault_of_position(const Result& result) {
  return result.diagnosis &&
         std::ranges::any_of(result.diagnosis->findings, [](const Finding& each) {
           return each.cause->kind == Cause::Kind::structural ||
                  !each.cause->special_case_of.empty();
         });
}

// What the first line of a failed report ends with.
std::string headline_of(const Result& result) {
  if (!result.error.empty()) return "no output";
  std::vector<std::string_view> ids;
  for (const Finding& finding : result.findings()) {
    if (!result.excuses(finding) && std::ranges::count(ids, finding.cause->id) == 0) {
      ids.push_back(finding.cause->id);
    }
  }
  if (!ids.empty()) return listed(ids, "and");
  return counted(result.wrong().count, "wrong element") +
         (result.diagnosis && result.has_operator ? ", no known cause" : "");
}

class TextWriter {
 public:
  explicit TextWriter(const Result& result)
      : result_(result),
        wrong_(result.wrong()),
        type_(result.output.dtype),
        elements_(count_of(result.output)),
        has_ulps_(type_.is_float() && !result.copies_bits && !has_fault_of_position(result)) {}

  std::string write(Caller caller) {
    // This line is never wrapped, since a test runner's summary shows no other.
    page_.say_in_one_line(
        result_.passed ? "PASSED" : "FAILED",
        fmt::format("{}, {}, under {}{}", result_.name, describe(result_.output), result_.rule,
                    result_.passed ? "" : ": " + headline_of(result_)));
    page_.say("error", result_.error);
    if (result_.error.empty()) add_counts();
    if (wrong_.count != 0) add_wrong_elements(true);
    for (const Remark& remark : remarks_on_causes(result_)) page_.say(remark.label, remark.text);
    for (const std::string& warning : result_.warnings) page_.say("warning", warning);
    const std::vector<std::string> options = passing_options(result_, caller);
    if (!options.empty())
      page_.say("passes", "with " + join(options, std::identity(), ", or with "));
    page_.say("", caution_on_tolerance(result_));
    return page_.text;
  }

  std::string write_elements() {
    add_counts();
    add_wrong_elements(false);
    return page_.text;
  }

 private:
  [[nodiscard]] std::string share(const Tally& tally, std::string_view verb) const {
    const double percent = 100 * static_cast<double>(tally.count) / static_cast<double>(elements_);
    const bool has_finite_pair = has_ulps_ && tally.max_ulp != 0;
    return fmt::format(
        "{} of {} elements {} ({:.3g}%){}", tally.count, elements_, verb, percent,
        has_finite_pair ? fmt::format(", finite ones by at most {} ULP", tally.max_ulp) : "");
  }

  void add_wrong_elements(bool describes) {
    const Sample& first = wrong_.sample.front();
    if (has_ulps_ && wrong_.count > 1) add_histogram();
    add_example("first", first);
    for (const Result::AllowedValue& allowed : result_.allowed_values) {
      page_.say("", fmt::format("{} would pass as {}", show("actual", type_, allowed.value),
                                allowed.cause->id));
    }
    if (has_ulps_ && wrong_.worst->index != first.index) add_example("worst", *wrong_.worst);
    page_.say("pattern", result_.pattern(wrong_));
    const auto say_all = [&](std::string_view label, const std::vector<std::string>& phrases) {
      page_.say(label, join(phrases, std::identity(), "; "));
    };
    say_all("values", result_.shared_traits);
    // Where no cause says what went wrong, a description has to.
    if (describes && result_.diagnosis && result_.diagnosis->findings.empty() && wrong_.count > 1) {
      say_all("errors", result_.profile.describe_errors());
      say_all("operands", result_.profile.describe_operands());
    }
    if (!result_.passed) add_maps();
  }

  void add_counts() {
    const Tally& all = result_.mismatches;
    if (all.count == 0) return page_.say("counts", fmt::format("all {} elements match", elements_));
    if (wrong_.count != all.count) {
      page_.say("rejected", share(wrong_, "fail the rule") + ". Only these are shown below.");
    }
    page_.say("counts",
              share(all, "differ") + (result_.figures.empty() ? "" : "; ") + result_.figures);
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
        fmt::format("at {}", bracketed(unravel(sample.index, result_.output.shape)))};
    for (std::size_t k = 0; k < result_.operands.size(); ++k) {
      inputs.back() += k == 0 ? ":" : ",";
      const Result::Operand& operand = result_.operands[k];
      inputs.push_back(show(operand.name, ElementType(operand.dtype), sample.inputs[k]));
    }
    page_.say_unbroken(label, inputs);
    page_.say_unbroken("", {show("expected", type_, sample.expected) + ",",
                            show("actual", type_, sample.actual) + ";",
                            fmt::format("element {}, byte {}", grouped(sample.index),
                                        grouped(sample.index * size_of(type_.dtype)))});
  }

  // A map that is the same all along says nothing.
  void add_maps() {
    std::string_view label = "map";
    const auto add = [&](const MapCells& cells, std::int64_t length, std::string_view noun) {
      const std::string map = draw_map(cells, length, elements_ / length);
      if (map.size() < 4 || map.find_first_not_of(map[0]) == std::string::npos) return;
      page_.say(std::exchange(label, ""), fmt::format("|{}| {}", map, counted(length, noun)));
    };
    add(wrong_.positions.flat_cells, elements_, "element");
    if (result_.columns() < elements_)
      add(wrong_.positions.column_cells, result_.columns(), "column");
  }

  const Result& result_;
  const Tally& wrong_;
  ElementType type_;
  std::int64_t elements_;
  // False where a distance in ULP means nothing: for integers, copies and faults of position.
  bool has_ulps_;
  Page page_;
};

}  // namespace

std::string to_text(const Result& result, Caller caller) {
  return TextWriter(result).write(caller);
}

std::string show_wrong_elements(const Result& result) {
  return TextWriter(result).write_elements();
}

}  // namespace exactops::verify
