#include "verify/report/sweep_result.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/float_state.hpp"
#include "verify/base/wording.hpp"
#include "verify/compare/accept_option.hpp"

namespace exactops::verify {

SweepResult::SweepResult(const CaseLog& cases, const CaseAccess& access, Origin from)
    : log(cases), origin(std::move(from)), accept(access.options.accept) {
  diagnosis = diagnose(log, log.failures(), access);
  remedies = find_remedies(log, diagnosis, access);
  const DefaultFloatState float_state;
  // One case that is run by its id is a part of a sweep, and the other cases may be the ones that
  // could have failed.
  const bool is_one_of_many = access.judges_each_alone && origin.sweep != nullptr &&
                              log.observations.size() == 1 && log.declined.empty();
  if (diagnosis.cases.empty() && !is_one_of_many) no_pass = find_no_pass(log, origin.sweep);
  for (const Observation& seen : log.observations) bounds.merge(seen.bound_figures());
  if (!log.observations.empty()) coverage = describe_coverage(log);
}

std::vector<const CaseLog::Declined*> SweepResult::declined() const {
  std::vector<const CaseLog::Declined*> reasons;
  for (const auto& [fingerprint, alike] : log.declined) reasons.push_back(&alike);
  std::ranges::sort(reasons, {}, [](const CaseLog::Declined* each) {
    return std::pair(-std::ssize(each->cases), each->reason);
  });
  return reasons;
}

std::int64_t SweepResult::declined_cases() const {
  std::int64_t count = 0;
  for (const CaseLog::Declined* alike : declined()) count += std::ssize(alike->cases);
  return count;
}

std::string SweepResult::tolerance() const {
  std::vector<const OutputCheck*> outputs;
  for (const Observation& seen : log.observations) {
    for (const OutputCheck& output : seen.outputs) outputs.push_back(&output);
  }
  if (!outputs.empty()) return describe_tolerance(outputs);
  if (!accept.empty() || log.observations.empty()) return accept;
  return std::string(default_tolerance(*log.observations[0].spec.signature));
}

std::string title_of(const Finding& finding) {
  if (finding.cause != nullptr) return std::string(finding.cause->id);
  return finding.error.empty() ? "no known cause" : "no output";
}

std::string detail_of(const Finding& finding) {
  if (!finding.error.empty()) return finding.error;
  const Observation& seen = *finding.example->observation;
  const Evidence* const evidence = finding.example->evidence_for(finding.cause);
  if (evidence != nullptr && !evidence->detail.empty()) return detail_of(*evidence, seen);
  const OutputCheck& output =
      evidence != nullptr ? seen.outputs[evidence->output] : *seen.wrong_output();
  const Tally& wrong = output.wrong();
  const std::string pattern = wrong.count == count_of(output.type) ? "" : output.pattern(wrong);
  return fmt::format("The kernel got {} of {}{} wrong{}{}.", grouped(wrong.count),
                     counted(count_of(output.type), "element"),
                     seen.outputs.size() == 1 ? "" : " of " + output.name,
                     pattern.empty() ? "" : "; ", pattern);
}

std::vector<std::string> description_of(const Finding& finding) {
  if (finding.cause != nullptr || !finding.error.empty()) return {};
  // By the output's name.
  std::map<std::string, ErrorProfile> profiles;
  for (const CaseDiagnosis* each : finding.cases) {
    // The errors of a case that has a named fault too would describe both faults.
    if (!each->evidence.empty() && finding.example->evidence.empty()) continue;
    for (const OutputCheck& output : each->observation->outputs) {
      if (!output.passed) profiles[output.name].merge(output.statistics->profile);
    }
  }
  const bool has_several = finding.example->observation->outputs.size() > 1;
  std::vector<std::string> sentences;
  for (const auto& [name, profile] : profiles) {
    const std::string phrases = join(profile.describe(), std::identity(), "; ");
    if (!phrases.empty())
      sentences.push_back(has_several ? fmt::format("{}: {}", name, phrases) : phrases);
  }
  return sentences;
}

std::string spell_rerun(const std::string& id, const Origin& origin) {
  if (origin.sweep == nullptr) return "check that directory alone";
  const SweepOptions& sweep = *origin.sweep;
  const bool is_python = origin.caller == Caller::python;
  // C++ wants them in the order of their members.
  std::vector<std::string> options;
  if (sweep.accept != SweepOptions().accept) {
    options.push_back(spell_option(origin.caller, "accept", sweep.accept));
  }
  if (!sweep.allow.empty()) options.push_back(spell_list(origin.caller, "allow", sweep.allow));
  if (sweep.options.float64 == Float64Rule::kernel) {
    options.emplace_back(is_python ? R"(float64="kernel")"
                                   : ".options = {.float64 = Float64Rule::kernel}");
  }
  options.push_back(spell_list(origin.caller, "ids", {id}));
  if (sweep.timeout) {
    options.push_back(spell_value(origin.caller, "timeout", fmt::format("{}", *sweep.timeout)));
  } else if (sweep.isolate) {
    options.push_back(spell_value(origin.caller, "isolate", is_python ? "True" : "true"));
  }
  return "with " + join(options);
}

std::string spell_domain(const SweepOptions& options, Caller caller) {
  const bool is_python = caller == Caller::python;
  const auto list = [&](const auto& items, auto spell) {
    return fmt::format(fmt::runtime(is_python ? "[{}]" : "{{{}}}"), join(items, spell));
  };
  const auto dtype = [&](DType each) {
    if (is_python) return fmt::format(R"("{}")", name_of(each));
    return fmt::format("DType::{}", each == DType::boolean ? "boolean" : name_of(each));
  };
  const auto dtypes = [&](const std::vector<DType>& entry) {
    if (entry.size() == 1) return dtype(entry[0]);
    return is_python ? fmt::format("({})", join(entry, dtype)) : list(entry, dtype);
  };
  const auto shapes = [&](const std::vector<Shape>& entry) {
    const auto shape = [&](const Shape& each) { return list(each, std::identity()); };
    return is_python && entry.size() == 1 ? shape(entry[0]) : list(entry, shape);
  };
  std::vector<std::string> texts;
  const auto add = [&](bool is_set, std::string_view name, const std::string& value) {
    if (is_set) texts.push_back(spell_value(caller, name, value));
  };
  add(!options.dtypes.empty(), "dtypes", list(options.dtypes, dtypes));
  add(!options.shapes.empty(), "shapes", list(options.shapes, shapes));
  if (!options.layouts.empty()) texts.push_back(spell_list(caller, "layouts", options.layouts));
  add(!options.ranks.empty(), "ranks", list(options.ranks, std::identity()));
  add(options.multiple_of != 1, "multiple_of", std::to_string(options.multiple_of));
  if (!options.operands.empty()) texts.push_back(spell_list(caller, "operands", options.operands));
  add(options.max_elements.has_value(), "max_elements",
      std::to_string(options.max_elements.value_or(0)));
  return join(texts);
}

}  // namespace exactops::verify
