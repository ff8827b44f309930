#include "verify/report/sweep_text.hpp"

#include <algorithm>
#include <set>

#include "verify/base/wording.hpp"
#include "verify/report/bounds.hpp"
#include "verify/report/case_text.hpp"
#include "verify/report/extent.hpp"
#include "verify/report/page.hpp"

namespace exactops::verify {
namespace {

// More findings in full would bury the first. The rest get a line each.
constexpr std::size_t most_findings_in_full = 4;
constexpr std::size_t most_listed = 12;
// The lengths to which a kernel's message is cut, in a finding and in the first line.
constexpr std::size_t long_excerpt = 600;
constexpr std::size_t short_excerpt = 72;

std::string cases_of(const Finding& finding) {
  const std::string lookalikes =
      finding.lookalikes.empty()
          ? ""
          : fmt::format(", and probably in {} more, which look the same but were not called again",
                        grouped(std::ssize(finding.lookalikes)));
  return fmt::format("{}, in {}{}", title_of(finding), counted(std::ssize(finding.cases), "case"),
                     lookalikes);
}

class SweepText {
 public:
  explicit SweepText(const SweepResult& result)
      : result_(result), log_(result.log), findings_(result.diagnosis.findings) {}

  std::string write() {
    // One line however long, because a test runner's summary shows only the first.
    page_.say_in_one_line(result_.passed() ? "PASSED" : "FAILED", headline());
    for (const std::string& sentence : log_.interruptions) page_.say("note", sentence);
    for (const std::string& sentence : log_.option_notes) page_.say("note", sentence);
    add_declined();
    if (result_.diagnosis.cases.empty()) page_.say("bounds", describe_bounds(result_.bounds));
    if (result_.passed()) add_coverage();
    if (!result_.diagnosis.cases.empty()) add_failures();
    return page_.text;
  }

 private:
  [[nodiscard]] std::string headline() const {
    std::set<std::string> operators;
    for (const Observation& seen : log_.observations) operators.insert(seen.spec.signature->name);
    const std::string name = operators.empty() ? result_.origin.name : join(operators);
    if (result_.no_pass) return fmt::format("{}: {}", name, result_.no_pass->reason);

    std::vector<std::string> titles;
    for (const Finding& finding : findings_) {
      if (std::ranges::count(titles, title_of(finding)) == 0) titles.push_back(title_of(finding));
    }
    if (findings_.size() == 1 && !findings_[0].error.empty()) {
      const std::string& error = findings_[0].error;
      titles[0] += ". " + excerpt(error.substr(0, error.find('\n')), short_excerpt);
    }
    const std::int64_t declined = result_.declined_cases();
    return fmt::format(
        "{}, under {}: {}{}{}{}{}", name, result_.tolerance(),
        result_.passed() ? "" : grouped(std::ssize(result_.diagnosis.cases)) + " of ",
        counted(std::ssize(log_.observations), "case"),
        declined == 0 ? "" : fmt::format(", and {} declined", grouped(declined)),
        titles.empty() ? "" : ": ", listed(titles, "and"));
  }

  void add_declined() {
    const std::vector<const CaseLog::Declined*> reasons = result_.declined();
    std::string_view label = "declined";
    for (const CaseLog::Declined* alike :
         std::span(reasons).first(std::min(reasons.size(), most_listed))) {
      page_.say(std::exchange(label, ""),
                fmt::format("{}: {}", counted(std::ssize(alike->cases), "case"), alike->reason));
    }
    if (reasons.size() > most_listed) page_.say("", "and others, which the JSON lists");
    if (!result_.no_pass || !result_.no_pass->taken) return;
    const std::string options = spell_domain(*result_.no_pass->taken, result_.origin.caller);
    page_.say(
        "taken",
        fmt::format("{}, which passed. {}", counted(std::ssize(log_.observations), "case"),
                    options.empty() ? "List the shapes that the kernel takes in the option shapes."
                                    : "These options describe them, and make the sweep try more "
                                      "such cases:"));
    if (!options.empty()) page_.say_in_one_line("", options);
  }

  void add_coverage() {
    const Coverage& coverage = result_.coverage;
    for (const Line& line : coverage.covered) page_.say(line.label, line.text);
    page_.say("proof", join(coverage.proofs, std::identity(), " "));
    page_.say("left out", join(coverage.left_out, std::identity(), "; "));
    for (const std::string& warning : coverage.warnings) page_.say("warning", warning);
  }

  void add_failures() {
    for (std::size_t i = 0; i < std::min(findings_.size(), most_findings_in_full); ++i) {
      add_finding(findings_[i]);
    }
    page_.text += '\n';
    add_remaining_findings();
    const bool has_lookalikes = std::ranges::any_of(
        findings_, [](const Finding& finding) { return !finding.lookalikes.empty(); });
    if (result_.diagnosis.not_diagnosed != 0 && !has_lookalikes) {
      page_.say(findings_.empty() ? "failures" : "also",
                "not diagnosed: " + counted(result_.diagnosis.not_diagnosed, "case"));
    }
    for (const Remedy& remedy : result_.remedies) {
      page_.say_in_one_line("passes", "with " + spell_remedy(remedy, result_.origin.caller));
      page_.say("", remedy.remark);
    }
    add_smallest(result_.diagnosis.cases[0]);
  }

  void add_finding(const Finding& finding) {
    page_.text += '\n';
    page_.say("finding", fmt::format("{}. {}", cases_of(finding),
                                     finding.cause != nullptr ? finding.cause->advice : ""));
    for (const Line& line : describe_extent(log_, result_.diagnosis, finding)) {
      page_.say(line.label, line.text);
    }
    std::string_view label = "errors";
    for (const std::string& sentence : description_of(finding)) {
      page_.say(std::exchange(label, ""), sentence);
    }
    page_.say("example", finding.example->observation->id);
    page_.say("", excerpt(detail_of(finding), long_excerpt));
  }

  // The rarest come last, and are the likeliest to matter among many error messages.
  void add_remaining_findings() {
    for (std::size_t i = most_findings_in_full; i < findings_.size(); ++i) {
      if (i == most_findings_in_full && findings_.size() - i > most_listed) {
        const std::size_t omitted = findings_.size() - i - most_listed;
        page_.say("also", fmt::format("{} more findings, which the JSON lists", omitted));
        i += omitted;
      }
      page_.say("also", fmt::format("{}, such as {}. {}", cases_of(findings_[i]),
                                    findings_[i].example->observation->id,
                                    excerpt(findings_[i].error, 2 * short_excerpt)));
    }
  }

  void add_smallest(const CaseDiagnosis& smallest) {
    const Observation& seen = *smallest.observation;
    page_.say("smallest", seen.id);
    page_.say("", result_.boundary());
    // Not wrapped, so that it can be copied.
    page_.say_in_one_line("rerun", spell_rerun(seen.id, result_.origin));
    if (result_.diagnosis.is_unrepeatable()) page_.say("", "Run alone, the case may well pass.");
    if (seen.wrong_output() != nullptr) page_.text += show_wrong_elements({smallest});
  }

  const SweepResult& result_;
  const CaseLog& log_;
  const std::vector<Finding>& findings_;
  Page page_;
};

}  // namespace

std::string to_text(const SweepResult& result) { return SweepText(result).write(); }

}  // namespace exactops::verify
