#include "verify/report/advice.hpp"

#include <algorithm>

#include "verify/base/wording.hpp"

namespace exactops::verify {
namespace {

using Remarks = std::vector<Remark>;

std::string named(const CauseSet& causes) {
  return join(ids_of(causes), std::identity(), " with ");
}

void add_whole(const Result& result, Remarks& remarks) {
  CauseSet blamed;
  CauseSet excused;
  for (const Finding& finding : result.diagnosis->findings) {
    (result.excuses(finding) ? excused : blamed).push_back(finding.cause);
  }
  const char* const extent = result.diagnosis->samples_matches
                                 ? "every mismatch, and a sample of the rest"
                                 : "the whole output";
  // An approximate divide is bounded, and not replayed.
  const bool is_replayed = std::ranges::count(blamed, "approximate-divide", &Cause::id) == 0;
  remarks.push_back({"cause",
                     fmt::format("{} {} {}{}.", named(blamed), is_replayed ? "reproduces" : "fits",
                                 extent, excused.empty() ? "" : ", with what is allowed"),
                     false});
  for (const Finding& finding : result.diagnosis->findings) {
    if (result.excuses(finding)) continue;
    remarks.push_back({"", finding.detail, false});
    remarks.push_back({"", std::string(finding.cause->look_for), true});
  }
}

void add_parts(const Result& result, Remarks& remarks) {
  const std::int64_t wrong = result.wrong().count;
  const char* const noun = wrong == result.mismatches.count ? "wrong element" : "rejected element";
  for (const Finding& finding : result.diagnosis->findings) {
    const std::string share =
        finding.elements == wrong
            ? fmt::format("every {}{}", noun, finding.is_sampled ? " that was tried" : "")
            : fmt::format("{} of the {}", grouped(finding.elements), counted(wrong, noun));
    remarks.push_back({"cause", fmt::format("{} explains {}.", finding.cause->id, share), false});
    remarks.push_back({"", finding.detail, false});
    remarks.push_back({"", std::string(finding.cause->look_for), true});
  }
}

void add_alternatives(const Diagnosis& diagnosis, Remarks& remarks) {
  if (diagnosis.alternatives.empty()) return;
  remarks.push_back(
      {"or",
       fmt::format("{} would give the same here.", join(diagnosis.alternatives, named, ", or ")),
       false});
  std::vector<CauseSet> sets = diagnosis.alternatives;
  sets.emplace_back();
  for (const Finding& finding : diagnosis.findings) sets.back().push_back(finding.cause);
  std::vector<std::string> hints;
  for (const Cause& cause : all_causes()) {
    const auto count = std::count_if(sets.begin(), sets.end(), [&](const CauseSet& set) {
      return std::find(set.begin(), set.end(), &cause) != set.end();
    });
    if (count != 0 && count != std::ssize(sets) && !cause.shown_by.empty()) {
      hints.push_back(fmt::format("{} ({})", cause.shown_by, cause.id));
    }
  }
  remarks.push_back({"",
                     hints.empty()
                         ? "To tell them apart, try another shape."
                         : fmt::format("To tell them apart, use gen's hard data, or add {}.",
                                       join(hints, std::identity(), "; ")),
                     true});
}

void add_diagnosis(const Result& result, Remarks& remarks) {
  const Diagnosis& diagnosis = *result.diagnosis;
  if (diagnosis.findings.empty()) {
    if (!result.has_operator) return;
    remarks.push_back(
        {"cause", "No known cause, nor any set of them, explains every wrong element.", true});
    if (const auto& nearest = diagnosis.nearest) {
      remarks.push_back({"",
                         fmt::format("The nearest, {}, explains {} of {} sampled mismatches.",
                                     nearest->cause->id, nearest->explained, nearest->sampled),
                         true});
    }
    return;
  }
  (diagnosis.is_whole ? add_whole : add_parts)(result, remarks);
  const auto thin = std::find_if(diagnosis.findings.begin(), diagnosis.findings.end(),
                                 [](const Finding& finding) { return finding.is_thin; });
  if (thin != diagnosis.findings.end()) {
    remarks.push_back({"",
                       fmt::format("The evidence for {} is thin: {}. Confirm it on more data.",
                                   thin->cause->id, counted(thin->elements, "element")),
                       true});
  }
  add_alternatives(diagnosis, remarks);
}

}  // namespace

std::vector<Remark> remarks_on_causes(const Result& result) {
  Remarks remarks;
  if (result.diagnosis) add_diagnosis(result, remarks);
  for (const Finding& finding : result.damage) {
    remarks.push_back({"cause", fmt::format("{}: {}", finding.cause->id, finding.detail), false});
    if (std::ranges::count(remarks, finding.cause->look_for, &Remark::text) != 0) continue;
    remarks.push_back({"", std::string(finding.cause->look_for), true});
  }
  return remarks;
}

std::vector<std::string> passing_options(const Result& result, Caller caller) {
  std::vector<std::string> options;
  if (!result.passing_rule.empty()) {
    options.push_back(spell_option(caller, "accept", result.passing_rule));
  }
  if (!result.passing_causes.empty()) {
    options.push_back(spell_list(caller, "allow", ids_of(result.passing_causes)));
  }
  return options;
}

std::string caution_on_tolerance(const Result& result) {
  if (result.passing_rule.empty() || !result.profile.is_one_sided()) return "";
  return fmt::format("But the errors are one-sided ({}), so {} would hide a bug.",
                     result.profile.side(), result.passing_rule);
}

}  // namespace exactops::verify
