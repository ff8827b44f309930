#include "verify/report/case_result.hpp"

#include <algorithm>

#include "verify/base/wording.hpp"

namespace exactops::verify {
namespace {

using Remarks = std::vector<Remark>;

// The first sentence on one cause.
std::string state(const Evidence& evidence, const Observation& seen) {
  const std::string_view id = evidence.cause->id;
  if (evidence.elements == 0) return fmt::format("{}: {}", id, detail_of(evidence, seen));
  const OutputCheck& output = seen.outputs[evidence.output];
  const std::string of_output = seen.outputs.size() == 1 ? "" : " of " + output.name;
  const std::int64_t wrong = output.wrong().count;
  const char* const noun = wrong == output.mismatches ? "wrong element" : "rejected element";
  const std::string extent =
      evidence.reproduces_output ? "reproduces the whole output"
      : evidence.elements == wrong
          ? fmt::format("explains every {}", noun)
          : fmt::format("explains {} of the {}", grouped(evidence.elements), counted(wrong, noun));
  return fmt::format("{} {}{}. {}", id, extent, of_output, evidence.detail);
}

void add_alternatives(const CaseDiagnosis& diagnosis, Remarks& remarks) {
  if (diagnosis.alternatives.empty()) return;
  const auto named = [](const CauseSet& set) {
    return join(ids_of(set), std::identity(), " with ");
  };
  remarks.push_back(
      {"or",
       fmt::format("{} would give the same here.", join(diagnosis.alternatives, named, ", or ")),
       false});
  std::vector<CauseSet> sets = diagnosis.alternatives;
  sets.push_back(diagnosis.causes());
  std::vector<std::string> hints;
  for (const Cause& cause : all_causes()) {
    const auto count = std::ranges::count_if(
        sets, [&](const CauseSet& set) { return std::ranges::count(set, &cause) != 0; });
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

}  // namespace

const OutputCheck* CaseResult::main_output() const {
  const std::vector<OutputCheck>& outputs = observation().outputs;
  if (outputs.empty()) return nullptr;
  return &*std::ranges::min_element(outputs, {}, [](const OutputCheck& each) {
    return std::pair(each.passed, each.mismatches == 0);
  });
}

std::vector<Remark> remarks_on_causes(const CaseResult& result) {
  const CaseDiagnosis& diagnosis = result.diagnosis;
  const Observation& seen = result.observation();
  Remarks remarks;
  for (const Evidence& evidence : diagnosis.evidence) {
    const bool has_partner = std::ranges::any_of(diagnosis.evidence, [&](const Evidence& other) {
      return other.reproduces_output && &other != &evidence && other.output == evidence.output;
    });
    remarks.push_back({"cause",
                       has_partner && evidence.reproduces_output
                           ? fmt::format("{}, with the other cause named here, "
                                         "reproduces the whole output.",
                                         evidence.cause->id)
                           : state(evidence, seen),
                       false});
    if (std::ranges::count(remarks, evidence.cause->advice, &Remark::text) == 0) {
      remarks.push_back({"", std::string(evidence.cause->advice), true});
    }
    if (evidence.is_shown()) continue;
    remarks.push_back({"",
                       fmt::format("The evidence for {} is thin: {}. Confirm it on more data.",
                                   evidence.cause->id, counted(evidence.elements, "element")),
                       true});
  }
  if (diagnosis.has_unnamed_fault && seen.spec.signature->has_operator) {
    remarks.push_back(
        {"cause", "No known cause, nor any set of them, explains every wrong element.", true});
  }
  add_alternatives(diagnosis, remarks);
  return remarks;
}

std::string describe_tolerance(const std::vector<const OutputCheck*>& outputs) {
  std::vector<std::string_view> tolerances;
  std::vector<std::string_view> exempt;
  for (const OutputCheck* output : outputs) {
    if (std::ranges::count(tolerances, output->tolerance) == 0)
      tolerances.push_back(output->tolerance);
    const std::string_view dtype = name_of(output->type.dtype);
    if (output->ignores_tolerance && std::ranges::count(exempt, dtype) == 0)
      exempt.push_back(dtype);
  }
  if (exempt.empty()) return listed(tolerances, "and");
  return fmt::format("{} (which does not apply here to {}, so that was compared exactly)",
                     listed(tolerances, "and"), listed(exempt, "or"));
}

std::string detail_of(const Evidence& evidence, const Observation& seen) {
  if (seen.outputs.size() <= 1 || evidence.elements == 0) return evidence.detail;
  return fmt::format("In {}: {}", seen.outputs[evidence.output].name, evidence.detail);
}

std::string spell_remedy(const Remedy& remedy, Caller caller) {
  std::vector<std::string> options;
  if (!remedy.accept.empty()) options.push_back(spell_option(caller, "accept", remedy.accept));
  if (!remedy.allow.empty()) options.push_back(spell_list(caller, "allow", remedy.allow));
  if (!remedy.data.empty()) options.push_back(spell_option(caller, "data", remedy.data));
  return join(options, std::identity(), caller == Caller::command ? " " : ", ");
}

}  // namespace exactops::verify
