#include "verify/report/summary.hpp"

#include <algorithm>
#include <set>

#include "verify/base/wording.hpp"
#include "verify/report/coverage.hpp"
#include "verify/report/extent.hpp"
#include "verify/report/page.hpp"
#include "verify/report/report.hpp"
#include "verify/report/summary_json.hpp"
#include "verify/report/text.hpp"

namespace exactops::verify {
namespace {

// More findings in full would bury the first. The rest get a line each.
constexpr std::size_t most_findings_in_full = 4;
constexpr std::size_t most_listed = 12;
// Of an error message, in characters: in a finding, and in a single line.
constexpr std::size_t long_excerpt = 600;
constexpr std::size_t short_excerpt = 72;

std::string title_of(const FailureGroup& group) {
  if (group.cause != nullptr) return std::string(group.cause->id);
  return group.error.empty() ? "no known cause" : "no output";
}

std::string cases_of(const FailureGroup& group) {
  return fmt::format("{}, in {}", title_of(group), counted(std::ssize(group.cases), "case"));
}

// What the group's example shows.
std::string detail_of(const FailureGroup& group) {
  if (!group.error.empty()) return group.error;
  const Finding* const finding = group.example->finding_of(group.cause);
  if (finding != nullptr && !finding->detail.empty()) return finding->detail;
  const Result& result = *group.example->failure;
  std::vector<std::string> phrases{fmt::format("{} of {} wrong", grouped(result.rejected.count),
                                               counted(group.example->elements, "element"))};
  const std::string pattern = result.pattern(result.rejected);
  if (!pattern.empty() && result.rejected.count != group.example->elements)
    phrases.push_back(pattern);
  return join(phrases, std::identity(), "; ") + ".";
}

// What is true of all cases of a fault that has no name.
std::vector<std::string> description_of(const Outcomes& outcomes, const FailureGroup& group) {
  if (group.cause != nullptr || !group.error.empty()) return {};
  ErrorProfile profile;
  for (const Outcome* outcome : group.cases) {
    // The profile of a case that has a named fault too would describe both.
    if (!outcome->confirmed.empty() && group.example->confirmed.empty()) continue;
    profile.merge(outcome->failure->profile);
  }
  std::vector<std::string> sentences = outcomes.observations;
  if (const std::vector<std::string> phrases = profile.describe(); !phrases.empty()) {
    sentences.insert(sentences.begin(), join(phrases, std::identity(), "; "));
  }
  return sentences;
}

std::string spell_remedy(const Remedy& remedy, Caller caller) {
  std::vector<std::string> options;
  if (!remedy.accept.empty()) options.push_back(spell_option(caller, "accept", remedy.accept));
  if (!remedy.allow.empty()) options.push_back(spell_list(caller, "allow", remedy.allow));
  if (!remedy.data.empty()) options.push_back(spell_option(caller, "data", remedy.data));
  return join(options, std::identity(), caller == Caller::command ? " " : ", ");
}

// The options that run one case again, under the same rule.
std::string spell_rerun(const Outcome& outcome, const Origin& origin) {
  if (origin.sweep == nullptr) return "check that directory alone";
  const SweepOptions& sweep = *origin.sweep;
  const bool is_python = origin.caller == Caller::python;
  // C++ wants them in the order of their members.
  std::vector<std::string> options;
  if (sweep.accept != "exact")
    options.push_back(spell_option(origin.caller, "accept", sweep.accept));
  if (!sweep.allow.empty()) options.push_back(spell_list(origin.caller, "allow", sweep.allow));
  if (sweep.options.float64 == Float64Rule::kernel) {
    options.emplace_back(is_python ? R"(float64="kernel")"
                                   : ".options = {.float64 = Float64Rule::kernel}");
  }
  options.push_back(spell_list(origin.caller, "ids", {outcome.id}));
  if (sweep.timeout) {
    options.push_back(fmt::format("{}{}", is_python ? "timeout=" : ".timeout = ", *sweep.timeout));
  } else if (sweep.isolate) {
    options.emplace_back(is_python ? "isolate=True" : ".isolate = true");
  }
  return "with " + join(options);
}

class SummaryText {
 public:
  SummaryText(const Outcomes& outcomes, const SweepReport& report, const Coverage& coverage,
              const Origin& origin)
      : outcomes_(outcomes), report_(report), coverage_(coverage), origin_(origin) {}

  std::string write() {
    // One line however long, because a test runner's summary shows only the first.
    page_.say_in_one_line(report_.passed ? "PASSED" : "FAILED", headline());
    for (const std::string& sentence : outcomes_.interruptions) page_.say("note", sentence);
    for (const std::string& sentence : outcomes_.option_notes) page_.say("note", sentence);
    add_declined();
    if (report_.passed) add_coverage();
    if (!report_.failures.empty()) add_failures();
    return page_.text;
  }

 private:
  [[nodiscard]] std::string headline() const {
    std::set<std::string> operators;
    for (const Outcome& outcome : outcomes_.cases) operators.insert(outcome.spec.signature->name);
    const std::string skipped =
        report_.skipped == 0 ? "" : fmt::format(", and {} declined", grouped(report_.skipped));
    if (!report_.passed && report_.failures.empty()) {
      return fmt::format("{}: no result was checked, because the kernel declined {}", origin_.name,
                         report_.cases == 0 ? "every case" : "every case that has any");
    }
    std::vector<std::string> titles;
    for (const FailureGroup& group : outcomes_.groups) {
      const std::string title = title_of(group);
      if (std::count(titles.begin(), titles.end(), title) == 0) titles.push_back(title);
    }
    if (outcomes_.groups.size() == 1 && !outcomes_.groups[0].error.empty()) {
      const std::string& error = outcomes_.groups[0].error;
      titles[0] += ". " + excerpt(error.substr(0, error.find('\n')), short_excerpt);
    }
    return fmt::format("{}, under {}: {}{}{}{}{}", join(operators), outcomes_.rule,
                       report_.passed ? "" : grouped(std::ssize(report_.failures)) + " of ",
                       counted(report_.cases, "case"), skipped, titles.empty() ? "" : ": ",
                       listed(titles, "and"));
  }

  void add_declined() {
    std::vector<Outcomes::Declined> reasons = declined_by_count(outcomes_);
    std::string_view label = "declined";
    for (std::size_t i = 0; i < std::min(reasons.size(), most_listed); ++i) {
      page_.say(std::exchange(label, ""),
                fmt::format("{}: {}", counted(reasons[i].cases, "case"), reasons[i].reason));
    }
    if (reasons.size() > most_listed) page_.say("", "and others, which the JSON lists");
  }

  void add_coverage() {
    for (const Line& line : coverage_.covered) page_.say(line.label, line.text);
    page_.say("proof", join(coverage_.proofs, std::identity(), " "));
    page_.say("left out", join(coverage_.left_out, std::identity(), "; "));
    for (const std::string& warning : coverage_.warnings) page_.say("warning", warning);
  }

  void add_failures() {
    const std::vector<FailureGroup>& groups = outcomes_.groups;
    for (std::size_t i = 0; i < std::min(groups.size(), most_findings_in_full); ++i) {
      add_finding(groups[i]);
    }
    page_.text += '\n';
    add_remaining_findings();
    if (outcomes_.not_diagnosed != 0) {
      page_.say(groups.empty() ? "failures" : "also",
                fmt::format("not diagnosed: {}", counted(outcomes_.not_diagnosed, "case")));
    }
    for (const Remedy& remedy : outcomes_.remedies) {
      page_.say_unbroken("passes", {"with " + spell_remedy(remedy, origin_.caller)});
      page_.say("", remedy.remark);
    }
    add_smallest(*outcomes_.failures()[0]);
  }

  void add_finding(const FailureGroup& group) {
    page_.text += '\n';
    page_.say("finding", fmt::format("{}. {}", cases_of(group),
                                     group.cause != nullptr ? group.cause->look_for : ""));
    for (const Line& line : describe_extent(outcomes_, group)) page_.say(line.label, line.text);
    std::string_view label = "errors";
    for (const std::string& sentence : description_of(outcomes_, group)) {
      page_.say(std::exchange(label, ""), sentence);
    }
    page_.say("example", group.example->id);
    page_.say("", excerpt(detail_of(group), long_excerpt));
  }

  // The rarest come last, and are the likeliest to matter among many error messages.
  void add_remaining_findings() {
    const std::vector<FailureGroup>& groups = outcomes_.groups;
    for (std::size_t i = most_findings_in_full; i < groups.size(); ++i) {
      if (i == most_findings_in_full && groups.size() - i > most_listed) {
        const std::size_t omitted = groups.size() - i - most_listed;
        page_.say("also", fmt::format("{} more findings, which the JSON lists", omitted));
        i += omitted;
      }
      page_.say("also",
                fmt::format("{}, such as {}. {}", cases_of(groups[i]), groups[i].example->id,
                            excerpt(groups[i].error, 2 * short_excerpt)));
    }
  }

  void add_smallest(const Outcome& smallest) {
    page_.say("smallest", smallest.id);
    page_.say("", outcomes_.boundary);
    // Not wrapped, so that it can be copied.
    page_.say_in_one_line("rerun", spell_rerun(smallest, origin_));
    if (outcomes_.is_unrepeatable) page_.say("", "Run alone, the case may well pass.");
    const Result& result = *smallest.failure;
    if (result.rejected.count == 0) return;
    if (!smallest.confirmed.empty() || (smallest.has_unnamed_fault && result.findings().empty())) {
      // The findings above have said what is known of the cause.
      page_.text += show_wrong_elements(result);
      return;
    }
    // What would pass is said of the whole sweep, and the first line would repeat the summary's.
    Result without_remedies = result;
    without_remedies.forget_remedies();
    const std::string text = to_text(without_remedies, origin_.caller);
    page_.text += text.substr(text.find('\n') + 1);
  }

  const Outcomes& outcomes_;
  const SweepReport& report_;
  const Coverage& coverage_;
  const Origin& origin_;
  Page page_;
};

}  // namespace

SweepReport summarize(const Outcomes& outcomes, const Origin& origin) {
  SweepReport report;
  for (const Outcome* outcome : outcomes.failures()) {
    report.failures.push_back({outcome->id, render(*outcome->failure, origin.caller)});
  }
  report.cases = std::ssize(outcomes.cases);
  for (const Outcomes::Declined& alike : declined_by_count(outcomes)) report.skipped += alike.cases;
  const bool has_checked_a_result =
      std::any_of(outcomes.cases.begin(), outcomes.cases.end(),
                  [](const Outcome& outcome) { return outcome.elements != 0; });
  report.passed = report.failures.empty() && (has_checked_a_result || report.skipped == 0);
  SummaryFields fields;
  for (const FailureGroup& group : outcomes.groups) {
    fields.findings.push_back({&group, detail_of(group), description_of(outcomes, group)});
    if (group.cause == nullptr) continue;
    if (std::count(report.causes.begin(), report.causes.end(), group.cause->id) == 0)
      report.causes.emplace_back(group.cause->id);
  }
  for (const Remedy& remedy : outcomes.remedies) {
    fields.passes_with.push_back(spell_remedy(remedy, origin.caller));
  }
  if (!outcomes.cases.empty()) fields.coverage = describe_coverage(outcomes);
  report.text = SummaryText(outcomes, report, fields.coverage, origin).write();
  report.json = to_json(outcomes, report, fields);
  return report;
}

}  // namespace exactops::verify
